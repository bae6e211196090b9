//! What Anna gives a tool: a handshake, tokens, and answers to its reverse calls.

use std::collections::HashSet;
use std::io;
use std::path::PathBuf;

use serde_json::json;

use super::id::random_id;
use super::mocks::{Answer, Mocks, mock_line};
use super::role::{ReverseCall, Role};
use super::storage::Storage;
use crate::log;
use crate::protocol::{Frame, Json, Object, RpcError, code, default_initialize_params, methods};

/// How much of an unanswered call's parameters is shown.
const SHOWN_PARAMS_BYTES: usize = 400;
/// Tools look for these before they make a reverse call, though none needs to send one back.
const TOKENS: [&str; 6] =
    ["sampling_token", "storage_token", "image_token", "upload_token", "media_token", "credentials_token"];

/// Anna's own, except that a large result comes inline and not as a file.
pub fn handshake() -> Json {
    let mut params = default_initialize_params();
    params.open().and_then(|params| params.open("capabilities")?.remove("fileTransport"));
    params
}

pub fn invoke_params(tool: &str, arguments: Object, credentials: Object) -> io::Result<Json> {
    let mut context = Object::default().with("invoke_id", random_id()?.as_str()).with("credentials", credentials);
    TOKENS.iter().for_each(|&token| context.set(token, "local"));
    Ok(Object::default().with("tool", tool).with("arguments", arguments).with("context", context).into())
}

/// Serves reverse calls from mocks, and from storage in a local folder.
pub struct Services {
    mocks: Mocks,
    storage: Storage,
    tell: fn(&str),
    /// The methods that the author has been told no mock answered.
    unmocked: HashSet<String>,
}

impl Role for Services {
    /// Mocks come before storage, so that one can stand in for a failure of it.
    fn serve(&mut self, ReverseCall { id, method, params }: ReverseCall) -> Vec<Frame> {
        let result = match self.mocks.answer(&method, &params) {
            Some(Answer::Error(error)) => {
                return vec![Frame::response(id, Object::default().with("error", error.clone()))];
            }
            Some(Answer::Result(result)) => Ok(result.clone()),
            Some(Answer::Events(events)) => Ok(run_result(events, &params)),
            None => self.serve_unmocked(&method, &params),
        };
        match result {
            Ok(result) if method == methods::SESSION_RUN && params.decode("stream") == Some(true) => {
                streamed_frames(&params, &result).chain([Frame::result(id, result)]).collect()
            }
            Ok(result) => vec![Frame::result(id, result)],
            Err(error) => vec![Frame::error(id, error)],
        }
    }

    fn on_notification(&mut self, method: &str, params: &Object) {
        if method == methods::PROGRESS {
            let data = params.get("data").unwrap_or(&Json::NULL).to_string();
            (self.tell)(&format!("progress: {}", log::clean(&data)));
        }
    }
}

impl Services {
    /// `tell` gets what the author should know: progress, stored files and missing mocks.
    pub fn new(mocks: Mocks, storage: PathBuf, tell: fn(&str)) -> Self {
        Self { mocks, storage: Storage::new(storage, tell), tell, unmocked: HashSet::new() }
    }

    fn serve_unmocked(&mut self, method: &str, params: &Object) -> Result<Json, RpcError> {
        let Some(result) = self.storage.serve(method, params) else {
            return Err(self.suggest_mock(method, params));
        };
        if self.mocks.mention(method) && self.unmocked.insert(method.to_owned()) {
            (self.tell)(&format!("no mock's `match` fits a {method}, so local storage answered it"));
        }
        result
    }

    fn suggest_mock(&mut self, method: &str, params: &Object) -> RpcError {
        if self.unmocked.insert(method.to_owned()) {
            let mut params = params.clone();
            params.remove("context");
            let params = log::clean(&Json::from(params).to_string());
            let (shown, rest) = params.split_at(params.floor_char_boundary(SHOWN_PARAMS_BYTES));
            let cause = if self.mocks.mention(method) { "no mock's `match` fits" } else { "no mock answers" };
            (self.tell)(&format!("{cause} {} {shown}{}", log::clean(method), if rest.is_empty() { "" } else { "…" }));
            if let Some(line) = mock_line(method) {
                (self.tell)(&format!(
                    "Add this line to a file, and pass the file with --mock:\n\n{}\n",
                    log::clean(&line)
                ));
            }
        }
        RpcError::new(code::INTERNAL_ERROR, format!("no mock answers {method}")).named("NOT_MOCKED")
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
