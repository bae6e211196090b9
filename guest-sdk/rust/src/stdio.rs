//! JSON-RPC lines on stdin and stdout.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::io::{self, BufRead, Write};

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::CallError;
use crate::context::Peer;
use crate::error::PARSE_ERROR;
use crate::tool::Json;

/// A frame's payload stays text until it is used, so that a bad one fails the call it belongs to.
#[derive(Deserialize)]
pub(crate) struct Frame {
    pub id: Option<Json>,
    pub method: Option<String>,
    pub params: Option<Json>,
    result: Option<Json>,
    error: Option<Json>,
}

#[derive(Default)]
pub(crate) struct Stdio {
    /// Requests that arrived while a tool waited for a reply.
    backlog: RefCell<VecDeque<Frame>>,
    calls_made: Cell<u64>,
}

impl Stdio {
    /// The next frame for the server, or `None` at the end of input.
    pub fn next(&self) -> Option<Frame> {
        self.backlog.borrow_mut().pop_front().or_else(read)
    }
}

impl Peer for Stdio {
    fn call(&self, method: &str, params: Value) -> Result<Value, CallError> {
        #[cfg(not(target_family = "wasm"))]
        if method == crate::http::whole::METHOD {
            return crate::http::whole::answer(params);
        }
        self.calls_made.set(self.calls_made.get() + 1);
        let id = json!(format!("call-{}", self.calls_made.get()));
        let id_text = id.to_string();
        write(&Outgoing { jsonrpc: "2.0", id: Some(id), method, params });
        while let Some(frame) = read() {
            let Some(frame_id) = &frame.id else { continue };
            if frame.method.is_some() {
                self.backlog.borrow_mut().push_back(frame);
            } else if frame_id.get() == id_text {
                let reply = match (frame.error, frame.result) {
                    (Some(error), _) => serde_json::from_str(error.get()).map(Err),
                    (None, Some(result)) => serde_json::from_str(result.get()).map(Ok),
                    (None, None) => Ok(Ok(Value::Null)),
                };
                return reply.map_err(|error| CallError::bad_reply(method, error))?;
            }
        }
        Err(CallError::internal(format!("stdin closed before {method} was answered")))
    }

    fn notify(&self, method: &str, params: Value) {
        write(&Outgoing { jsonrpc: "2.0", id: None, method, params });
    }
}

#[derive(Serialize)]
struct Outgoing<'a> {
    jsonrpc: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    id: Option<Value>,
    method: &'a str,
    params: Value,
}

pub(crate) fn respond(id: Option<Json>, outcome: Result<Json, CallError>) {
    #[derive(Serialize)]
    struct Response {
        jsonrpc: &'static str,
        id: Option<Json>,
        #[serde(skip_serializing_if = "Option::is_none")]
        result: Option<Json>,
        #[serde(skip_serializing_if = "Option::is_none")]
        error: Option<CallError>,
    }
    let (result, error) = match outcome {
        Ok(result) => (Some(result), None),
        Err(error) => (None, Some(error)),
    };
    write(&Response { jsonrpc: "2.0", id, result, error });
}

fn read() -> Option<Frame> {
    loop {
        let mut line = Vec::new();
        if io::stdin().lock().read_until(b'\n', &mut line).expect("stdin can't be read") == 0 {
            return None;
        }
        if line.trim_ascii().is_empty() {
            continue;
        }
        match serde_json::from_slice(&line) {
            Ok(frame) => return Some(frame),
            Err(error) => respond(None, Err(CallError::new(PARSE_ERROR, format!("not a JSON-RPC frame: {error}")))),
        }
    }
}

fn write(frame: &impl Serialize) {
    // The sandbox skips blank lines, so a line that a tool's `print!` left open can be ended at no risk.
    let mut line = if cfg!(target_family = "wasm") { vec![b'\n'] } else { Vec::new() };
    serde_json::to_writer(&mut line, frame).expect("a frame holds only JSON values");
    line.push(b'\n');
    let mut stdout = io::stdout().lock();
    if let Err(error) = stdout.write_all(&line).and_then(|()| stdout.flush()) {
        eprintln!("stdout can't be written, so no call can be answered: {error}");
        std::process::exit(1);
    }
}
