//! How a plugin behaves on the wire, seen with nothing in between that would cover for it.

mod conversation;
mod invocations;
mod process;
mod sandboxed;
mod stdout;

use std::thread;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use self::conversation::Conversation;
pub use self::invocations::{Invocation, Invocations};
pub use self::process::Process;
pub use self::sandboxed::Sandboxed;
use crate::protocol::finding::{Findings, Rule, quote};
use crate::protocol::{Line, code, default_initialize_params};

const ANSWERS: Rule = Rule("behaviour.answers");
const FLUSH: Rule = Rule("behaviour.flush");
const FRAMES: Rule = Rule("behaviour.frames");
const STDOUT: Rule = Rule("behaviour.stdout");
const IDS: Rule = Rule("behaviour.ids");
const ALIVE: Rule = Rule("behaviour.alive");
const UNKNOWN_METHOD: Rule = Rule("behaviour.unknown-method");
const EOF: Rule = Rule("behaviour.eof");
pub const INVOKE: Rule = Rule("behaviour.invoke");
pub const RULES: [Rule; 9] = [ANSWERS, FLUSH, FRAMES, STDOUT, IDS, ALIVE, UNKNOWN_METHOD, EOF, INVOKE];

/// What the Agent allows for `initialize`, for `describe`, and for exiting.
const PATIENCE: Duration = Duration::from_secs(5);
/// An installed host may first have to compile a large module on a busy machine.
const READY_WITHIN: Duration = Duration::from_secs(300);
const HEALTH_INTERVAL: Duration = Duration::from_millis(100);
/// The largest id that every JSON reader keeps exact.
const LARGE_ID: u64 = (1 << 53) - 1;

/// Something that speaks the protocol on stdio: a guest in the sandbox, or a process.
pub trait Plugin {
    fn send(&mut self, frame: &Value);
    fn close_stdin(&mut self);
    /// `None` when nothing happened before the deadline.
    fn next(&mut self, deadline: Instant) -> Option<Event>;
    /// Called before a real tool runs.
    fn allow_invokes(&mut self) {}
}

pub enum Event {
    Line(Line),
    Ended(Ending),
}

pub struct Ending {
    pub is_clean: bool,
    /// Completes "it …", such as "exited with status 3".
    pub how: String,
}

/// What else to ask of a plugin.
#[derive(Default)]
pub struct Plan<'a> {
    pub awaits_health: bool,
    pub invocations: Option<&'a mut Invocations>,
    pub tool_prefix: &'a str,
}

/// A verdict for each rule, and the result of `describe`.
pub fn probe(plugin: &mut dyn Plugin, plan: Plan<'_>) -> (Findings, Option<Value>) {
    let mut talk = Conversation::new(plugin);
    // An error is a fine answer to this one: it selects protocol 1.1.
    talk.ask(json!(0), "initialize", default_initialize_params().decode(), PATIENCE);
    let manifest = describe(&mut talk);
    unknown_method(&mut talk);
    if plan.awaits_health {
        health(&mut talk);
    }
    if let (Some(invocations), Some(manifest)) = (plan.invocations, &manifest) {
        invocations.run(&mut talk, manifest, plan.tool_prefix);
    }
    let mut found = talk.finish();
    found.block_rest(&RULES, "an earlier failure ended the run");
    found.0.sort_by_key(|finding| RULES.iter().position(|rule| *rule == finding.rule));
    (found, manifest)
}

fn describe(talk: &mut Conversation<'_>) -> Option<Value> {
    let response = talk.ask(json!("check-describe"), "describe", None, PATIENCE)?;
    let manifest = response.get("result").cloned();
    if manifest.is_none() {
        let evidence = format!("`describe` was answered with {}", quote(response.get("error").unwrap_or(&response)));
        talk.found.add(ANSWERS.fail(evidence, "answer it with the manifest as `result`"));
    }
    manifest
}

fn unknown_method(talk: &mut Conversation<'_>) {
    const METHOD: &str = "check/no-such-method";
    let Some(response) = talk.ask(json!(LARGE_ID), METHOD, Some(json!({})), PATIENCE) else {
        if talk.ignored() == Some(METHOD) {
            talk.found.add(UNKNOWN_METHOD.fail("an unknown method got no answer", "answer it with error -32601"));
        }
        return;
    };
    talk.found.add(if response["error"]["code"] == code::METHOD_NOT_FOUND {
        UNKNOWN_METHOD.pass("an unknown method gets -32601")
    } else {
        UNKNOWN_METHOD.fail(format!("an unknown method got {}", quote(&response)), "answer it with error -32601")
    });
}

/// Only `health` shows that a host's modules start, since it answers `describe` from their seals.
fn health(talk: &mut Conversation<'_>) {
    let deadline = Instant::now() + READY_WITHIN;
    while let Some(response) = talk.ask(json!("check-health"), "health", None, PATIENCE) {
        match response["result"]["status"].as_str() {
            Some("initializing") if Instant::now() < deadline => thread::sleep(HEALTH_INTERVAL),
            Some("initializing" | "error") => {
                let evidence = format!("`health` says {}", response["result"]);
                return talk.found.add(ANSWERS.fail(evidence, "run `executa-wasm check` on the project"));
            }
            _ => return,
        }
    }
}

impl Ending {
    fn new(is_clean: bool, how: String, stderr: &str) -> Self {
        let how = match stderr.trim() {
            "" => how,
            stderr => format!("{how} (stderr: {stderr})"),
        };
        Self { is_clean, how }
    }
}
