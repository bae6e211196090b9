//! One request as every transport takes it.

use std::borrow::Cow;
use std::io::{self, Read};
use std::time::{Duration, Instant};

use oxiri::{Iri, IriRef};

use crate::CallError;

pub type Headers = Vec<(String, String)>;

pub struct Outgoing<'a> {
    pub method: String,
    pub url: String,
    pub headers: Headers,
    pub body: Option<Body<'a>>,
    pub deadline: Option<Instant>,
}

pub enum Body<'a> {
    Bytes(Cow<'a, [u8]>),
    /// With its length, if that is known.
    Reader(Box<dyn Read + 'a>, Option<u64>),
}

impl Body<'_> {
    pub fn length(&self) -> Option<u64> {
        match self {
            Self::Bytes(bytes) => Some(bytes.len() as u64),
            Self::Reader(_, length) => *length,
        }
    }

    pub fn reader(&mut self) -> Box<dyn Read + '_> {
        match self {
            Self::Bytes(bytes) => Box::new(&bytes[..]),
            Self::Reader(reader, _) => Box::new(reader),
        }
    }

    pub fn read_whole(&mut self) -> Result<Vec<u8>, CallError> {
        let mut bytes = Vec::new();
        self.reader().read_to_end(&mut bytes).map_err(CallError::of_io)?;
        Ok(bytes)
    }
}

impl Outgoing<'_> {
    pub fn new(method: &str, url: &str) -> Self {
        Self { method: method.into(), url: url.into(), headers: Vec::new(), body: None, deadline: None }
    }

    /// Points the request at `location`, by the rules that browsers follow, unless that needs a stream once more.
    pub fn redirect(&mut self, status: u16, location: &str) -> bool {
        if (status == 303 && self.method != "HEAD") || (status < 303 && self.method == "POST") {
            self.remove_headers(&["Content-Type", "Content-Length", "Content-Encoding"]);
            self.method = "GET".into();
            self.body = None;
        } else if matches!(self.body, Some(Body::Reader(..))) {
            return false;
        }
        // Unchecked, because servers send characters that the RFC forbids. Whoever sends the request checks it.
        let from = Iri::parse_unchecked(self.url.as_str());
        let to = from.resolve_unchecked(&IriRef::parse_unchecked(location));
        if (from.scheme(), from.authority()) != (to.scheme(), to.authority()) {
            self.remove_headers(&["Authorization", "Cookie", "Proxy-Authorization", "Host"]);
        }
        self.url = to.into_inner();
        true
    }

    pub fn has_header(&self, name: &str) -> bool {
        self.headers.iter().any(|(other, _)| other.eq_ignore_ascii_case(name))
    }

    pub fn remove_headers(&mut self, names: &[&str]) {
        self.headers.retain(|(name, _)| !names.iter().any(|other| other.eq_ignore_ascii_case(name)));
    }

    /// The headers, with the body's real length in place of any that was stated.
    pub fn framed_headers(&self) -> Headers {
        let mut headers = self.headers.clone();
        headers.retain(|(name, _)| !name.eq_ignore_ascii_case("Content-Length"));
        let expects_body = ["POST", "PUT", "PATCH"].iter().any(|method| method.eq_ignore_ascii_case(&self.method));
        let length = self.body.as_ref().map_or(Some(0), Body::length).filter(|&length| length > 0 || expects_body);
        headers.extend(length.map(|length| ("content-length".into(), length.to_string())));
        headers
    }
}

/// Fails once `deadline` has passed.
pub fn time_left(deadline: Option<Instant>) -> Result<Option<Duration>, CallError> {
    match deadline.map(|deadline| deadline.saturating_duration_since(Instant::now())) {
        Some(Duration::ZERO) => Err(CallError::timeout()),
        left => Ok(left),
    }
}

/// Fails in place of giving its last bytes if more follow, so that a wrong body is never whole.
pub struct Exact<R> {
    reader: R,
    size: u64,
    left: u64,
}

impl<R: Read> Exact<R> {
    pub fn new(reader: R, size: u64) -> Self {
        Self { reader, size, left: size }
    }
}

impl<R: Read> Read for Exact<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let (size, wanted) = (self.size, self.left.min(buffer.len() as u64) as usize);
        let count = if wanted > 0 { self.reader.read(&mut buffer[..wanted])? } else { 0 };
        self.left -= count as u64;
        if count == 0 && wanted > 0 {
            return Err(io::Error::other(format!("the content ended after {} of its {size} bytes", size - self.left)));
        }
        if self.left == 0 && io::copy(&mut (&mut self.reader).take(1), &mut io::sink())? > 0 {
            return Err(io::Error::other(format!("the content is longer than its size of {size} bytes")));
        }
        Ok(count)
    }
}
