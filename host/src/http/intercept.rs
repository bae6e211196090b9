//! How an author's command takes part in a guest's requests: it may answer one, and it may see them all.

use std::net::IpAddr;
use std::time::{Duration, Instant};

use bytes::Bytes;
use http::{HeaderMap, Method, Request, Response, StatusCode, header};
use http_body_util::BodyExt;
use url::Url;

use super::error::{Body, HttpError, limited, whole};

/// It gets only requests that the config allows, and as the guest knows them: with placeholders for secrets.
pub trait Interceptor: Send + Sync {
    /// Whether the request stays off the network, and goes to [`Self::answer`] once its body is whole.
    fn claims(&self, request: &Sent) -> bool;
    /// [`HttpError::TimedOut`] stands for silence, which lasts until the guest gives up.
    fn answer(&self, request: &Sent, body: &[u8]) -> Result<Response<Bytes>, HttpError>;
    /// Whether a lookup of this name must stay off the network.
    fn claims_name(&self, name: &str) -> bool;
    /// How much of each body [`Self::observe`] needs. `None` if it is not to be called.
    fn observed_bytes(&self) -> Option<usize>;
    fn observe(&self, exchange: Exchange);
}

/// A request's head.
#[derive(Clone)]
pub struct Sent {
    pub method: Method,
    pub url: Url,
    pub headers: HeaderMap,
}

/// A request that is over.
pub struct Exchange {
    pub began: Instant,
    pub request: Sent,
    pub request_body: Sample,
    pub response: Option<(StatusCode, HeaderMap)>,
    /// As much as the guest read.
    pub response_body: Sample,
    pub error: Option<HttpError>,
}

#[derive(Default)]
pub struct Sample {
    pub start: Vec<u8>,
    pub bytes: usize,
}

impl Sent {
    /// The base64 of Basic authentication.
    pub fn basic_login(headers: &HeaderMap) -> Option<&str> {
        let (scheme, login) = headers.get(header::AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
        scheme.eq_ignore_ascii_case("basic").then_some(login.trim())
    }

    pub(super) fn of(request: &Request<Body>, url: &Url) -> Self {
        Self { method: request.method().clone(), url: url.clone(), headers: request.headers().clone() }
    }
}

impl Sample {
    pub fn whole(&self) -> Option<&[u8]> {
        (self.start.len() == self.bytes).then_some(&self.start)
    }
}

pub(super) async fn intercept(
    interceptor: &dyn Interceptor,
    request: &Sent,
    body: Body,
    max_bytes: usize,
    patience: Option<Duration>,
) -> Result<Response<Body>, HttpError> {
    let body = limited(body, max_bytes).collect().await?.to_bytes();
    let answer = interceptor.answer(request, &body);
    if let Err(HttpError::TimedOut) = answer {
        tokio::time::sleep(patience.unwrap_or(Duration::MAX)).await;
    }
    Ok(answer?.map(|body| limited(whole(body), max_bytes)))
}

/// For a claimed name. Nothing is routed in this retired range, yet a tool's check for private addresses passes it.
pub(super) fn made_up_address(name: &str) -> IpAddr {
    [192, 88, 99, 1 + (crc32fast::hash(name.as_bytes()) % 254) as u8].into()
}
