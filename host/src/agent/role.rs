//! What a command makes of the lines that a plugin writes.

use crate::protocol::{Fault, Frame, Json, Line, Object, RpcError, code};

pub enum Message {
    /// `body` is an object with the response's `result` or `error`.
    Response {
        id: Option<Json>,
        body: Json,
    },
    ReverseCall(ReverseCall),
    Notification {
        method: String,
        params: Object,
    },
}

pub struct ReverseCall {
    pub id: Json,
    pub method: String,
    pub params: Object,
}

/// By default each line must be a frame, reverse calls are refused, and all else passes unremarked.
pub trait Role {
    /// `None` for a line that completes no message.
    fn read(&mut self, line: Line) -> Result<Option<Message>, Fault> {
        let Line::Complete(text) = line else { return Err(Fault::TooLong) };
        let Frame { id, method, body } = Frame::parse(&text).map_err(|malformed| malformed.fault)?;
        let params = body.get("params").and_then(Json::to_object).unwrap_or_default();
        Ok(Some(match (method, id) {
            (None, id) => Message::Response { id, body: body.into() },
            (Some(method), Some(id)) => Message::ReverseCall(ReverseCall { id, method, params }),
            (Some(method), None) => Message::Notification { method, params },
        }))
    }

    /// The frames that answer a reverse call: any notifications, and then its response.
    fn serve(&mut self, call: ReverseCall) -> Vec<Frame> {
        vec![Frame::error(call.id, RpcError::new(code::METHOD_NOT_FOUND, "this command serves no reverse calls"))]
    }

    fn on_notification(&mut self, _method: &str, _params: &Object) {}

    /// Sees each answer as it arrives, with the id and the method of its request.
    fn on_answer(&mut self, _id: &Json, _method: &str, _body: &Json) {}

    /// Sees a response that no request asked for.
    fn on_stray(&mut self, _body: &Json) {}
}

/// The role of a command that runs no tool.
pub struct NoServices;

impl Role for NoServices {}
