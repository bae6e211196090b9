//! The mock to suggest for a reverse call that nothing answers.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use bytes::Bytes;
use http::Response;
use http::header::{CONTENT_LENGTH, CONTENT_TYPE, HeaderValue};
use serde_json::{Value, json};

use super::schema;
use crate::agent::pattern::{self, value_of};
use crate::protocol::Object;

/// The links in these mocks lead here. The name can never exist, and the agent answers for it.
pub const SAMPLE_HOST: &str = "mock.invalid";
const LINK: &str = "https://mock.invalid/file.png";
const LATER: &str = "2099-01-01T00:00:00Z";
const REPLY: &str = "A reply.";
const ITEMISED: [(&str, &str); 3] = [("embeddings/create", "input"), ("web/fetch", "urls"), ("image/resign", "r2Keys")];
/// A line is for pasting.
const MAX_MATCHED_BYTES: usize = 1000;
/// One grey pixel.
const PICTURE: &[u8] = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\x01\0\0\0\x01\x08\0\0\0\0\x3a\x7e\x9b\x55\
    \0\0\0\nIDAT\x78\x9c\x63\x68\0\0\0\x82\0\x81\x77\xcd\x72\xb6\0\0\0\0IEND\xae\x42\x60\x82";

/// A line for a mock file. Its result has the shape that Anna gives for these parameters, so it works as it is pasted.
pub fn fixture_line(method: &str, params: &Object) -> Option<String> {
    let ((ns, name), params) = (method.split_once('/')?, value_of(&params.clone().into()));
    let mut line = json!({ "ns": ns, "method": name });
    if let Some(schema) = params["responseFormat"]["json_schema"]["name"].as_str() {
        line["match"] = json!({ "responseFormatIncludes": schema });
    }
    if let Some((key, items)) = answered_items(method, &params) {
        line["match"] = json!({ key: items });
    }
    line["result"] = result(ns, name, &params);
    Some(line.to_string())
}

/// The same as a step of a case.
pub fn step_line(method: &str, params: &Object) -> Option<String> {
    let ((ns, name), params) = (method.split_once('/')?, value_of(&params.clone().into()));
    let mut step = json!({ "call": method });
    if let Some((key, items)) = answered_items(method, &params) {
        step["params"] = json!({ pattern::MORE: true, key: items });
    }
    step["result"] = result(ns, name, &params);
    Some(step.to_string())
}

/// A result with an entry for each of these fits no other request.
fn answered_items<'a>(method: &str, params: &'a Value) -> Option<(&'static str, &'a Value)> {
    let (_, key) = ITEMISED.into_iter().find(|(itemised, _)| *itemised == method)?;
    Some((key, params.get(key).filter(|items| items.to_string().len() <= MAX_MATCHED_BYTES)?))
}

/// What every link on [`SAMPLE_HOST`] gives.
pub fn sample_file() -> Response<Bytes> {
    let mut response = Response::new(Bytes::from_static(PICTURE));
    response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static("image/png"));
    response.headers_mut().insert(CONTENT_LENGTH, PICTURE.len().into());
    response
}

fn result(ns: &str, name: &str, params: &Value) -> Value {
    let each = |key: &str| params[key].as_array().cloned().unwrap_or_else(|| vec![params[key].clone()]).into_iter();
    let images = || json!([{ "url": LINK, "mimeType": "image/png", "width": 1, "height": 1 }]);
    let job = |result: Value| {
        let state = if name == "cancel_job" { "cancelled" } else { "succeeded" };
        json!({ "jobId": params.get("jobId").unwrap_or(&json!("job-1")), "state": state, "result": result })
    };
    match (ns, name) {
        ("sampling", _) | ("agent", "complete") => message(&params["responseFormat"]),
        ("agent", _) => session(name, params),
        ("embeddings", _) => json!({
            "object": "list", "model": "mock", "usage": { "prompt_tokens": 1, "total_tokens": 1 },
            "data": Value::from_iter((0..each("input").len()).map(|index| json!({ "index": index, "embedding": [0.6, 0.8] }))),
        }),
        ("web", "search") => {
            json!({ "results": [{ "title": "A page", "url": LINK, "snippet": "Some text.", "site": SAMPLE_HOST }] })
        }
        ("web", "fetch") => {
            let page = |url| json!({ "url": url, "ok": true, "title": "A page", "content": "Some text." });
            json!({ "pages": Value::from_iter(each("urls").map(page)) })
        }
        ("web", "image_search") => {
            json!({ "results": [{ "image_url": LINK, "source_url": LINK, "title": "A picture" }] })
        }
        ("web", "image_fetch") => {
            json!({ "path": "image.png", "get_url": LINK, "mime_type": "image/png", "bytes_size": PICTURE.len() })
        }
        ("image", "generate" | "edit") => json!({ "images": images(), "model": "mock" }),
        ("image", "resign") => {
            json!({ "urls": Value::from_iter(each("r2Keys").map(|key| json!({ "r2Key": key, "url": LINK, "expiresIn": 1800 }))) })
        }
        ("image", _) => job(json!({ "images": images() })),
        ("video" | "music", _) => job(json!({ "url": LINK })),
        ("audio", "speak") if params["delivery"] == "inline" => {
            json!({ "audioBase64": BASE64_STANDARD.encode(REPLY), "mimeType": "audio/mpeg" })
        }
        ("audio", "speak") => json!({ "url": LINK, "mimeType": "audio/mpeg" }),
        ("audio", "transcribe") => json!({ "text": "Some words.", "durationSec": 1, "language": "en" }),
        ("credentials", "listAccounts") => json!({ "accounts": [{
            "account_id": "account-1", "email": "user@example.com", "label": "An account", "is_default": true,
            "status": "active", "scopes": [],
        }] }),
        ("credentials", "getToken") => {
            json!({ "access_token": "made-up-token", "account_id": "account-1", "expires_at": LATER })
        }
        _ => json!({}),
    }
}

fn message(format: &Value) -> Value {
    let is_structured = matches!(format["type"].as_str(), Some("json_object" | "json_schema"));
    let text = if is_structured { schema::sample(&format["json_schema"]["schema"]).to_string() } else { REPLY.into() };
    json!({
        "role": "assistant", "content": { "type": "text", "text": text }, "model": "mock", "stopReason": "endTurn",
        "usage": { "inputTokens": 1, "outputTokens": 1, "totalTokens": 2 },
    })
}

fn session(name: &str, params: &Value) -> Value {
    let frame = json!({ "seq": 0, "event": "final", "text": REPLY });
    let id = params.get("app_session_uuid").cloned().unwrap_or("session-1".into());
    match name {
        "session.create" => {
            json!({ "app_session_uuid": id, "thread_id": "thread-1", "expires_in": 600, "granted_tools": [] })
        }
        "session.refresh" => json!({ "app_session_uuid": id, "expires_in": 600, "expires_at": LATER }),
        "session.run" => {
            json!({ "run_id": "run-1", "stream_id": "stream-1", "frames": [frame], "final": frame, "frame_count": 1 })
        }
        "session.run.status" => json!({ "run_id": "run-1", "stream_id": "stream-1", "status": "completed" }),
        "session.frames" => json!({ "frames": [{ "seq": 0, "payload": frame, "done": true }], "complete": true }),
        "session.catalog" => json!({ "platform_tools": [], "manifest_declared": [], "declared_wildcard": false }),
        "session.history" => json!({ "messages": [], "next_cursor": null }),
        "session.list" => json!({ "sessions": [] }),
        _ => json!({ "ok": true }),
    }
}
