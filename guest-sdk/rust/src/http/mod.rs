//! A small HTTP client. In the sandbox the host makes each request, and only to the origins that its config lists.

#[cfg(not(target_family = "wasm"))]
pub(crate) mod native;
mod wire;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Serialize;
use serde::de::DeserializeOwned;

use self::wire::{WireRequest, WireResponse};
use crate::error::INVALID_PARAMS;
use crate::{CallError, Context};

pub(crate) const METHOD: &str = "sandbox/http";
const MAX_REDIRECTS: usize = 10;

/// Starts requests.
#[derive(Clone, Copy)]
pub struct Client<'a>(&'a Context);

impl Context {
    /// An HTTP client that follows redirects. Bodies are limited to 8 MiB.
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
        let wire = WireRequest { method: method.into(), url: url.into(), headers: Vec::new(), body_b64: None };
        Request { context: self.0, wire }
    }
}

/// A request that is being put together.
#[must_use = "a request does nothing until it is sent"]
pub struct Request<'a> {
    context: &'a Context,
    wire: WireRequest,
}

impl Request<'_> {
    /// Sets a header, replacing any of the same name.
    pub fn header(mut self, name: &str, value: &str) -> Self {
        self.wire.remove_headers(&[name]);
        self.wire.headers.push((name.into(), value.into()));
        self
    }

    /// Sets the body.
    pub fn body(mut self, body: impl AsRef<[u8]>) -> Self {
        self.wire.body_b64 = Some(BASE64_STANDARD.encode(body));
        self
    }

    /// Sends `body` as JSON.
    pub fn send_json(self, body: impl Serialize) -> Result<Response, CallError> {
        let body = serde_json::to_vec(&body)
            .map_err(|error| CallError::new(INVALID_PARAMS, format!("the request's body is not JSON: {error}")))?;
        let is_typed = self.wire.headers.iter().any(|(name, _)| name.eq_ignore_ascii_case("Content-Type"));
        if is_typed { self } else { self.header("Content-Type", "application/json") }.body(body).send()
    }

    /// Sends the request. Any status is a response; see [`Response::error_for_status`].
    pub fn send(mut self) -> Result<Response, CallError> {
        for _ in 0..=MAX_REDIRECTS {
            let reply = self.context.call(METHOD, &self.wire)?;
            let WireResponse { status, headers, body_b64 } =
                serde_json::from_value(reply).map_err(|error| CallError::bad_reply(METHOD, error))?;
            let body = BASE64_STANDARD.decode(body_b64).map_err(|error| CallError::bad_reply(METHOD, error))?;
            let response = Response { status, headers, body };
            match (status, response.header("Location")) {
                (301..=303 | 307 | 308, Some(location)) => self.wire.redirect(status, location),
                _ => return Ok(response),
            }
        }
        Err(CallError::http(format_args!("gave up after {MAX_REDIRECTS} redirects")))
    }
}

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
        self.headers.iter().find(|(other, _)| other.eq_ignore_ascii_case(name)).map(|(_, value)| value.as_str())
    }

    /// Turns a status outside 200 to 299 into an error.
    pub fn error_for_status(self) -> Result<Self, CallError> {
        match self.status {
            200..=299 => Ok(self),
            status => Err(CallError::http(format_args!("the server answered with status {status}"))),
        }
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
