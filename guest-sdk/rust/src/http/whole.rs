//! `sandbox/http`, the reverse call that carries a whole request and a whole response. Mocks get it.

use std::io::Cursor;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::{Deserialize, Serialize};

use super::outgoing::{Headers, Outgoing, time_left};
use super::{Body, Stream};
use crate::{CallError, Context};

pub const METHOD: &str = "sandbox/http";
/// The largest body that the host carries in it.
#[cfg(any(not(target_family = "wasm"), target_env = "p2"))]
pub const LIMIT: u64 = 8 << 20;

#[derive(Deserialize, Serialize)]
struct Params {
    method: String,
    url: String,
    headers: Headers,
    #[serde(skip_serializing_if = "Option::is_none")]
    body_b64: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    timeout_ms: Option<u64>,
}

#[derive(Deserialize, Serialize)]
struct Reply {
    status: u16,
    #[serde(default)]
    headers: Headers,
    #[serde(default)]
    body_b64: String,
}

pub(super) fn send(context: &Context, request: &mut Outgoing) -> Result<Stream, CallError> {
    let params = Params {
        method: request.method.clone(),
        url: request.url.clone(),
        headers: request.headers.clone(),
        body_b64: request.body.as_mut().map(Body::read_whole).transpose()?.map(|body| BASE64_STANDARD.encode(body)),
        timeout_ms: time_left(request.deadline)?.map(|left| left.as_millis().clamp(1, u32::MAX.into()) as u64),
    };
    let Reply { status, headers, body_b64 } =
        serde_json::from_value(context.call(METHOD, params)?).map_err(|error| CallError::bad_reply(METHOD, error))?;
    let body = BASE64_STANDARD.decode(body_b64).map_err(|error| CallError::bad_reply(METHOD, error))?;
    Ok(Stream::new(status, headers, Cursor::new(body)))
}

/// Serves the call when there is no sandbox.
#[cfg(not(target_family = "wasm"))]
pub fn answer(params: serde_json::Value) -> Result<serde_json::Value, CallError> {
    use std::time::{Duration, Instant};

    let Params { method, url, headers, body_b64, timeout_ms } =
        serde_json::from_value(params).map_err(CallError::http)?;
    let body = body_b64.map(|body| BASE64_STANDARD.decode(body)).transpose().map_err(CallError::http)?;
    let body = body.map(|bytes| Body::Bytes(bytes.into()));
    let deadline = timeout_ms.and_then(|millis| Instant::now().checked_add(Duration::from_millis(millis)));
    let got =
        super::transport::exchange(&mut Outgoing { method, url, headers, body, deadline })?.into_response(LIMIT)?;
    let reply = Reply { status: got.status, headers: got.headers, body_b64: BASE64_STANDARD.encode(got.body) };
    serde_json::to_value(reply).map_err(CallError::http)
}
