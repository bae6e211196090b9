//! A guest's way to the connector: open only during an invoke, and only to what is granted.

use std::net::IpAddr;
use std::sync::{Arc, Mutex, Weak};

use http::header::{self, HeaderMap};
use http::{Method, Request, Response};
use hyper::body::Body as _;
use hyper::ext::ReasonPhrase;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use url::Url;

use super::connections::Connections;
use super::error::{Body, HttpError, limited};
use super::exchange::Timeouts;
use super::intercept::{Interceptor, Sent, intercept, made_up_address};
use super::permit::Permit;
use super::relay::Relay;
use super::secrets::Swap;
use super::tap::Tap;
use super::traffic::Traffic;
use super::upload;
use crate::config::{ModuleConfig, Origin};
use crate::grants::{Allowance, Chosen, Route, Secret, origin_to_look_up};
use crate::lock;
use crate::log::InstanceLog;

/// Under way for one instance; further ones wait their turn.
const MAX_REQUESTS: usize = 16;
/// In either direction. Anna's largest file has 256 MB.
pub const MAX_STREAMED_BYTES: usize = 1 << 30;
/// The request bodies of `sandbox/http` that one instance may have waiting.
const MAX_WAITING_BYTES: usize = 32 << 20;
/// The URLs and headers of one instance's requests that have no response yet.
const MAX_HEAD_BYTES: usize = 8 << 20;
/// These steer the connection, which is the host's.
const CONNECTION_HEADERS: &[&str] = &[
    "connection",
    "http2-settings",
    "keep-alive",
    "proxy-authorization",
    "proxy-connection",
    "te",
    "trailer",
    "transfer-encoding",
    "upgrade",
];

/// One instance's access.
pub struct Access {
    config: Arc<ModuleConfig>,
    log: Arc<InstanceLog>,
    interceptor: Option<Arc<dyn Interceptor>>,
    connections: Arc<Connections>,
    permits: Mutex<Vec<Weak<Permit>>>,
    turns: Arc<Semaphore>,
    head_bytes: Arc<Semaphore>,
    waiting_bytes: Arc<Semaphore>,
}

/// What a door sends.
pub struct Outgoing {
    /// The invokes that it may belong to. It ends, at the latest, with the last of them.
    pub permits: Vec<Arc<Permit>>,
    pub url: String,
    pub request: Request<Body>,
    pub timeouts: Timeouts,
    /// For either body.
    pub max_bytes: usize,
}

impl Outgoing {
    pub fn streamed(permits: Vec<Arc<Permit>>, url: String, request: Request<Body>) -> Self {
        Self { permits, url, request, timeouts: Timeouts::default(), max_bytes: MAX_STREAMED_BYTES }
    }
}

impl Access {
    pub fn new(
        config: Arc<ModuleConfig>,
        log: Arc<InstanceLog>,
        connections: Arc<Connections>,
        interceptor: Option<Arc<dyn Interceptor>>,
    ) -> Arc<Self> {
        let [turns, head_bytes, waiting_bytes] =
            [MAX_REQUESTS, MAX_HEAD_BYTES, MAX_WAITING_BYTES].map(|room| Semaphore::new(room).into());
        Arc::new(Self {
            config,
            log,
            interceptor,
            connections,
            permits: Mutex::default(),
            turns,
            head_bytes,
            waiting_bytes,
        })
    }

    pub fn begin_invoke(&self, invoke_id: &str, secrets: Vec<Secret>, chosen: Option<Arc<Chosen>>) -> Arc<Permit> {
        let permit = Arc::new(Permit::new(invoke_id.into(), secrets, chosen));
        let mut permits = lock(&self.permits);
        permits.retain(|permit| permit.strong_count() > 0);
        permits.push(Arc::downgrade(&permit));
        permit
    }

    /// The invokes that a request may belong to: the one that it names, or else all that are held.
    pub fn permits(&self, invoke_id: Option<&str>) -> Vec<Arc<Permit>> {
        let fits = |permit: &Arc<Permit>| !permit.has_ended() && invoke_id.is_none_or(|id| id == permit.invoke_id());
        lock(&self.permits).iter().filter_map(Weak::upgrade).filter(fits).collect()
    }

