//! Requests to a plugin, one at a time, and what its silence or its end shows about it.

use std::mem;
use std::time::Duration;

use serde_json::Value;

use super::judge::{Judge, to_value};
use super::rules::{ALIVE, ANSWERS, EOF, FLUSH, FRAMES, IDS, LARGE_ID, PATIENCE, STDOUT};
use crate::agent::{Client, Ending, Silence, Until};
use crate::protocol::Json;
use crate::protocol::finding::Findings;

pub struct Conversation(Client<Judge>);

impl Conversation {
    pub fn new(plugin: Client<Judge>) -> Self {
        Self(plugin)
    }

    pub fn found(&mut self) -> &mut Findings {
        &mut self.0.role.found
    }

    /// How many reverse calls have been refused.
    pub fn refused(&self) -> usize {
        self.0.role.refused
    }

    /// The request that a plugin did not answer, although it was running.
    pub fn ignored(&self) -> Option<&'static str> {
        let Judge { unanswered, found, .. } = &self.0.role;
        unanswered.filter(|_| !found.failed(ALIVE) && !found.failed(FLUSH))
    }

    /// The response; `None` once the plugin has failed to give one.
    pub fn ask(&mut self, id: Value, method: &'static str, params: Option<Value>, wait: Duration) -> Option<Value> {
        self.exchange(method, wait, |plugin| {
            let ticket = plugin.send_as(id.into(), method, params.map(Json::from));
            plugin.wait(ticket, &Until::after(wait))
        })
    }

    /// The first response to `health` that `is_done` accepts, or the last one within `wait`.
    pub fn watch_health(&mut self, wait: Duration, is_done: impl Fn(&Value) -> bool) -> Option<Value> {
        self.exchange("health", PATIENCE, |plugin| {
            plugin.watch_health(PATIENCE, &Until::after(wait), |response| is_done(&to_value(response)))
        })
    }

    /// Closes stdin, and passes the rules that a whole conversation has not broken.
    pub fn finish(mut self) -> Findings {
        if self.0.role.unanswered.is_none() {
            self.await_exit();
        }
        let Judge { mut found, responses, unanswered, stdout, .. } = mem::take(&mut self.0.role);
        stdout.finish(&mut found);
        if unanswered.is_none() {
            found.otherwise_pass(ANSWERS, format!("it answered all {responses} requests in time"));
            found.otherwise_pass(FLUSH, "each response arrived while stdin was open");
            found.otherwise_pass(FRAMES, "each response is one JSON-RPC object on one line");
            found.otherwise_pass(STDOUT, "stdout held nothing but frames");
            found.otherwise_pass(IDS, format!("0, a string and {LARGE_ID} came back unchanged"));
            found.otherwise_pass(ALIVE, "it keeps serving after `describe`");
        }
        found
    }

    fn exchange(
        &mut self,
        method: &'static str,
        wait: Duration,
        ask: impl FnOnce(&mut Client<Judge>) -> Result<Json, Silence>,
    ) -> Option<Value> {
        if self.0.role.unanswered.is_some() {
            return None;
        }
        let response = ask(&mut self.0).map_err(|silence| self.explain(&silence, method, wait)).ok()?;
        Some(to_value(&response))
    }

    fn explain(&mut self, silence: &Silence, method: &'static str, wait: Duration) {
        self.0.role.unanswered = Some(method);
        if let Some(Ending { how, .. }) = self.0.ending() {
            let evidence = format!("it {how} with stdin open, before it answered `{method}`");
            return self.found().add(ALIVE.fail(evidence, "keep reading requests until stdin closes"));
        }
        // An answer that is stuck in a buffer comes out when the plugin exits.
        self.0.close_stdin();
        let came_late =
            matches!(silence, Silence::GaveUp(ticket) if self.0.wait(*ticket, &Until::after(PATIENCE)).is_ok());
        self.found().add(if came_late {
            FLUSH.fail(
                format!("the response to `{method}` came only after {wait:?}, once stdin had closed"),
                "end each frame with a newline and flush it; leave slow work to `invoke`",
            )
        } else {
            ANSWERS.fail(
                format!("`{method}` got no response within {wait:?}"),
                "answer every request, if only with error -32601",
            )
        });
    }

    fn await_exit(&mut self) {
        self.0.close_stdin();
        // A judge notes a bad line, and never fails on one.
        drop(self.0.listen(&Until::after(PATIENCE)));
        let fix = "leave the read loop at the end of stdin, and exit with status 0";
        let verdict = match self.0.ending() {
            Some(Ending { is_clean: true, .. }) => EOF.pass("it exits with status 0 when stdin closes"),
            Some(Ending { how, .. }) => EOF.fail(format!("when stdin closed, it {how}"), fix),
            None => EOF.fail(format!("it was still running {PATIENCE:?} after stdin closed"), fix),
        };
        self.found().add(verdict);
    }
}
