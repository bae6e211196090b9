//! Notes one exchange as it passes, for the trace and for a recording.

use std::pin::Pin;
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll, ready};
use std::time::Instant;

use bytes::Bytes;
use http::header::{self, HeaderMap, HeaderName};
use http::{Request, Response};
use http_body_util::BodyExt;
use hyper::body::{Frame, SizeHint};
use serde_json::json;

use super::error::{Body, HttpError};
use super::intercept::{Exchange, Interceptor, Sample, Sent};
use crate::lock;
use crate::log::{self, InstanceLog, trace};
use crate::protocol::{Json, Object};

/// More than the trace shows, so that it makes the cut itself, and not inside a secret.
const TRACED_BYTES: usize = 2 * trace::MAX_TEXT_BYTES;
const SECRET_HEADERS: [HeaderName; 3] = [header::AUTHORIZATION, header::COOKIE, header::SET_COOKIE];

/// The exchange is reported when the last of the request and its bodies lets go of this.
pub struct Tap {
    exchange: Mutex<Option<Exchange>>,
    kept_bytes: usize,
    log: Arc<InstanceLog>,
    invoke: Option<String>,
    observer: Option<Arc<dyn Interceptor>>,
}

struct Tapped {
    body: Body,
    tap: Arc<Tap>,
    sample: fn(&mut Exchange) -> &mut Sample,
}

impl Tap {
    /// `None`, at no cost, if nobody is looking.
    pub fn on(
        request: &mut Request<Body>,
        url: &url::Url,
        (log, invoke): (&Arc<InstanceLog>, Option<&str>),
        interceptor: Option<&Arc<dyn Interceptor>>,
    ) -> Option<Arc<Self>> {
        let observed_bytes = interceptor.and_then(|interceptor| interceptor.observed_bytes());
        let kept_bytes = observed_bytes.or(trace::is_on().then_some(TRACED_BYTES))?;
        if observed_bytes.is_some() {
            // A recording is for people to read, and has to be searched for credentials.
            request.headers_mut().insert(header::ACCEPT_ENCODING, header::HeaderValue::from_static("identity"));
        }
        // A server may echo it, and no mask finds a credential inside base64.
        Sent::basic_login(request.headers()).inspect(|login| log::hide(login));
        let exchange = Exchange {
            began: Instant::now(),
            request: Sent::of(request, url),
            request_body: Sample::default(),
            response: None,
            response_body: Sample::default(),
            error: None,
        };
        let (log, invoke, observer) = (log.clone(), invoke.map(Into::into), observed_bytes.and(interceptor).cloned());
        let tap = Arc::new(Self { exchange: Some(exchange).into(), kept_bytes, log, invoke, observer });
        *request.body_mut() = tap.tapped(std::mem::take(request.body_mut()), |exchange| &mut exchange.request_body);
        Some(tap)
    }

    pub fn on_outcome(
        self: Arc<Self>,
        outcome: Result<Response<Body>, HttpError>,
    ) -> Result<Response<Body>, HttpError> {
        let response = outcome.inspect_err(|error| self.note(|exchange| exchange.error = Some(error.clone())))?;
        self.note(|exchange| exchange.response = Some((response.status(), response.headers().clone())));
        Ok(response.map(|body| self.tapped(body, |exchange| &mut exchange.response_body)))
    }

    fn tapped(self: &Arc<Self>, body: Body, sample: fn(&mut Exchange) -> &mut Sample) -> Body {
        Tapped { body, tap: self.clone(), sample }.boxed_unsync()
    }

    fn note(&self, change: impl FnOnce(&mut Exchange)) {
        lock(&self.exchange).as_mut().map(change);
    }
}

impl Drop for Tap {
    fn drop(&mut self) {
        let Some(exchange) = lock(&self.exchange).take() else { return };
        self.log.trace_for(self.invoke.as_deref(), "http", || details(&exchange));
        if let Some(observer) = &self.observer {
            observer.observe(exchange);
        }
    }
}

impl hyper::body::Body for Tapped {
    type Data = Bytes;
    type Error = HttpError;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<Bytes>, HttpError>>> {
        let frame = ready!(Pin::new(&mut self.body).poll_frame(context));
        self.tap.note(|exchange| match frame.as_ref().map(|frame| frame.as_ref().map(Frame::data_ref)) {
            Some(Ok(Some(data))) => {
                let sample = (self.sample)(exchange);
                sample.start.extend(&data[..data.len().min(self.tap.kept_bytes - sample.start.len())]);
                sample.bytes += data.len();
            }
            Some(Err(error)) => exchange.error = Some(error.clone()),
            Some(Ok(None)) | None => {}
        });
        Poll::Ready(frame)
    }

    fn is_end_stream(&self) -> bool {
        self.body.is_end_stream()
    }

    fn size_hint(&self) -> SizeHint {
        self.body.size_hint()
    }
}

fn details(Exchange { began, request, request_body, response, response_body, error }: &Exchange) -> Object {
    let (status, response) = response.as_ref().map(|(status, headers)| (status, part(headers, response_body))).unzip();
    Object::default()
        .with("method", request.method.as_str())
        .with("url", request.url.as_str())
        .with("status", json!(status.map(|status| status.as_u16())))
        .with("ms", json!(began.elapsed().as_micros() as f64 / 1000.0))
        .with("error", json!(error.as_ref().map(ToString::to_string)))
        .with("request", part(&request.headers, request_body))
        .with("response", response.unwrap_or(Json::NULL))
}

fn part(headers: &HeaderMap, body: &Sample) -> Json {
    let fields = headers.iter().map(|(name, value)| match SECRET_HEADERS.contains(name) {
        true => (name.as_str(), log::MASK.into()),
        false => (name.as_str(), String::from_utf8_lossy(value.as_bytes())),
    });
    let start = &body.start[..body.start.len().min(TRACED_BYTES)];
    // Only the cut may have broken a character.
    let is_text = str::from_utf8(start).err().is_none_or(|error| error.error_len().is_none());
    let text = is_text.then(|| String::from_utf8_lossy(start));
    json!({ "headers": serde_json::Value::from_iter(fields), "bytes": body.bytes, "body": text }).into()
}
