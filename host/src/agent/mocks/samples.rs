//! The mock line to suggest for a reverse call that nothing answers.

use serde_json::{Value, json};

const LINK: &str = "https://example.com/file";
const LATER: &str = "2099-01-01T00:00:00Z";

/// A line whose result has the shape that Anna gives, so that it works as it is pasted.
pub fn mock_line(method: &str) -> Option<String> {
    let (ns, name) = method.split_once('/')?;
    Some(json!({ "ns": ns, "method": name, "result": result(ns, name) }).to_string())
}

fn result(ns: &str, name: &str) -> Value {
    match (ns, name) {
        ("sampling", _) | ("agent", "complete") => json!({
            "role": "assistant", "content": { "type": "text", "text": "A reply." }, "model": "mock", "stopReason": "endTurn",
        }),
        ("agent", "session.create" | "session.refresh") => {
            json!({ "app_session_uuid": "session-1", "expires_in": 600 })
        }
        ("agent", "session.run") => {
            let frame = json!({ "seq": 0, "event": "final", "text": "A reply." });
            json!({ "run_id": "run-1", "stream_id": "stream-1", "frames": [frame], "final": frame, "frame_count": 1 })
        }
        ("agent", "session.history") => json!({ "messages": [], "next_cursor": null }),
        ("agent", "session.list") => json!({ "sessions": [] }),
        ("embeddings", _) => json!({ "model": "mock", "data": [{ "index": 0, "embedding": [0.6, 0.8] }] }),
        ("web", "search") => json!({ "results": [{ "title": "A page", "url": LINK, "snippet": "Some text." }] }),
        ("web", "fetch") => json!({ "pages": [{ "url": LINK, "ok": true, "content": "Some text." }] }),
        ("web", "image_search") => json!({ "results": [{ "image_url": LINK, "source_url": LINK }] }),
        ("web", "image_fetch") => {
            json!({ "path": "image.png", "get_url": LINK, "mime_type": "image/png", "bytes_size": 1 })
        }
        ("image", "generate" | "edit") => {
            json!({ "images": [{ "url": LINK, "mimeType": "image/png" }], "model": "mock" })
        }
        ("image", "resign") => json!({ "urls": [{ "r2Key": "file-1", "url": LINK, "expiresIn": 1800 }] }),
        ("image", _) => json!({ "jobId": "job-1", "state": "succeeded", "result": { "images": [{ "url": LINK }] } }),
        ("video" | "music", _) => json!({ "jobId": "job-1", "state": "succeeded", "result": { "url": LINK } }),
        ("audio", "speak") => json!({ "url": LINK, "mimeType": "audio/mpeg" }),
        ("audio", "transcribe") => json!({ "text": "Some words.", "durationSec": 1 }),
        ("host", "uploadFile") => json!({
            "r2_key": "file-1", "download_url": LINK, "mime_type": "text/plain", "size_bytes": 1, "expires_at": LATER,
        }),
        ("credentials", "listAccounts") => json!({ "accounts": [{ "account_id": "account-1", "is_default": true }] }),
        ("credentials", "getToken") => {
            json!({ "access_token": "mock", "account_id": "account-1", "expires_at": LATER })
        }
        _ => json!({}),
    }
}
