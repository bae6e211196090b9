//! Sends requests to one origin, over the connections that it keeps.

use std::pin::pin;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use http::header::{self, HeaderValue};
use http::{Method, Request, Response, StatusCode, Uri};
use hyper::body::{Body as _, Incoming};
use hyper_util::client::legacy::Client;
use hyper_util::client::legacy::connect::capture_connection;
use hyper_util::rt::TokioExecutor;
use tokio::time::{Instant, timeout_at};
use url::{Position, Url};

use super::dial::Dialer;
use super::error::{Body, HttpError};
use super::line::{Lease, Line};
use super::traffic::Traffic;
use super::upload::{Progress, Upload};
use crate::lock;

const USER_AGENT: &str = concat!(env!("CARGO_PKG_NAME"), "/", env!("CARGO_PKG_VERSION"));
/// Also the most that a response's head can have.
const MAX_BUFFER_BYTES: usize = 128 << 10;
const MAX_HEADERS: usize = 1000;
/// What an HTTP/2 server may send of a body that the guest has not read.
const STREAM_WINDOW_BYTES: u32 = 2 << 20;
/// So large that unread bodies cannot starve the others on their connection.
const CONNECTION_WINDOW_BYTES: u32 = 1 << 30;
/// Routers forget a connection that has been silent for much longer.
pub const IDLE_LIFETIME: Duration = Duration::from_secs(30);
/// For a request that is safe to repeat, when a kept connection turns out to be closed.
const MAX_RETRIES: usize = 3;
/// Some servers close after each response without saying so. This is how soon their close would show.
const PROBATION: Duration = Duration::from_millis(10);

pub struct Channel {
    client: Client<Dialer, Upload>,
    dialer: Dialer,
    /// The origin, as every URL begins.
    prefix: String,
    /// Whether the server has been seen to serve two requests on one connection.
    keeps_alive: AtomicBool,
    /// When the last response ended, and where.
    last_answer: Mutex<Option<(Instant, Arc<Line>)>>,
}

/// Limits that the guest asked for, inside its invoke's deadline.
#[derive(Clone, Copy, Default)]
pub struct Timeouts {
    pub connect: Option<Duration>,
    /// Counted from the last byte that moved.
    pub first_byte: Option<Duration>,
    pub between_bytes: Option<Duration>,
}

/// What a request keeps until its response has arrived.
pub struct Hold {
    lease: Lease,
    upload: Progress,
    /// Its connections are all cut when the last hold on it goes.
    channel: Arc<Channel>,
}

type Answer = (Response<Incoming>, Hold);

enum Failure {
    /// A kept connection turned out to be closed.
    Stale(HttpError),
    Other(HttpError),
}

impl Hold {
    /// Leaves the connection for another request, if it is in a state for one.
    pub fn complete(&mut self) {
        if self.upload.is_over() {
            self.lease.leave_it_fit();
        }
        *lock(&self.channel.last_answer) = self.lease.line().map(|line| (Instant::now(), line.clone()));
    }

    /// The credentials that went out with the request, for a proxy to read.
    pub fn proxy_token(&self) -> Option<&str> {
        let authorization = self.channel.dialer.forwarding_proxy()?.authorization.as_ref()?;
        authorization.to_str().ok()?.strip_prefix("Basic ")
    }
}

impl Drop for Hold {
    fn drop(&mut self) {
        // Over HTTP/2 a response can be given up alone. An upload that waits for the server cannot.
        if self.lease.is_http2() && self.upload.is_over() {
            self.lease.leave_it_fit();
        }
    }
}

impl Channel {
    /// With no `idle_connections`, each serves one request.
    pub fn new(dialer: Dialer, idle_connections: usize) -> Arc<Self> {
        let client = Client::builder(TokioExecutor::new())
            .pool_max_idle_per_host(idle_connections)
            .pool_idle_timeout(IDLE_LIFETIME)
            .http1_max_buf_size(MAX_BUFFER_BYTES)
            .http1_max_headers(MAX_HEADERS)
            .http1_allow_obsolete_multiline_headers_in_responses(true)
            .http1_allow_spaces_after_header_name_in_responses(true)
            .http2_max_header_list_size(MAX_BUFFER_BYTES as u32)
            .http2_max_send_buf_size(MAX_BUFFER_BYTES)
            .http2_initial_stream_window_size(STREAM_WINDOW_BYTES)
            .http2_initial_connection_window_size(CONNECTION_WINDOW_BYTES)
            .build(dialer.clone());
        let prefix = dialer.origin().to_string();
        Arc::new(Self { client, dialer, prefix, keeps_alive: false.into(), last_answer: Mutex::default() })
    }

