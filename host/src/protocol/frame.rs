//! One JSON-RPC message.

use bytes::Bytes;
use serde::de::IgnoredAny;

use super::json::{on_one_line, write_members};
use super::{Json, MAX_DEPTH, MAX_LINE_BYTES, MAX_MEMBERS, Object, RpcError, Wire, code};

/// A message, with every member that the host has no business with kept in `body`.
#[derive(Clone, Debug)]
pub struct Frame {
    /// `None` only for a notification.
    pub id: Option<Json>,
    /// `None` for a response.
    pub method: Option<String>,
    pub body: Object,
}

/// A line that is no frame, with what could be learned of it.
#[derive(Debug)]
pub struct Malformed {
    pub fault: Fault,
    pub id: Option<Json>,
    pub has_method: bool,
}

#[derive(Debug, thiserror::Error)]
pub enum Fault {
    #[error("the line is not valid JSON in UTF-8 ({0})")]
    NotJson(serde_json::Error),
    #[error("the line is not one JSON-RPC object; batches are not supported")]
    NotAnObject,
    #[error("the frame needs a `method` that is a string, or else an `id` with a `result` or an `error`")]
    NoMethod,
    #[error("the frame is nested more than {MAX_DEPTH} levels deep; flatten it or send it as a string")]
    TooDeep,
    #[error("the frame has more than {MAX_MEMBERS} members; put data under `arguments` or `result`")]
    TooWide,
    #[error("the line is longer than {} MiB; pass large data as a file", MAX_LINE_BYTES >> 20)]
    TooLong,
}

impl Frame {
    pub fn parse(line: &Bytes) -> Result<Self, Malformed> {
        let (mut body, outcome) = Object::parse_partly(line, &["params", "context"]);
        if let Err(error) = outcome {
            let is_json = error.is_data() && serde_json::from_slice::<IgnoredAny>(line).is_ok();
            let fault = match line.trim_ascii_start() {
                _ if !is_json => Fault::NotJson(error),
                [b'{', ..] => Fault::TooWide,
                _ => Fault::NotAnObject,
            };
            return Err(Malformed::new(fault, &body));
        }
        if nests_too_deep(line) {
            return Err(Malformed::new(Fault::TooDeep, &body));
        }
        if memchr::memchr2(b'\r', b'\n', line).is_some() {
            return Self::parse(&on_one_line(line));
        }
        let method = body.decode("method");
        if method.is_none() && (body.get("method").is_some() || body.get("id").is_none()) {
            return Err(Malformed::new(Fault::NoMethod, &body));
        }
        body.remove("jsonrpc");
        body.remove("method");
        Ok(Self { id: body.remove("id"), method, body })
    }

    pub fn request(method: &str, params: impl Into<Json>) -> Self {
        Self { id: None, method: Some(method.into()), body: Object::default().with("params", params) }
    }

    pub fn result(id: Json, result: impl Into<Json>) -> Self {
        Self::response(id, Object::default().with("result", result))
    }

    pub fn error(id: Json, error: impl Into<RpcError>) -> Self {
        Self::response(id, Object::default().with("error", error.into().to_json()))
    }

    pub fn response(id: Json, body: Object) -> Self {
        Self { id: Some(id), method: None, body }
    }

    /// The frame as one line, newline included.
    pub fn encode(&self) -> Wire {
        self.encode_as(self.id.as_ref())
    }