    pub fn has_requests(&self) -> bool {
        self.turns.available_permits() < MAX_REQUESTS
    }

    /// Dropping the future, or the response's body, cancels the request.
    pub async fn send(&self, outgoing: Outgoing) -> Result<Response<Body>, HttpError> {
        let traffic = Traffic::new(outgoing.permits.clone());
        let outcome = traffic.during_invokes(self.try_send(outgoing, &traffic)).await;
        // Not every door can tell the guest why.
        match &outcome {
            Err(HttpError::Refused(why)) => self.log.refuse(why),
            Err(HttpError::Proxy(why)) => self.log.module.once.warn(&format!("module \"{}\": {why}", self.config.name)),
            _ => {}
        }
        outcome
    }

    /// The addresses of a name that a request could go to now.
    pub async fn look_up(&self, name: &str) -> Result<Vec<IpAddr>, HttpError> {
        if let Ok(address) = name.parse() {
            return Ok(vec![address]);
        }
        let permits = self.permits(None);
        if permits.is_empty() {
            return Err(self.logged_refusal("may look up names only during an invoke"));
        }
        let allowed = Vec::from_iter(permits.iter().flat_map(|permit| permit.origins()));
        let origin = origin_to_look_up(&self.config, name, &allowed).inspect_err(|why| self.log.refuse(&why.0))?;
        if !origin.is_localhost() && self.interceptor.as_ref().is_some_and(|it| it.claims_name(name)) {
            return Ok(vec![made_up_address(name)]);
        }
        Traffic::new(permits).during_invokes(self.connections.lookups().resolve(&origin)).await
    }

    async fn try_send(&self, mut outgoing: Outgoing, traffic: &Arc<Traffic>) -> Result<Response<Body>, HttpError> {
        let (url, route) = self.admit(&outgoing.permits, &outgoing.url, &mut outgoing.request)?;
        let invoke = if let [only] = &outgoing.permits[..] { Some(only.invoke_id()) } else { None };
        let tap = Tap::on(&mut outgoing.request, &url, (&self.log, invoke), self.interceptor.as_ref());
        let claimed = self
            .interceptor
            .as_ref()
            .map(|it| (it, Sent::of(&outgoing.request, &url)))
            .filter(|(it, sent)| it.claims(sent));
        let outcome = match claimed {
            Some((interceptor, sent)) => {
                let Outgoing { request, max_bytes, timeouts, .. } = outgoing;
                intercept(&**interceptor, &sent, request.into_body(), max_bytes, timeouts.first_byte).await
            }
            None => self.connect(url, route, outgoing, traffic).await,
        };
        match tap {
            Some(tap) => tap.on_outcome(outcome),
            None => outcome,
        }
    }

    async fn connect(
        &self,
        mut url: Url,
        route: Route,
        Outgoing { permits, mut request, timeouts, max_bytes, .. }: Outgoing,
        traffic: &Arc<Traffic>,
    ) -> Result<Response<Body>, HttpError> {
        let length = request.headers().get(header::CONTENT_LENGTH).and_then(|value| value.to_str().ok()?.parse().ok());
        if length.is_some_and(|length: u64| length > max_bytes as u64) {
            return Err(HttpError::TooLarge(max_bytes));
        }
        let secrets = Vec::from_iter(permits.iter().flat_map(|permit| permit.secrets()));
        let swap = Swap::apply(&secrets, route.origin(), &mut url, request.headers_mut());
        let mut swap = swap.map_err(|why| self.refusal(why))?;
        for name in swap.kept_back() {
            self.log.refuse(&route.secret_refusal(&self.config, name).0);
        }

        // Only now, as escapes and secrets can make a request many times longer than the guest's.
        let fields = request.headers().iter().map(|(name, value)| name.as_str().len() + value.len());
        let _head = self.take_room(&self.head_bytes, url.as_str().len() + fields.sum::<usize>())?;
        if length.is_none() && !request.body().is_end_stream() {
            *request.body_mut() = upload::probe(std::mem::take(request.body_mut())).await;
        }
        let turn = self.turns.clone().acquire_owned().await.ok();
        traffic.note();
        let request = request.map(|body| limited(body, max_bytes));
        let (mut response, hold) = self.connections.channel(route)?.send(&url, request, timeouts, traffic).await?;
        if response.body().size_hint().lower() > max_bytes as u64 {
            return Err(HttpError::TooLarge(max_bytes));
        }
        // A proxy's error page may quote the request.
        let is_readable_error =
            response.status().as_u16() >= 400 && !response.headers().contains_key(header::CONTENT_ENCODING);
        hold.proxy_token()
            .filter(|_| is_readable_error)
            .inspect(|token| swap.hide(token.trim_end_matches('='), "masked"));
        let masker = swap.mask_head(response.headers_mut())?;
        if masker.is_some() {
            response.extensions_mut().remove::<ReasonPhrase>();
        }
        let relay = Relay { hold, traffic: traffic.clone(), masker, between_bytes: timeouts.between_bytes, turn };
        Ok(response.map(|body| limited(relay.start(body), max_bytes)))
    }

