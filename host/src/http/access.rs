//! A guest's way to the connector: open only during an invoke, and only to what is granted.

use std::net::IpAddr;
use std::sync::{Arc, Mutex, Weak};
use std::time::{Duration, Instant};

use futures::stream;
use http::header::{self, HeaderMap};
use http::{Method, Request, Response};
use http_body_util::{BodyExt, StreamBody};
use hyper::body::{Frame, Incoming};
use tokio::sync::Semaphore;
use tokio_util::sync::CancellationToken;
use url::Url;

use super::lookups::Lookups;
use super::secrets::Swap;
use super::{Body, HttpError, connector};
use crate::config::{ModuleConfig, Origin};
use crate::grants::{MaskStream, Masker, Route, Secret, Ticket, origin_to_look_up};
use crate::lock;
use crate::log::GuestLog;

/// Per instance; further requests wait their turn.
const MAX_CONNECTIONS: usize = 16;
/// In either direction. Anna's largest upload is 25 MiB.
const MAX_STREAMED_BYTES: usize = 64 << 20;
/// The request bodies of `sandbox/http` that one instance may have waiting.
const MAX_WAITING_BYTES: usize = 32 << 20;
/// The URLs and headers of one instance's requests that have no response yet.
const MAX_HEAD_BYTES: usize = 8 << 20;
/// An invoke keeps this many of the URLs that Anna returned to it, newest first.
const MAX_TICKETS: usize = 1024;
/// These steer the connection, which is the host's.
const CONNECTION_HEADERS: &[&str] = &[
    "connection",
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
    log: Arc<GuestLog>,
    lookups: Lookups,
    permits: Mutex<Vec<Weak<Permit>>>,
    connections: Arc<Semaphore>,
    head_bytes: Semaphore,
    pub(super) waiting_bytes: Arc<Semaphore>,
}

/// What one invoke adds to its instance's access.
pub struct Permit {
    secrets: Vec<Secret>,
    tickets: Mutex<Vec<Ticket>>,
    last_traffic: Mutex<Option<Instant>>,
    ended: CancellationToken,
}

/// Limits that the guest asked for, inside its invoke's deadline.
#[derive(Clone, Copy, Default)]
pub struct Timeouts {
    pub connect: Option<Duration>,
    pub first_byte: Option<Duration>,
    pub between_bytes: Option<Duration>,
}

impl Access {
    pub fn new(config: Arc<ModuleConfig>, log: Arc<GuestLog>, lookups: Lookups) -> Arc<Self> {
        let (connections, waiting_bytes) =
            (Semaphore::new(MAX_CONNECTIONS).into(), Semaphore::new(MAX_WAITING_BYTES).into());
        let head_bytes = Semaphore::new(MAX_HEAD_BYTES);
        Arc::new(Self { config, log, lookups, permits: Mutex::default(), connections, head_bytes, waiting_bytes })
    }

    pub fn begin_invoke(&self, secrets: Vec<Secret>) -> Arc<Permit> {
        let permit = Arc::new(Permit {
            secrets,
            tickets: Mutex::default(),
            last_traffic: Mutex::default(),
            ended: CancellationToken::new(),
        });
        let mut permits = lock(&self.permits);
        permits.retain(|permit| permit.strong_count() > 0);
        permits.push(Arc::downgrade(&permit));
        permit
    }

    /// The invokes that a request may belong to, when it cannot name one.
    pub fn permits(&self) -> Vec<Arc<Permit>> {
        lock(&self.permits).iter().filter_map(Weak::upgrade).filter(|permit| !permit.ended.is_cancelled()).collect()
    }

    /// The request ends, at the latest, with the last of `permits`.
    pub async fn send(
        &self,
        permits: Vec<Arc<Permit>>,
        url: &str,
        request: Request<Body>,
        timeouts: Timeouts,
    ) -> Result<Response<Body>, HttpError> {
        let permits: Arc<[_]> = permits.into();
        let outcome = tokio::select! {
            biased;
            () = all_ended(permits.clone()), if !permits.is_empty() => Err(HttpError::InvokeEnded),
            outcome = self.try_send(permits.clone(), url, request, timeouts) => outcome,
        };
        if let Err(HttpError::Refused(why)) = &outcome {
            self.log.once.warn(why);
        }
        outcome
    }

    /// The addresses of a name that a request could go to now.
    pub async fn look_up(&self, name: &str) -> Result<Vec<IpAddr>, HttpError> {
        if let Ok(address) = name.parse() {
            return Ok(vec![address]);
        }
        let permits = self.permits();
        if permits.is_empty() {
            return Err(self.refusal("may look up names only during an invoke"));
        }
        let tickets: Vec<_> = permits.iter().flat_map(|permit| lock(&permit.tickets).clone()).collect();
        let origin = origin_to_look_up(&self.config, name, &tickets).inspect_err(|why| self.log.once.warn(&why.0))?;
        tokio::select! {
            () = all_ended(permits.into()) => Err(HttpError::InvokeEnded),
            found = self.lookups.resolve(&origin) => found,
        }
    }

