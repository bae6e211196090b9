//! Makes requests through `wasi:http`, where one cannot name its call.
//!
//! If the host refuses one, nothing was sent, so it is made again as a reverse call, which can. That one either
//! passes, because only the secrets of overlapping calls were in the way, or gets the host's own reason.

use std::io::{self, BufRead, BufReader, Read};
use std::time::Instant;

use oxiri::IriRef;
use wasip2::clocks::monotonic_clock::subscribe_duration;
use wasip2::http::outgoing_handler;
use wasip2::http::types::{
    ErrorCode, Fields, IncomingBody, Method, OutgoingBody, OutgoingRequest, Scheme, http_error_code,
};
use wasip2::io::poll::{Pollable, poll};
use wasip2::io::streams::{InputStream, StreamError};

use super::outgoing::{Outgoing, time_left};
use super::{Body, Stream, whole};
use crate::{CallError, Context};

const PIECE_BYTES: usize = 64 << 10;

pub fn send(context: &Context, request: &mut Outgoing) -> Result<Stream, CallError> {
    let can_repeat = request
        .body
        .as_ref()
        .is_none_or(|body| matches!(body, Body::Bytes(bytes) if bytes.len() as u64 <= whole::LIMIT));
    match exchange(request) {
        Err(error) if error.code == CallError::HTTP_REFUSED && can_repeat => whole::send(context, request),
        outcome => outcome,
    }
}

fn exchange(request: &mut Outgoing) -> Result<Stream, CallError> {
    let deadline = request.deadline;
    time_left(deadline)?;
    let url = IriRef::parse_unchecked(request.url.trim_ascii());
    let host = url.authority().and_then(|all| all.rsplit('@').next());
    let origin = format!("{}://{}", url.scheme().unwrap_or_default(), host.unwrap_or_default());
    let head =
        head(request, &url).ok_or_else(|| CallError::refused("the request's method, URL or headers can't be used"))?;
    let body = request.body.as_mut().filter(|body| body.length() != Some(0));
    let body = body.map(|body| (body, head.body().expect("a new request has its body")));
    let pending = outgoing_handler::handle(head, None).map_err(|code| failure(code, &origin))?;
    if let Some((body, sink)) = body {
        upload(&mut body.reader(), sink, deadline)?;
    }
    let response = loop {
        match pending.get() {
            Some(taken) => break taken.expect("it is taken only once").map_err(|code| failure(code, &origin))?,
            None => wait(&pending.subscribe(), deadline)?,
        }
    };
    let headers = response.headers().entries().into_iter();
    let headers = headers.map(|(name, value)| (name, String::from_utf8_lossy(&value).into())).collect();
    let body = response.consume().expect("a new response has its body");
    let stream = body.stream().expect("a new body has its stream");
    Ok(Stream::new(response.status(), headers, Download { stream, _body: body, deadline, origin }))
}

fn head(request: &Outgoing, url: &IriRef<&str>) -> Option<OutgoingRequest> {
    let headers = request.framed_headers().into_iter().map(|(name, value)| (name, value.into_bytes()));
    let head = OutgoingRequest::new(Fields::from_list(&headers.collect::<Vec<_>>()).ok()?);
    let mut target = String::from(if url.path().is_empty() { "/" } else { "" });
    for byte in url.path().bytes().chain(url.query().into_iter().flat_map(|query| "?".bytes().chain(query.bytes()))) {
        match byte {
            b'\t' | b'\r' | b'\n' => {}
            ..=b' ' | b'"' | b'<' | b'>' | 0x7f.. => target += &format!("%{byte:02X}"),
            _ => target.push(byte.into()),
        }
    }
    head.set_method(&Method::Other(request.method.to_ascii_uppercase())).ok()?;
    let scheme = match url.scheme()?.to_ascii_lowercase().as_str() {
        "http" => Scheme::Http,
        "https" => Scheme::Https,
        _ => return None,
    };
    head.set_scheme(Some(&scheme)).ok()?;
    head.set_authority(Some(url.authority()?)).ok()?;
    head.set_path_with_query(Some(&target)).ok()?;
    Some(head)
}

/// If the host takes no more of the body, the response or its failure says why.
fn upload(body: &mut dyn Read, sink: OutgoingBody, deadline: Option<Instant>) -> Result<(), CallError> {
    let mut body = BufReader::with_capacity(PIECE_BYTES, body);
    let stream = sink.write().expect("a new body has its stream");
    loop {
        time_left(deadline)?;
        let piece = body.fill_buf().map_err(CallError::of_io)?;
        if piece.is_empty() {
            break;
        }
        let Ok(room) = stream.check_write() else { return Ok(()) };
        let count = room.min(piece.len() as u64) as usize;
        if count == 0 {
            wait(&stream.subscribe(), deadline)?;
        } else if stream.write(&piece[..count]).is_err() {
            return Ok(());
        }
        body.consume(count);
    }
    drop(stream);
    _ = OutgoingBody::finish(sink, None);
    Ok(())
}

fn wait(pollable: &Pollable, deadline: Option<Instant>) -> Result<(), CallError> {
    match time_left(deadline)? {
        Some(left) => _ = poll(&[pollable, &subscribe_duration(left.as_nanos().min(i64::MAX as u128) as u64)]),
        None => pollable.block(),
    }
    Ok(())
}

/// Dropping it cancels the request. The stream must go before its body, and so comes first.
struct Download {
    stream: InputStream,
    _body: IncomingBody,
    deadline: Option<Instant>,
    origin: String,
}

impl Read for Download {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            time_left(self.deadline).map_err(CallError::into_io)?;
            match self.stream.read(buffer.len().min(PIECE_BYTES) as u64) {
                Ok(piece) if piece.is_empty() && !buffer.is_empty() => {
                    wait(&self.stream.subscribe(), self.deadline).map_err(CallError::into_io)?;
                }
                Ok(piece) => return piece.as_slice().read(buffer),
                Err(StreamError::Closed) => return Ok(0),
                Err(StreamError::LastOperationFailed(error)) => {
                    let code = http_error_code(&error)
                        .unwrap_or_else(|| ErrorCode::InternalError(Some(error.to_debug_string())));
                    return Err(failure(code, &self.origin).into_io());
                }
            }
        }
    }
}

fn failure(code: ErrorCode, origin: &str) -> CallError {
    match code {
        ErrorCode::HttpRequestDenied => CallError::refused(format_args!(
            "the sandbox refused a request to {origin}; to allow it, add this to the module in executa-wasm.toml: \
             http = [\"{origin}\"] (if it is there already, the log has the reason)"
        )),
        ErrorCode::InternalError(Some(text)) => CallError::http_failed(format_args!("{origin}: {text}")),
        code => CallError::http_failed(format_args!("the request to {origin} failed: {code}")),
    }
}
