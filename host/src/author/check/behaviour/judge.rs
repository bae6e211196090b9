//! The part that `check` plays towards a plugin: it serves nothing, and notes each fault in what it hears.

use serde_json::Value;

use super::rules::{FRAMES, IDS};
use super::stdout::Stdout;
use crate::agent::{Message, ReverseCall, Role};
use crate::protocol::finding::{Findings, quote, quote_field};
use crate::protocol::{FILE_TRANSPORT, Fault, Frame, Json, Line, Object, RpcError, code};

#[derive(Default)]
pub struct Judge {
    pub(super) found: Findings,
    /// How many reverse calls have been refused.
    pub(super) refused: usize,
    pub(super) responses: usize,
    /// The request at which the plugin stopped answering. No response is judged after that.
    pub(super) unanswered: Option<&'static str>,
    pub(super) stdout: Stdout,
}

impl Role for Judge {
    fn read(&mut self, line: Line) -> Result<Option<Message>, Fault> {
        let Some(frame) = self.stdout.read(line, &mut self.found) else { return Ok(None) };
        let id = frame.get("id").cloned().map(Json::from);
        Ok(match (frame.get("method"), id) {
            (None, id) => Some(Message::Response { id, body: frame.into() }),
            (Some(method), Some(id)) => {
                let method = method.as_str().unwrap_or_default().to_owned();
                Some(Message::ReverseCall(ReverseCall { id, method, params: Object::default() }))
            }
            (Some(_), None) => None,
        })
    }

    fn serve(&mut self, call: ReverseCall) -> Vec<Frame> {
        self.refused += 1;
        vec![Frame::error(call.id, RpcError::new(code::METHOD_NOT_FOUND, "`check` serves no reverse calls"))]
    }

    fn on_answer(&mut self, id: &Json, method: &str, body: &Json) {
        if self.unanswered.is_some() {
            return;
        }
        self.responses += 1;
        let (id, response) = (to_value(id), to_value(body));
        if response.get("id") != Some(&id) {
            let evidence =
                format!("`{method}` had the id {id}, and its response has {}", quote_field(response.get("id")));
            self.found.fail_once(IDS.fail(evidence, "return each id unchanged, type included"));
        }
        if let Some(fault) = envelope_fault(&response) {
            let fix = r#"send {"jsonrpc":"2.0","id":…} with either `result` or `error`"#;
            self.found.fail_once(FRAMES.fail(format!("the response to `{method}` {fault}"), fix));
        }
    }

    fn on_stray(&mut self, body: &Json) {
        let evidence = format!("no request asked for {}", quote(&to_value(body)));
        self.found.fail_once(IDS.fail(evidence, "answer each request once"));
    }
}

/// Gives back the value that `read` made the JSON from.
pub(super) fn to_value(json: &Json) -> Value {
    json.decode().unwrap_or_default()
}

fn envelope_fault(response: &Value) -> Option<&'static str> {
    let is_error = |error: &Value| RpcError::is_well_formed(&error.clone().into());
    match (response.get("result"), response.get("error")) {
        _ if response["jsonrpc"] != "2.0" => Some("lacks \"jsonrpc\":\"2.0\""),
        (Some(_), Some(_)) => Some("has both `result` and `error`, and even a null `error` counts"),
        (None, None) if response.get(FILE_TRANSPORT).is_none() => Some("has neither `result` nor `error`"),
        (None, Some(error)) if !is_error(error) => Some("has an `error` without an integer `code` and a `message`"),
        _ => None,
    }
}
