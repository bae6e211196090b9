//! Traces the frames between the host and one peer, and works out which invoke each belongs to.

use std::collections::BTreeMap;
use std::sync::Mutex;

use bytes::Bytes;

use super::trace::{self, Subject};
use super::{MASK, hide, hide_credential};
use crate::lock;
use crate::protocol::{Frame, Json, Line, Object, Wire, methods};

/// A peer that never answers must not fill the host's memory.
const MAX_OPEN_REQUESTS: usize = 1024;
const MAX_ID_BYTES: usize = 256;

pub struct Wiretap {
    peer: &'static str,
    /// By who asked, and under which id.
    open: Mutex<BTreeMap<(&'static str, Vec<u8>), Request>>,
}

struct Request {
    invoke: Option<String>,
    kind: Kind,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Invoke,
    /// Its bodies are in base64, which no mask sees through. The exchange has an event of its own.
    Http,
    Other,
}

impl Wiretap {
    pub fn new(peer: &'static str) -> Self {
        Self { peer, open: Mutex::default() }
    }

    /// Gives `line` back.
    pub fn sending(&self, subject: Subject<'_>, line: Wire) -> Wire {
        if !trace::is_on() {
            return line;
        }
        let (text, mut line) = (line.into_bytes(), Wire::default());
        self.trace(subject, ("host", self.peer), &text.slice_ref(text.trim_ascii_end()));
        line.push_shared(&text);
        line
    }

    pub fn heard(&self, subject: Subject<'_>, line: &Line) {
        if let (true, Line::Complete(text)) = (trace::is_on(), line) {
            self.trace(subject, (self.peer, "host"), text);
        }
    }

    pub(super) fn sole_invoke(&self) -> Option<String> {
        let open = lock(&self.open);
        let mut invokes = open.values().filter(|request| request.kind == Kind::Invoke);
        invokes.next().filter(|_| invokes.next().is_none())?.invoke.clone()
    }

    fn trace(&self, subject: Subject<'_>, (from, to): (&'static str, &'static str), text: &Bytes) {
        let details = Object::default().with("from", from).with("to", to).with("bytes", text.len() as u32);
        let Ok(mut frame) = Frame::parse(text) else {
            // Its credentials could not be found, so none of it is shown.
            return trace::record(subject, "frame", || details.with("frame", Json::NULL));
        };
        let Request { invoke, kind } = self.follow(&frame, from, to);
        if kind != Kind::Http {
            hide_credentials(&mut frame.body);
            let line = frame.encode().into_bytes();
            let frame = Object::parse(&line.slice_ref(line.trim_ascii_end())).map_or(Json::NULL, Json::from);
            trace::record(Subject { invoke: invoke.as_deref(), ..subject }, "frame", || details.with("frame", frame));
        }
    }

    /// The request that a frame is, or answers.
    fn follow(&self, frame: &Frame, from: &'static str, to: &'static str) -> Request {
        let id = frame.id.as_ref().map(|id| id.to_bytes().to_vec()).filter(|id| id.len() <= MAX_ID_BYTES);
        let Some(method) = frame.method.as_deref() else {
            let answered = id.and_then(|id| lock(&self.open).remove(&(to, id)));
            return answered.unwrap_or(Request { invoke: None, kind: Kind::Other });
        };
        let kind = match method {
            "invoke" => Kind::Invoke,
            methods::HTTP => Kind::Http,
            _ => Kind::Other,
        };
        let is_reverse = method.contains('/');
        let invoke = named_invoke(frame).or_else(|| self.sole_invoke().filter(|_| is_reverse));
        let mut open = lock(&self.open);
        if open.len() == MAX_OPEN_REQUESTS {
            open.pop_first();
        }
        open.extend(id.map(|id| ((from, id), Request { invoke: invoke.clone(), kind })));
        Request { invoke, kind }
    }
}

fn named_invoke(frame: &Frame) -> Option<String> {
    let params = frame.body.get("params")?.to_object()?;
    let in_context = params.get("context").and_then(|context| context.to_object()?.decode("invoke_id"));
    in_context.or_else(|| params.decode("invoke_id")).filter(|id: &String| id.len() <= MAX_ID_BYTES)
}

/// The gate has yet to see a frame of Anna's, so the log does not know what it brings.
fn hide_credentials(body: &mut Object) {
    if let Some(token) = body.open("result").and_then(|result| result.decode::<String>("access_token")) {
        hide(&token);
    }
    for key in ["params", "context"] {
        // One that cannot be opened cannot be searched.
        body.retain(|name, value| name != key || value.open().is_some());
        body.open(key).into_iter().for_each(hide_credentials);
    }
    body.retain(|key, value| {
        match value.open().filter(|_| key == "credentials") {
            Some(credentials) => credentials.retain(|name, value| {
                value.decode::<String>().inspect(|value| hide_credential(name, value));
                *value = MASK.into();
                true
            }),
            None if key == "credentials" || key.ends_with("_token") => *value = MASK.into(),
            None => {}
        }
        true
    });
}
