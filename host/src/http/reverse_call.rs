//! `sandbox/http`: a whole request and a whole response, as JSON.

use std::sync::Arc;
use std::time::Duration;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use http::header::{CONTENT_LENGTH, HeaderMap, HeaderName, HeaderValue};
use http::{Method, Request};
use http_body_util::BodyExt;
use serde::Deserialize;
use serde_json::json;
use tokio::time::timeout;

use super::access::{Access, Outgoing};
use super::error::{Body, HttpError, whole};
use super::permit::Permit;
use crate::protocol::{Json, RpcError, code};

/// As base64 it still fits a line.
const MAX_BODY_BYTES: usize = 8 << 20;
const MAX_HEADERS: usize = 256;

#[derive(Deserialize)]
struct Params {
    method: String,
    url: String,
    headers: Option<Vec<(String, String)>>,
    body: Option<String>,
    body_b64: Option<String>,
    timeout_ms: Option<f64>,
}

pub fn answer_reverse_call(
    access: &Arc<Access>,
    permits: Vec<Arc<Permit>>,
    params: &Json,
) -> Result<impl Future<Output = Result<Json, RpcError>> + use<>, RpcError> {
    let text = params.to_bytes();
    let room = access.reserve(text.len())?;
    let params: Params = serde_json::from_slice(&text).map_err(|error| invalid(&error))?;
    let body = match (params.body, params.body_b64) {
        (Some(_), Some(_)) => return Err(invalid(&"both `body` and `body_b64` are set")),
        (None, Some(encoded)) => BASE64_STANDARD.decode(encoded).map_err(|error| invalid(&error))?,
        (text, None) => text.unwrap_or_default().into_bytes(),
    };
    let limit = params.timeout_ms.map(|millis| Duration::try_from_secs_f64(millis / 1000.0)).transpose();
    let limit = limit.map_err(|_| invalid(&"`timeout_ms` is negative, or too large"))?.unwrap_or(Duration::MAX);
    let request =
        request(&params.method, params.headers.unwrap_or_default(), body).map_err(|why| access.logged_refusal(&why))?;
    let outgoing = Outgoing { max_bytes: MAX_BODY_BYTES, ..Outgoing::streamed(permits, params.url, request) };
    let access = access.clone();
    Ok(async move {
        let _room = room;
        Ok(timeout(limit, fetch(&access, outgoing)).await.unwrap_or(Err(HttpError::TimedOut))?)
    })
}

async fn fetch(access: &Access, outgoing: Outgoing) -> Result<Json, HttpError> {
    let (head, body) = access.send(outgoing).await?.into_parts();
    let body = body.collect().await?.to_bytes();
    let headers =
        head.headers.iter().map(|(name, value)| json!([name.as_str(), String::from_utf8_lossy(value.as_bytes())]));
    let mut result = json!({ "status": head.status.as_u16(), "headers": Vec::from_iter(headers) });
    result["body_b64"] = BASE64_STANDARD.encode(body).into();
    Ok(result.into())
}

/// The error completes "module NAME …".
fn request(verb: &str, pairs: Vec<(String, String)>, body: Vec<u8>) -> Result<Request<Body>, String> {
    if body.len() > MAX_BODY_BYTES || pairs.len() > MAX_HEADERS {
        return Err(format!("may send at most {} MiB and {MAX_HEADERS} headers", MAX_BODY_BYTES >> 20));
    }
    let verb: Method = verb.to_ascii_uppercase().parse().map_err(|_| "used an HTTP method that is not one word")?;
    let header = |(name, value): (String, String)| {
        Some((HeaderName::try_from(name).ok()?, HeaderValue::from_bytes(value.as_bytes()).ok()?))
    };
    let headers: Option<HeaderMap> = pairs.into_iter().map(header).collect();
    let mut headers = headers.ok_or("sent a header with a line break or another illegal character")?;
    headers.remove(CONTENT_LENGTH);
    if !body.is_empty() {
        headers.insert(CONTENT_LENGTH, body.len().into());
    }
    let mut request = Request::new(whole(body));
    (*request.method_mut(), *request.headers_mut()) = (verb, headers);
    Ok(request)
}

fn invalid(why: &dyn std::fmt::Display) -> RpcError {
    let shape = "{method, url, headers?: [[name, value]], body? | body_b64?, timeout_ms?}";
    RpcError::new(code::INVALID_PARAMS, format!("sandbox/http takes {shape}: {why}"))
}

impl From<HttpError> for RpcError {
    fn from(error: HttpError) -> Self {
        match error {
            HttpError::Refused(_) => Self::new(code::HTTP_REFUSED, error).named("HTTP_REFUSED"),
            HttpError::TimedOut => Self::new(code::HTTP_FAILED, error).named("HTTP_TIMEOUT"),
            _ => Self::new(code::HTTP_FAILED, error).named("HTTP_FAILED"),
        }
    }
}