    /// The line that the frame would be under another id.
    pub fn encode_as(&self, id: Option<&Json>) -> Wire {
        let mut wire = Wire::default();
        wire.push(br#"{"jsonrpc":"2.0""#);
        if let Some(id) = id {
            wire.push(br#","id":"#);
            id.write(&mut wire);
        }
        if let Some(method) = &self.method {
            wire.push(br#","method":"#);
            wire.push_string(method);
        }
        write_members(&self.body, &mut wire, true);
        wire.push(b"}\n");
        wire
    }

    /// Leaves a response with exactly one of `result` and `error`, or says why not.
    pub fn tidy_response(&mut self) -> Result<(), &'static str> {
        // Some libraries spell out the unused member, which Anna takes for a failure.
        if self.body.get("error").is_some_and(Json::is_null) {
            self.body.remove("error");
        }
        let Some(error) = self.body.get("error") else {
            return self.body.get("result").map(drop).ok_or("it has neither `result` nor `error`");
        };
        if !RpcError::is_well_formed(error) {
            return Err("its `error` is not an object with an integer `code` and a string `message`");
        }
        match self.body.remove("result") {
            Some(result) if !result.is_null() => Err("it has both `result` and `error`"),
            _ => Ok(()),
        }
    }
}

impl Malformed {
    fn new(fault: Fault, members: &Object) -> Self {
        let id = members.get("id").map(Json::to_bytes);
        // The id goes into an answer, so it must be fit for a frame itself.
        let fit = id.is_some_and(|id| {
            str::from_utf8(&id).is_ok() && !nests_too_deep(&id) && memchr::memchr2(b'\r', b'\n', &id).is_none()
        });
        Self { fault, id: members.get("id").filter(|_| fit).cloned(), has_method: members.get("method").is_some() }
    }

    /// Reads what it can from the start of a line that was too long.
    pub fn too_long(head: &Bytes) -> Self {
        Self::new(Fault::TooLong, &Object::parse_partly(head, &[]).0)
    }
}

impl From<&Fault> for RpcError {
    fn from(fault: &Fault) -> Self {
        match fault {
            Fault::NotJson(_) => Self::new(code::PARSE_ERROR, fault),
            Fault::TooLong => Self::new(code::INVALID_REQUEST, fault).named("frame_too_large"),
            _ => Self::new(code::INVALID_REQUEST, fault),
        }
    }
}

fn nests_too_deep(json: &[u8]) -> bool {
    if json.len() <= MAX_DEPTH || memchr::memchr2_iter(b'[', b'{', json).nth(MAX_DEPTH).is_none() {
        return false;
    }
    let (mut depth, mut in_string) = (0_usize, false);
    let mut bytes = json.iter();
    while let Some(byte) = bytes.next() {
        match (byte, in_string) {
            (b'"', _) => in_string = !in_string,
            (b'\\', true) => drop(bytes.next()),
            (b'[' | b'{', false) if depth == MAX_DEPTH => return true,
            (b'[' | b'{', false) => depth += 1,
            (b']' | b'}', false) => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    false
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(text: &str) -> Result<Frame, Malformed> {
        Frame::parse(&Bytes::copy_from_slice(text.as_bytes()))
    }

    #[test]
    fn a_carriage_return_cannot_start_a_second_frame() {
        let frame = parse("{\"id\":1,\"result\":[\r{\"method\":\"x\"}\r]}").unwrap();
        assert_eq!(frame.encode().into_bytes(), "{\"jsonrpc\":\"2.0\",\"id\":1,\"result\":[ {\"method\":\"x\"} ]}\n");
    }

    #[test]
    fn an_id_that_is_not_utf8_is_not_kept_for_the_answer() {
        let malformed = Frame::parse(&Bytes::from_static(b"{\"id\":\"\xff\",\"method\":\"x\"}")).unwrap_err();
        assert!(matches!(malformed, Malformed { fault: Fault::NotJson(_), id: None, has_method: true }));
    }

    #[test]
    fn too_many_members_are_named_as_the_fault() {
        let members: String = (0..MAX_MEMBERS).map(|number| format!(r#","{number}":0"#)).collect();
        let malformed = parse(&format!(r#"{{"id":1{members}}}"#)).unwrap_err();
        assert!(matches!(malformed, Malformed { fault: Fault::TooWide, id: Some(_), .. }));
    }

    #[test]
    fn brackets_in_strings_are_not_nesting() {
        let text = format!(r#"{{"id":1,"result":"\"{}"}}"#, "[".repeat(2 * MAX_DEPTH));
        assert!(parse(&text).is_ok());
    }

    #[test]
    fn the_depth_limit_counts_the_envelope() {
        let nested = |n| format!(r#"{{"id":1,"result":{}{}}}"#, "[".repeat(n), "]".repeat(n));
        assert!(parse(&nested(MAX_DEPTH - 1)).is_ok());
        assert!(matches!(parse(&nested(MAX_DEPTH)).unwrap_err().fault, Fault::TooDeep));
    }
}
