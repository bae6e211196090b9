//! An HTTP server that gives scripted responses, and records what it was asked.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use serde_json::{Map, Value, json};

use crate::support::{self, Request};

const MAX_SHOWN_BYTES: usize = 1024;

pub struct Server {
    pub origin: String,
    /// The same server as another origin.
    pub alias: String,
    inner: support::Server,
    responses: Arc<Mutex<VecDeque<Value>>>,
}

impl Server {
    pub fn start() -> Self {
        let responses = Arc::<Mutex<VecDeque<Value>>>::default();
        let script = responses.clone();
        let inner = support::Server::start(move |_, stream| {
            let Some(response) = script.lock().unwrap().pop_front().filter(Value::is_object) else { return Ok(()) };
            let mut head = format!("{} Scripted\r\nconnection: close", response["status"]);
            for (name, value) in response["headers"].as_object().into_iter().flatten() {
                head += &format!("\r\n{name}: {}", value.as_str().unwrap());
            }
            let body = match response["body_size"].as_u64() {
                Some(size) => b"a".repeat(size as usize),
                None => hex::decode(response["body_hex"].as_str().unwrap_or_default()).unwrap(),
            };
            support::Server::respond(stream, &head, body)
        });
        Self { origin: inner.origin(), alias: format!("http://localhost:{}", inner.port), inner, responses }
    }

    /// Sets the next responses. For a null one, or none, the server hangs up.
    pub fn script(&self, responses: impl Iterator<Item = Value>) {
        *self.responses.lock().unwrap() = responses.collect();
    }

    pub fn take_requests(&self) -> Vec<Value> {
        self.inner.requests.try_iter().map(as_json).collect()
    }
}

fn as_json(Request { line, headers, body }: Request) -> Value {
    let (method, path) = line.split_once(' ').unwrap();
    let by_name: Map<_, _> = headers.iter().map(|(name, value)| (name.clone(), json!(value))).collect();
    assert_eq!(by_name.len(), headers.len(), "a header was sent twice: {headers:?}");
    json!({
        "method": method, "path": path, "authorized": by_name.contains_key("authorization"), "headers": by_name,
        "body_size": body.len(), "body_hex": (body.len() <= MAX_SHOWN_BYTES).then(|| hex::encode(&body)),
    })
}
