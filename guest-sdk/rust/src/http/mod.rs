//! A small HTTP client. In the sandbox the host makes each request, and only to the origins that its config lists.

mod outgoing;
mod response;
pub(crate) mod whole;

#[cfg_attr(not(target_family = "wasm"), path = "native.rs")]
#[cfg_attr(all(target_os = "wasi", target_env = "p1"), path = "preview1.rs")]
#[cfg_attr(all(target_os = "wasi", target_env = "p2"), path = "preview2.rs")]
#[cfg(any(not(target_family = "wasm"), target_env = "p1", target_env = "p2"))]
mod transport;

use std::io::Read;
use std::time::{Duration, Instant};

use serde::Serialize;

use self::outgoing::Outgoing;
pub(crate) use self::outgoing::{Body, Exact};
pub use self::response::{Response, Stream};
#[cfg(all(target_family = "wasm", not(any(target_env = "p1", target_env = "p2"))))]
use self::whole as transport;
use crate::error::INVALID_PARAMS;
use crate::{CallError, Context};

const MAX_REDIRECTS: usize = 10;
/// What [`Request::send`] holds, so that a body with no end fails its request and not the whole instance.
const MAX_WHOLE_BODY: u64 = 64 << 20;

/// Starts requests.
#[derive(Clone, Copy)]
pub struct Client<'a>(&'a Context);

impl Context {
    /// An HTTP client that follows redirects and undoes gzip.
    pub fn http(&self) -> Client<'_> {
        Client(self)
    }
}

impl<'a> Client<'a> {
    /// A GET request.
    pub fn get(self, url: &str) -> Request<'a> {
        self.request("GET", url)
    }

    /// A POST request.
    pub fn post(self, url: &str) -> Request<'a> {
        self.request("POST", url)
    }

    /// A request with any method.
    pub fn request(self, method: &str, url: &str) -> Request<'a> {
        Request { context: self.0, outgoing: Outgoing::new(method, url), timeout: None }
    }
}

/// A request that is being put together.
#[must_use = "a request does nothing until it is sent"]
pub struct Request<'a> {
    context: &'a Context,
    outgoing: Outgoing<'a>,
    timeout: Option<Duration>,
}

impl<'a> Request<'a> {
    /// Sets a header, replacing any of the same name. With an `Accept-Encoding` of your own, the body comes as it was sent.
    pub fn header(mut self, name: &str, value: &str) -> Self {
        self.outgoing.remove_headers(&[name]);
        self.outgoing.headers.push((name.into(), value.into()));
        self
    }

    /// Sets the body.
    pub fn body(self, body: impl AsRef<[u8]>) -> Self {
        self.with_body(Body::Bytes(body.as_ref().to_vec().into()))
    }

    /// Streams the body from `reader`, which must hold exactly `length` bytes if that is given. It can be read only
    /// once, so a redirect that asks for the body again is returned as the response.
    pub fn body_from(self, reader: impl Read + 'a, length: Option<u64>) -> Self {
        self.with_body(match length {
            Some(size) => Body::Reader(Box::new(Exact::new(reader, size)), length),
            None => Body::Reader(Box::new(reader), length),
        })
    }

    pub(crate) fn with_body(mut self, body: Body<'a>) -> Self {
        self.outgoing.body = Some(body);
        self
    }

    /// Limits the time from sending to the end of the response's body, redirects included. See [`CallError::is_timeout`].
    pub fn timeout(self, timeout: Duration) -> Self {
        Self { timeout: Some(timeout), ..self }
    }

    /// Sends `body` as JSON.
    pub fn send_json(self, body: impl Serialize) -> Result<Response, CallError> {
        let body = serde_json::to_vec(&body)
            .map_err(|error| CallError::new(INVALID_PARAMS, format!("the request's body is not JSON: {error}")))?;
        let is_typed = self.outgoing.has_header("Content-Type");
        if is_typed { self } else { self.header("Content-Type", "application/json") }.body(body).send()
    }

    /// Sends the request, and reads a body of up to 64 MiB. Any status is a response; see [`Response::error_for_status`].
    pub fn send(self) -> Result<Response, CallError> {
        self.stream()?.into_response(MAX_WHOLE_BODY)
    }

    /// Sends the request, and returns once the response's headers have come.
    pub fn stream(mut self) -> Result<Stream, CallError> {
        let outgoing = &mut self.outgoing;
        let accepts_gzip = !(outgoing.has_header("Accept-Encoding") || outgoing.has_header("Range"));
        // A mock is shown the request as it was written.
        if accepts_gzip && !self.context.is_mock() {
            outgoing.headers.push(("Accept-Encoding".into(), "gzip".into()));
        }
        let stream = self.stream_as_sent()?;
        if accepts_gzip { stream.gunzipped() } else { Ok(stream) }
    }

    /// [`stream`](Self::stream) with no compression, whose code a tool that only stores files then goes without.
    pub(crate) fn stream_as_sent(self) -> Result<Stream, CallError> {
        let Self { context, mut outgoing, timeout } = self;
        outgoing.deadline = timeout.and_then(|timeout| Instant::now().checked_add(timeout));
        for _ in 0..=MAX_REDIRECTS {
            let send = if context.is_mock() { whole::send } else { transport::send };
            let stream = send(context, &mut outgoing)?;
            match (stream.status, stream.header("Location")) {
                (status @ (301..=303 | 307 | 308), Some(location)) if outgoing.redirect(status, location) => {}
                _ => return Ok(stream),
            }
        }
        Err(CallError::http(format_args!("gave up after {MAX_REDIRECTS} redirects")))
    }
}
