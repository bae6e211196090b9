//! Anna's side of a session: sends a request, and serves reverse calls until it is answered.

use std::collections::HashSet;

use anyhow::Result;
use serde_json::json;

use super::mocks::{Answer, Mocks};
use super::samples;
use super::storage::Storage;
use crate::agent::Client;
use crate::log;
use crate::protocol::{Frame, Json, Object, RpcError, code, methods};

/// How much of an unanswered call's parameters is shown.
const SHOWN_PARAMS_BYTES: usize = 400;

pub(super) struct Anna {
    pub(super) client: Client,
    mocks: Mocks,
    storage: Storage,
    /// The methods that the author has been told no mock answered.
    unmocked: HashSet<String>,
}

impl Anna {
    pub(super) fn new(client: Client, mocks: Mocks, storage: Storage) -> Self {
        Self { client, mocks, storage, unmocked: HashSet::new() }
    }

    pub(super) fn request(&mut self, method: &str, params: Json) -> Result<Frame> {
        self.client.send(&Frame { id: Some(method.into()), ..Frame::request(method, params) })?;
        loop {
            let frame = self.client.receive()?;
            let params = frame.body.get("params").and_then(Json::to_object).unwrap_or_default();
            match (frame.method.as_deref(), frame.id.clone()) {
                (None, _) => return Ok(frame),
                (Some(method), Some(id)) => {
                    let response = self.serve(id, method, params)?;
                    self.client.send(&response)?;
                }
                (Some(methods::PROGRESS), None) => {
                    note!("progress: {}", log::clean(&params.get("data").unwrap_or(&Json::NULL).to_string()));
                }
                (Some(_), None) => {}
            }
        }
    }

    /// Mocks come before storage, so that one can stand in for a failure of it.
    fn serve(&mut self, id: Json, method: &str, params: Object) -> Result<Frame> {
        let result = match self.mocks.answer(method, &params) {
            Some(Answer::Error(error)) => {
                return Ok(Frame::response(id, Object::default().with("error", error.clone())));
            }
            Some(Answer::Result(result)) => Ok(result.clone()),
            Some(Answer::Events(events)) => Ok(run_result(events, &params)),
            None => self.serve_unmocked(method, &params),
        };
        if let (methods::SESSION_RUN, Ok(result), Some(true)) = (method, &result, params.decode("stream")) {
            self.stream_frames(&params, result)?;
        }
        Ok(match result {
            Ok(result) => Frame::result(id, result),
            Err(error) => Frame::error(id, error),
        })
    }

    fn serve_unmocked(&mut self, method: &str, params: &Object) -> Result<Json, RpcError> {
        let Some(result) = self.storage.serve(method, params) else {
            return Err(self.suggest_mock(method, params));
        };
        if self.mocks.mention(method) && self.unmocked.insert(method.to_owned()) {
            note!("no mock's `match` fits a {method}, so local storage answered it");
        }
        result
    }

    fn stream_frames(&mut self, params: &Object, result: &Json) -> Result<()> {
        let run_id = params.get("run_id").cloned().unwrap_or(Json::NULL);
        for (seq, frame) in (0_u32..).zip(result.to_object().unwrap_or_default().objects("frames")) {
            let seq = frame.get("seq").cloned().unwrap_or(seq.into());
            let params = Object::default().with("run_id", run_id.clone()).with("seq", seq).with("frame", frame);
            self.client.send(&Frame::request(methods::SESSION_FRAME, params))?;
        }
        Ok(())
    }

    fn suggest_mock(&mut self, method: &str, params: &Object) -> RpcError {
        if self.unmocked.insert(method.to_owned()) {
            let mut params = params.clone();
            params.remove("context");
            let params = log::clean(&Json::from(params).to_string());
            let (shown, rest) = params.split_at(params.floor_char_boundary(SHOWN_PARAMS_BYTES));
            let cause = if self.mocks.mention(method) { "no mock's `match` fits" } else { "no mock answers" };
            note!("{cause} {} {shown}{}", log::clean(method), if rest.is_empty() { "" } else { "…" });
            if let Some(line) = samples::mock_line(method) {
                note!("Add this line to a file, and pass the file with --mock:\n\n{}\n", log::clean(&line));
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
