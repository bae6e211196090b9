//! An HTTP exchange as a step of a case. A request's headers are left out, as they carry the credentials.

use std::io::Read;

use anyhow::{Context, Result, bail, ensure};
use flate2::read::MultiGzDecoder;
use http::header::{CONTENT_ENCODING, CONTENT_TYPE};
use http::{HeaderMap, Method};
use serde_json::Value;
use url::{Position, Url};

use super::disguise::Disguise;
use crate::agent::mocks::NEVER;
use crate::agent::pattern::exact_json;
use crate::http::{Exchange, HttpError, Sample};
use crate::protocol::{Json, Object};

pub const MAX_RECORDED_BODY_BYTES: usize = 8 << 20;
/// A longer request's body is not compared.
const MAX_COMPARED_BYTES: usize = 16 << 10;
/// By their starts. They concern the connection, a cache or a browser, or they open a session.
#[rustfmt::skip]
const UNRECORDED_HEADERS: [&str; 23] = [
    "access-control-", "age", "alt-svc", "cf-", "connection", "content-encoding", "content-security-policy",
    "cross-origin-", "date", "keep-alive", "nel", "permissions-policy", "referrer-policy", "report", "server",
    "set-cookie", "strict-transport-security", "transfer-encoding", "vary", "via", "x-content-type-options",
    "x-frame-options", "x-xss-protection",
];

pub(super) fn forget_long_request_body(exchange: &mut Exchange) {
    if exchange.request_body.bytes > MAX_COMPARED_BYTES {
        exchange.request_body.start = Vec::new();
    }
}

pub(super) fn step(exchange: &Exchange, disguise: &Disguise) -> Result<Json> {
    let Exchange { request, request_body, response, response_body, error, .. } = exchange;
    let url = disguise.json(&request.url[..Position::AfterQuery].into());
    ensure!(
        url.decode::<String>().is_some_and(|url| Url::parse(&url).is_ok()),
        "a credential is the origin of a request, and a case cannot hide that; write this case by hand"
    );
    let mut http = Object::default().with("method", request.method.as_str()).with("url", url.clone());
    // Its parts are divided by a new random line each time.
    let is_multipart = request.headers.get(CONTENT_TYPE).is_some_and(|kind| kind.as_bytes().starts_with(b"multipart/"));
    if let Some(text) =
        request_body.whole().and_then(|body| str::from_utf8(body).ok()).filter(|it| !it.is_empty() && !is_multipart)
    {
        let (key, body) = structure(text).map_or(("body", text.into()), |json| ("json", json));
        http.set(key, exact_json(&disguise.json(&body)));
    }
    let step = Object::default().with("http", http);
    let Some((status, headers)) = response else {
        let was_given_up = matches!(error, None | Some(HttpError::TimedOut));
        return Ok(if was_given_up { step.with("response", NEVER) } else { step }.into());
    };
    let body = plain(response_body, headers).with_context(|| format!("the answer from {url} cannot be recorded"))?;
    let mut response = Object::default().with("status", u32::from(status.as_u16()));
    // A mock packs a text again.
    let encoding = headers
        .get(CONTENT_ENCODING)
        .filter(|it| *it == "gzip" && str::from_utf8(&body).is_ok_and(|it| !it.is_empty()));
    let mut headers = recorded(headers, request.method == Method::HEAD);
    headers.extend(encoding.map(|_| (CONTENT_ENCODING.to_string(), "gzip".into())));
    if !headers.is_empty() {
        response.set("headers", disguise.json(&Value::Object(headers).into()));
    }
    match str::from_utf8(&body) {
        Ok("") => {}
        // `json` is sent with no spacing, and the tool is to get the very bytes again.
        Ok(text) if let Some(json) = structure(text).filter(|json| json.to_bytes() == text) => {
            response.set("json", disguise.json(&json))
        }
        Ok(text) => response.set("body", disguise.json(&text.into())),
        Err(_) => response.set("body_hex", hex::encode(disguise.bytes(&body)).as_str()),
    }
    Ok(step.with("response", response).into())
}

fn structure(text: &str) -> Option<Json> {
    let is_a_tree = |json: &Json| json.decode::<Value>().is_some_and(|value| value.is_object() || value.is_array());
    Json::parse(text.trim()).ok().filter(is_a_tree).map(|json| json.without_spacing())
}

/// The request asked for no compression, which not every server heeds.
fn plain(body: &Sample, headers: &HeaderMap) -> Result<Vec<u8>> {
    let too_large =
        || format!("it has over {} MiB; give the case a smaller one by hand", MAX_RECORDED_BODY_BYTES >> 20);
    let body = body.whole().with_context(too_large)?;
    match headers.get(CONTENT_ENCODING).filter(|_| !body.is_empty()).map(|encoding| encoding.as_bytes()) {
        None | Some(b"identity") => Ok(body.into()),
        Some(b"gzip") => {
            let mut plain = Vec::new();
            MultiGzDecoder::new(body).take(MAX_RECORDED_BODY_BYTES as u64 + 1).read_to_end(&mut plain)?;
            ensure!(plain.len() <= MAX_RECORDED_BODY_BYTES, too_large());
            Ok(plain)
        }
        Some(_) => bail!("it was compressed unasked, and so cannot be searched for credentials"),
    }
}

fn recorded(headers: &HeaderMap, keeps_length: bool) -> serde_json::Map<String, Value> {
    let is_kept = |name: &str| match name {
        "content-length" => keeps_length,
        name => !UNRECORDED_HEADERS.iter().any(|start| name.starts_with(start)),
    };
    let names = headers.keys().filter(|name| is_kept(name.as_str()));
    let field = |name| {
        let mut values =
            Vec::from_iter(headers.get_all(name).iter().map(|it| Value::from(String::from_utf8_lossy(it.as_bytes()))));
        if values.len() == 1 { values.remove(0) } else { values.into() }
    };
    names.map(|name| (name.to_string(), field(name))).collect()
}