    fn admit(
        &self,
        permits: &[Arc<Permit>],
        url: &str,
        request: &mut Request<Body>,
    ) -> Result<(Url, Route), HttpError> {
        if permits.is_empty() {
            return Err(self.refusal("may make HTTP requests only during an invoke"));
        }
        let verb = request.method().as_str();
        if [Method::CONNECT, Method::TRACE].iter().any(|barred| barred.as_str().eq_ignore_ascii_case(verb)) {
            return Err(self.refusal("may not use CONNECT or TRACE"));
        }
        let url = Url::parse(url)
            .map_err(|error| self.refusal(&format!("asked for something that is not a URL: {error}")))?;
        let allowance = permits.iter().map(|permit| permit.allowance(request.method(), &url)).max();
        let route = Route::for_guest(&self.config, &url, allowance.unwrap_or(Allowance::None))?;
        self.tidy_headers(request.headers_mut(), route.origin())?;
        Ok((url, route))
    }

    fn tidy_headers(&self, headers: &mut HeaderMap, origin: &Origin) -> Result<(), HttpError> {
        // A shared front end would route by it, to a site that is not granted.
        let names_origin = |host: &header::HeaderValue| {
            let url = Url::parse(&format!("{}://{}", origin.scheme(), host.to_str().unwrap_or_default()));
            url.is_ok_and(|url| Origin::of(&url).as_ref() == Ok(origin))
        };
        if !headers.get_all(header::HOST).iter().all(names_origin) {
            return Err(self.refusal("may not send a Host header that differs from the URL's host"));
        }
        // On a kept connection, a second length could pass part of a body off as the next request.
        let mut lengths = headers.get_all(header::CONTENT_LENGTH).iter();
        let is_plain = |length: &header::HeaderValue| {
            length.as_bytes().iter().all(u8::is_ascii_digit)
                && length.to_str().is_ok_and(|text| text.parse::<u64>().is_ok())
        };
        if !lengths.next().is_none_or(is_plain) || lengths.next().is_some() {
            return Err(self.refusal("may send only one Content-Length, and that a number"));
        }
        for name in Vec::from_iter(headers.keys().filter(|name| CONNECTION_HEADERS.contains(&name.as_str())).cloned()) {
            headers.remove(name);
        }
        Ok(())
    }

    /// Room for a whole request that waits in the host.
    pub(super) fn reserve(&self, bytes: usize) -> Result<OwnedSemaphorePermit, HttpError> {
        self.take_room(&self.waiting_bytes, bytes).inspect_err(|why| self.log.refuse(&why.to_string()))
    }

    fn take_room(&self, budget: &Arc<Semaphore>, bytes: usize) -> Result<OwnedSemaphorePermit, HttpError> {
        let room = budget.clone().try_acquire_many_owned(bytes.try_into().unwrap_or(u32::MAX));
        room.map_err(|_| self.refusal("has too many large HTTP requests under way; wait for one to end"))
    }

    /// For one that does not pass through [`Self::send`].
    pub(super) fn logged_refusal(&self, what: &str) -> HttpError {
        let refusal = self.refusal(what);
        self.log.refuse(&refusal.to_string());
        refusal
    }

    fn refusal(&self, what: &str) -> HttpError {
        HttpError::Refused(format!("module \"{}\" {what}", self.config.name))
    }
}