    /// Only the path and query of `url` count.
    pub async fn send(
        self: &Arc<Self>,
        url: &Url,
        mut request: Request<Body>,
        timeouts: Timeouts,
        traffic: &Arc<Traffic>,
    ) -> Result<Answer, HttpError> {
        self.address(url, &mut request)?;
        let (head, body) = request.into_parts();
        let is_repeatable = head.method.is_idempotent() && body.is_end_stream();
        for _ in 0..if is_repeatable { MAX_RETRIES } else { 0 } {
            match self.attempt(Request::from_parts(head.clone(), Body::default()), timeouts, traffic).await {
                Ok(answer) => return Ok(answer),
                Err(Failure::Stale(_)) => {}
                Err(Failure::Other(error)) => return Err(error),
            }
        }
        self.await_probation().await;
        let outcome = self.attempt(Request::from_parts(head, body), timeouts, traffic).await;
        outcome.map_err(|(Failure::Stale(error) | Failure::Other(error))| error)
    }

    fn address(&self, url: &Url, request: &mut Request<Body>) -> Result<(), HttpError> {
        let uri = Uri::try_from([&self.prefix, &url[Position::BeforePath..Position::AfterQuery]].concat());
        *request.uri_mut() = uri.map_err(|error| HttpError::Refused(format!("the URL cannot be used: {error}")))?;
        let is_empty = request.body().is_end_stream();
        let is_unmeasured = !is_empty && request.body().size_hint().exact().is_none();
        let expects_body = [Method::POST, Method::PUT, Method::PATCH].contains(request.method());
        let headers = request.headers_mut();
        headers.remove(header::HOST);
        headers.entry(header::USER_AGENT).or_insert(HeaderValue::from_static(USER_AGENT));
        if is_empty && (expects_body || headers.contains_key(header::CONTENT_LENGTH)) {
            headers.insert(header::CONTENT_LENGTH, 0.into());
        }
        if is_unmeasured && !headers.contains_key(header::CONTENT_LENGTH) {
            // Or the body of a GET would be left out.
            headers.insert(header::TRANSFER_ENCODING, HeaderValue::from_static("chunked"));
        }
        if let Some(authorization) = self.dialer.forwarding_proxy().and_then(|proxy| proxy.authorization.clone()) {
            headers.insert(header::PROXY_AUTHORIZATION, authorization);
        }
        Ok(())
    }

    /// A request that cannot be sent twice is not risked on a connection that may be about to close.
    async fn await_probation(&self) {
        let last = lock(&self.last_answer).clone().filter(|_| !self.keeps_alive.load(Relaxed));
        if let Some((answered, line)) = last {
            let _ = timeout_at(answered + PROBATION, line.closed()).await;
        }
    }

    async fn attempt(
        self: &Arc<Self>,
        request: Request<Body>,
        timeouts: Timeouts,
        traffic: &Arc<Traffic>,
    ) -> Result<Answer, Failure> {
        let (head, body) = request.into_parts();
        let (body, upload) = Upload::new(body, traffic.clone());
        let mut request = Request::from_parts(head, body);
        let mut capture = capture_connection(&mut request);
        let mut lease = Lease::new(capture.clone(), traffic.clone());
        let mut response = pin!(self.client.request(request));
        let connecting = async {
            tokio::select! {
                biased;
                early = &mut response => Some(early),
                () = async { drop(capture.wait_for_connection_metadata().await) } => None,
            }
        };
        let outcome = match traffic.unless_silent(timeouts.connect, connecting).await.map_err(Failure::Other)? {
            Some(early) => early,
            None => {
                lease.follow();
                traffic.unless_silent(timeouts.first_byte, response).await.map_err(Failure::Other)?
            }
        };
        lease.settle(outcome.as_ref().ok().map(Response::extensions));
        let response = outcome.map_err(|error| {
            let is_stale = lease.is_reused() && !error.is_connect();
            (if is_stale { Failure::Stale } else { Failure::Other })(HttpError::from_chain(&error))
        })?;
        if let Some(proxy) = self.dialer.forwarding_proxy()
            && response.status() == StatusCode::PROXY_AUTHENTICATION_REQUIRED
        {
            return Err(Failure::Other(proxy.refusal(response.status(), self.dialer.origin())));
        }
        traffic.note();
        self.keeps_alive.fetch_or(lease.is_reused() || lease.is_http2(), Relaxed);
        Ok((response, Hold { lease, upload, channel: self.clone() }))
    }
}
