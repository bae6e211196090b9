//! A response, whole or as it comes.

use std::fmt;
use std::io::{self, BufRead, BufReader, Read};

use flate2::bufread::MultiGzDecoder;
use serde::de::DeserializeOwned;

use super::outgoing::Headers;
use crate::CallError;

const BUFFER_BYTES: usize = 64 << 10;
/// For a body that is said to fit. A buffer is zeroed before its first read.
const SMALL_BUFFER_BYTES: usize = 4 << 10;

/// A complete response.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Response {
    /// The status code.
    pub status: u16,
    /// Every header, as a name and a value.
    pub headers: Vec<(String, String)>,
    /// The body.
    pub body: Vec<u8>,
}

impl Response {
    /// The first header with this name, in any case.
    pub fn header(&self, name: &str) -> Option<&str> {
        find(&self.headers, name)
    }

    /// Turns a status outside 200 to 299 into an error.
    pub fn error_for_status(self) -> Result<Self, CallError> {
        check(self.status).map(|()| self)
    }

    /// The body as UTF-8, with invalid bytes replaced.
    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.body).into_owned()
    }

    /// The body as JSON.
    pub fn json<T: DeserializeOwned>(&self) -> serde_json::Result<T> {
        serde_json::from_slice(&self.body)
    }
}

/// A response whose body is read as it comes. Dropping it cancels the request.
///
/// A failed read holds a [`CallError`], which `?` in a tool reports as it does any other.
pub struct Stream {
    /// The status code.
    pub status: u16,
    /// Every header, as a name and a value.
    pub headers: Vec<(String, String)>,
    body: BufReader<Box<dyn Read>>,
}

impl Stream {
    pub(super) fn new(status: u16, headers: Headers, body: impl Read + 'static) -> Self {
        let length = find(&headers, "Content-Length").and_then(|length| length.parse().ok());
        let is_small = length.is_some_and(|length: usize| length <= SMALL_BUFFER_BYTES);
        let capacity = if is_small { SMALL_BUFFER_BYTES } else { BUFFER_BYTES };
        Self { status, headers, body: BufReader::with_capacity(capacity, Box::new(body)) }
    }

    /// The first header with this name, in any case.
    pub fn header(&self, name: &str) -> Option<&str> {
        find(&self.headers, name)
    }

    /// The size of the body, if the server stated it and did not compress it.
    pub fn content_length(&self) -> Option<u64> {
        self.header("Content-Length")?.parse().ok()
    }

    /// Turns a status outside 200 to 299 into an error.
    pub fn error_for_status(self) -> Result<Self, CallError> {
        check(self.status).map(|()| self)
    }

    pub(super) fn gunzipped(mut self) -> Result<Self, CallError> {
        let is_gzip = |coding: &str| coding.eq_ignore_ascii_case("gzip") || coding.eq_ignore_ascii_case("x-gzip");
        // The answer to a HEAD, for one, names a coding and has no body.
        if !self.header("Content-Encoding").is_some_and(is_gzip)
            || self.fill_buf().map_err(CallError::of_io)?.is_empty()
        {
            return Ok(self);
        }
        let outdated = ["Content-Encoding", "Content-Length"];
        self.headers.retain(|(name, _)| !outdated.iter().any(|other| other.eq_ignore_ascii_case(name)));
        Ok(Self::new(self.status, self.headers, MultiGzDecoder::new(self.body)))
    }

    pub(crate) fn into_response(mut self, limit: u64) -> Result<Response, CallError> {
        let (limit, mut body) = (limit as usize, Vec::new());
        let stated = self.content_length().filter(|&size| size <= limit as u64).unwrap_or(0) as usize;
        while let piece @ [_, ..] = self.fill_buf().map_err(CallError::of_io)? {
            let (count, needed) = (piece.len(), body.len() + piece.len());
            if needed > limit {
                let most = limit >> 20;
                return Err(CallError::http(format_args!("the body is larger than {most} MiB; read it as a stream")));
            }
            // A `Vec` left to itself could take twice the limit, or twice the stated size.
            let room = if needed <= stated { stated } else { needed.next_power_of_two() };
            body.try_reserve_exact(room - body.len()).map_err(|_| {
                CallError::http("the body does not fit in memory; read it as a stream, or raise the module's `memory`")
            })?;
            body.extend_from_slice(piece);
            self.consume(count);
        }
        Ok(Response { status: self.status, headers: self.headers, body })
    }
}

impl Read for Stream {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.body.read(buffer).map_err(reported)
    }
}

impl BufRead for Stream {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        self.body.fill_buf().map_err(reported)
    }

    fn consume(&mut self, count: usize) {
        self.body.consume(count);
    }
}

impl fmt::Debug for Stream {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter
            .debug_struct("Stream")
            .field("status", &self.status)
            .field("headers", &self.headers)
            .finish_non_exhaustive()
    }
}

fn reported(error: io::Error) -> io::Error {
    if error.kind() == io::ErrorKind::Interrupted { error } else { CallError::of_io(error).into_io() }
}

fn find<'a>(headers: &'a Headers, name: &str) -> Option<&'a str> {
    headers.iter().find(|(other, _)| other.eq_ignore_ascii_case(name)).map(|(_, value)| value.as_str())
}

fn check(status: u16) -> Result<(), CallError> {
    match status {
        200..=299 => Ok(()),
        status => Err(CallError::http(format_args!("the server answered with status {status}"))),
    }
}
