//! Requests to a plugin, one at a time, and what each exchange shows about it.

use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::stdout::Stdout;
use super::{ALIVE, ANSWERS, EOF, Ending, Event, FLUSH, FRAMES, IDS, PATIENCE, Plugin, STDOUT};
use crate::protocol::finding::{Findings, quote, quote_field};
use crate::protocol::{FILE_TRANSPORT, RpcError, code};

pub struct Conversation<'a> {
    pub found: Findings,
    pub plugin: &'a mut dyn Plugin,
    /// How many reverse calls have been refused.
    pub refused: usize,
    stdout: Stdout,
    /// The request at which the plugin stopped answering.
    unanswered: Option<&'static str>,
    ending: Option<Ending>,
    responses: usize,
}

impl<'a> Conversation<'a> {
    pub fn new(plugin: &'a mut dyn Plugin) -> Self {
        let (found, stdout) = Default::default();
        Self { found, plugin, refused: 0, stdout, unanswered: None, ending: None, responses: 0 }
    }

    /// The request that a plugin did not answer, although it was running.
    pub fn ignored(&self) -> Option<&'static str> {
        self.unanswered.filter(|_| !self.found.failed(ALIVE) && !self.found.failed(FLUSH))
    }

    /// The response; `None` once the plugin has failed to give one.
    pub fn ask(&mut self, id: Value, method: &'static str, params: Option<Value>, wait: Duration) -> Option<Value> {
        if self.unanswered.is_some() {
            return None;
        }
        let mut request = json!({"jsonrpc": "2.0", "id": id, "method": method});
        if let Some(params) = params {
            request["params"] = params;
        }
        self.plugin.send(&request);
        let Some(response) = self.response(wait) else {
            self.explain_silence(method, wait);
            return None;
        };
        self.responses += 1;
        if response.get("id") != Some(&id) {
            let evidence =
                format!("`{method}` had the id {id}, and its response has {}", quote_field(response.get("id")));
            self.found.fail_once(IDS.fail(evidence, "return each id unchanged, type included"));
        }
        if let Some(fault) = envelope_fault(&response) {
            let fix = r#"send {"jsonrpc":"2.0","id":…} with either `result` or `error`"#;
            self.found.fail_once(FRAMES.fail(format!("the response to `{method}` {fault}"), fix));
        }
        Some(response)
    }

    /// Closes stdin, and passes the rules that a whole conversation has not broken.
    pub fn finish(mut self) -> Findings {
        if self.unanswered.is_none() {
            self.plugin.close_stdin();
            if let Some(extra) = self.response(PATIENCE) {
                self.found
                    .fail_once(IDS.fail(format!("no request asked for {}", quote(&extra)), "answer each request once"));
                let deadline = Instant::now() + PATIENCE;
                while self.frame(deadline).is_some() {}
            }
            let fix = "leave the read loop at the end of stdin, and exit with status 0";
            self.found.add(match &self.ending {
                Some(Ending { is_clean: true, .. }) => EOF.pass("it exits with status 0 when stdin closes"),
                Some(Ending { how, .. }) => EOF.fail(format!("when stdin closed, it {how}"), fix),
                None => EOF.fail(format!("it was still running {PATIENCE:?} after stdin closed"), fix),
            });
        }
        self.stdout.finish(&mut self.found);
        if self.unanswered.is_none() {
            let count = self.responses;
            self.found.otherwise_pass(ANSWERS, format!("it answered all {count} requests in time"));
            self.found.otherwise_pass(FLUSH, "each response arrived while stdin was open");
            self.found.otherwise_pass(FRAMES, "each response is one JSON-RPC object on one line");
            self.found.otherwise_pass(STDOUT, "stdout held nothing but frames");
            self.found.otherwise_pass(IDS, format!("0, a string and {} came back unchanged", super::LARGE_ID));
            self.found.otherwise_pass(ALIVE, "it keeps serving after `describe`");
        }
        self.found
    }

    fn explain_silence(&mut self, method: &'static str, wait: Duration) {
        self.unanswered = Some(method);
        if let Some(Ending { how, .. }) = &self.ending {
            let evidence = format!("it {how} with stdin open, before it answered `{method}`");
            return self.found.add(ALIVE.fail(evidence, "keep reading requests until stdin closes"));
        }
        // An answer that is stuck in a buffer comes out when the plugin exits.
        self.plugin.close_stdin();
        let late = self.response(PATIENCE);
        self.found.add(match late {
            Some(_) => FLUSH.fail(
                format!("the response to `{method}` came only after {wait:?}, once stdin had closed"),
                "end each frame with a newline and flush it; leave slow work to `invoke`",
            ),
            None => ANSWERS.fail(
                format!("`{method}` got no response within {wait:?}"),
                "answer every request, if only with error -32601",
            ),
        });
    }

    fn response(&mut self, wait: Duration) -> Option<Value> {
        let deadline = Instant::now() + wait;
        loop {
            let frame = self.frame(deadline)?;
            match (frame.get("method"), frame.get("id")) {
                (None, _) => return Some(frame),
                (Some(_), None) => {}
                (Some(_), Some(id)) => {
                    self.refused += 1;
                    let error = json!({"code": code::METHOD_NOT_FOUND, "message": "`check` serves no reverse calls"});
                    self.plugin.send(&json!({"jsonrpc": "2.0", "id": id, "error": error}));
                }
            }
        }
    }

    fn frame(&mut self, deadline: Instant) -> Option<Value> {
        while self.ending.is_none() && Instant::now() < deadline {
            match self.plugin.next(deadline)? {
                Event::Ended(ending) => self.ending = Some(ending),
                Event::Line(line) => {
                    if let Some(frame) = self.stdout.read(line, &mut self.found) {
                        return Some(frame);
                    }
                }
            }
        }
        None
    }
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
