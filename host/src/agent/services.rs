//! What Anna gives a tool: a handshake, and answers to its reverse calls.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::Arc;

use serde_json::json;

use super::mocks::Answer;
use super::role::{ReverseCall, Role};
use super::script::Script;
use super::storage::Storage;
use crate::log;
use crate::protocol::{Frame, Json, Object, RpcError, code, default_initialize_params, methods};

/// Anna's own, except that a large result comes inline and not as a file.
pub(super) fn handshake() -> Json {
    let mut params = default_initialize_params();
    params.open().and_then(|params| params.open("capabilities")?.remove("fileTransport"));
    params
}

/// Serves reverse calls from a script's mocks, and from storage in a local folder.
pub struct Services {
    script: Arc<Script>,
    storage: Storage,
    tell: fn(&str),
    /// The methods for which the author has been told that storage answered in place of a mock.
    passed_over: HashSet<String>,
}

impl Role for Services {
    /// Mocks come before storage, so that one can stand in for a failure of it.
    fn serve(&mut self, ReverseCall { id, method, params }: ReverseCall) -> Vec<Frame> {
        let result = match self.script.answer_call(&method, &params) {
            Some(Answer::Error(error)) => Err(error),
            Some(Answer::Result(result)) => Ok(result),
            Some(Answer::Events(events)) => Ok(run_result(&events, &params)),
            None => self.serve_unmocked(&method, &params).map_err(|error| error.to_json()),
        };
        let is_streamed = method == methods::SESSION_RUN && params.decode("stream") == Some(true);
        let mut frames =
            Vec::from_iter(result.iter().filter(|_| is_streamed).flat_map(|run| streamed_frames(&params, run)));
        let reply = match result {
            Ok(result) => Object::default().with("result", result),
            Err(error) => Object::default().with("error", error),
        };
        self.script.note_reply(&method, &params, &reply);
        frames.push(Frame::response(id, reply));
        frames
    }

    fn on_notification(&mut self, method: &str, params: &Object) {
        self.script.note_notification(method, params);
        if method == methods::PROGRESS {
            let data = params.get("data").unwrap_or(&Json::NULL).to_string();
            (self.tell)(&format!("progress: {}", log::clean(&data)));
        }
    }
}

impl Services {
    /// `tell` gets what the author should know: progress, and where files were stored.
    pub fn new(script: Arc<Script>, storage: PathBuf, tell: fn(&str)) -> Self {
        Self { script, storage: Storage::new(storage, tell), tell, passed_over: HashSet::new() }
    }

    fn serve_unmocked(&mut self, method: &str, params: &Object) -> Result<Json, RpcError> {
        let Some(result) = self.storage.serve(method, params) else {
            self.script.note_unanswered(method, params);
            return Err(RpcError::new(code::INTERNAL_ERROR, format!("no mock answers {method}")).named("NOT_MOCKED"));
        };
        self.script.note_links(self.storage.links_address());
        if self.script.mentions(method) && self.passed_over.insert(method.to_owned()) {
            (self.tell)(&format!("no mock's `match` fits a {method}, so local storage answered it"));
        }
        result
    }
}

/// What `agent/session.run` gives for a run made of these events.
fn run_result(events: &[Object], params: &Object) -> Json {
    let frames: Vec<_> = (0_u32..).zip(events).map(|(seq, event)| event.clone().with("seq", seq)).collect();
    let last = frames.iter().rfind(|frame| frame.decode::<String>("event").as_deref() == Some("final"));
    let result = Object::default()
        .with("run_id", params.get("run_id").cloned().unwrap_or("run-1".into()))
        .with("stream_id", "stream-1")
        .with("final", last.cloned().map_or(Json::NULL, Json::from))
        .with("frame_count", json!(frames.len()));
    result.with("frames", Json::list(frames.into_iter().map(Json::from))).into()
}

fn streamed_frames(params: &Object, result: &Json) -> impl Iterator<Item = Frame> + use<> {
    let run_id = params.get("run_id").cloned().unwrap_or(Json::NULL);
    (0_u32..).zip(result.to_object().unwrap_or_default().objects("frames")).map(move |(seq, frame)| {
        let seq = frame.get("seq").cloned().unwrap_or(seq.into());
        let params = Object::default().with("run_id", run_id.clone()).with("seq", seq).with("frame", frame);
        Frame::request(methods::SESSION_FRAME, params)
    })
}