    async fn try_send(
        &self,
        permits: Arc<[Arc<Permit>]>,
        url: &str,
        mut request: Request<Body>,
        timeouts: Timeouts,
    ) -> Result<Response<Body>, HttpError> {
        if permits.is_empty() {
            return Err(self.refusal("may make HTTP requests only during an invoke"));
        }
        if [Method::CONNECT, Method::TRACE]
            .iter()
            .any(|verb| verb.as_str().eq_ignore_ascii_case(request.method().as_str()))
        {
            return Err(self.refusal("may not use CONNECT or TRACE"));
        }
        let url =
            Url::parse(url).map_err(|error| self.refusal(&format!("asked for something that is no URL: {error}")))?;
        let has_ticket = permits.iter().any(|permit| permit.has_ticket(request.method(), &url));
        let route = Route::for_guest(&self.config, &url, has_ticket)?;
        self.tidy_headers(request.headers_mut(), &route.origin)?;
        let secrets: Vec<_> = permits.iter().flat_map(|permit| &permit.secrets).collect();
        let swap = Swap::apply(&secrets, &route.origin, request.headers_mut()).map_err(|why| self.refusal(why))?;
        for name in &swap.kept_back {
            self.log.once.warn(&route.secret_refusal(&self.config, name).0);
        }

        // Only now, as escapes and secrets can make a request many times longer than the guest's.
        let fields = request.headers().iter().map(|(name, value)| name.as_str().len() + value.len());
        let bytes = u32::try_from(url.as_str().len() + fields.sum::<usize>()).unwrap_or(u32::MAX);
        let head = self.head_bytes.try_acquire_many(bytes);
        let _head =
            head.map_err(|_| self.refusal("has too many large HTTP requests under way; wait for one to end"))?;
        let slot = self.connections.clone().acquire_owned().await;
        note_traffic(&permits);
        let addresses = route.check_addresses(&self.config, self.lookups.resolve(&route.origin).await?)?;
        let stream = within(timeouts.connect, connector::connect(&route.origin, &addresses)).await??;
        let request = request.map(|body| connector::limited(body, MAX_STREAMED_BYTES));
        let ended = all_ended(permits.clone());
        let until = async move {
            ended.await;
            drop(slot);
        };
        let mut response =
            within(timeouts.first_byte, connector::exchange(stream, &route.origin, &url, request, until)).await??;
        let masker = swap.mask_head(response.headers_mut())?;
        let reader = |body| BodyReader { body, permits, masker, mask: MaskStream::default(), timeouts };
        Ok(response.map(|body| connector::limited(reader(body).into_body(), MAX_STREAMED_BYTES)))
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
        for name in CONNECTION_HEADERS {
            headers.remove(*name);
        }
        Ok(())
    }

    pub(super) fn refusal(&self, what: &str) -> HttpError {
        let message = format!("module \"{}\" {what}", self.config.name);
        self.log.once.warn(&message);
        HttpError::Refused(message)
    }
}

impl Permit {
    pub fn add_tickets(&self, new: Vec<Ticket>) {
        let mut tickets = lock(&self.tickets);
        tickets.splice(..0, new);
        tickets.truncate(MAX_TICKETS);
    }

    fn has_ticket(&self, verb: &Method, url: &Url) -> bool {
        lock(&self.tickets).iter().any(|ticket| ticket.covers(verb.as_str(), url))
    }

    pub fn last_traffic(&self) -> Option<Instant> {
        *lock(&self.last_traffic)
    }

    /// Cuts off the invoke's requests, and voids its secrets and tickets.
    pub fn end(&self) {
        self.ended.cancel();
    }
}

async fn all_ended(permits: Arc<[Arc<Permit>]>) {
    for permit in permits.iter() {
        permit.ended.cancelled().await;
    }
}

fn note_traffic(permits: &[Arc<Permit>]) {
    for permit in permits {
        *lock(&permit.last_traffic) = Some(Instant::now());
    }
}

async fn within<T>(limit: Option<Duration>, work: impl Future<Output = T>) -> Result<T, HttpError> {
    match limit {
        Some(limit) => tokio::time::timeout(limit, work).await.map_err(|_| HttpError::TimedOut),
        None => Ok(work.await),
    }
}

/// A response's body on its way to the guest: masked, and without trailers.
struct BodyReader {
    body: Incoming,
    permits: Arc<[Arc<Permit>]>,
    masker: Masker,
    mask: MaskStream,
    timeouts: Timeouts,
}

impl BodyReader {
    fn into_body(self) -> Body {
        StreamBody::new(stream::try_unfold(self, async |mut reader| {
            Ok(reader.next().await?.map(|data| (Frame::data(data.into()), reader)))
        }))
        .boxed_unsync()
    }

    async fn next(&mut self) -> Result<Option<Vec<u8>>, HttpError> {
        loop {
            let frame = tokio::select! {
                biased;
                () = all_ended(self.permits.clone()) => return Err(HttpError::InvokeEnded),
                frame = within(self.timeouts.between_bytes, self.body.frame()) => frame?,
            };
            let Some(frame) = frame else {
                return Ok(Some(self.mask.finish(&self.masker)).filter(|rest| !rest.is_empty()));
            };
            note_traffic(&self.permits);
            let data = self.mask.feed(&self.masker, &frame?.into_data().unwrap_or_default());
            if !data.is_empty() {
                return Ok(Some(data));
            }
        }
    }
}
