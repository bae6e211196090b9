//! How a plugin behaves on the wire, seen with nothing in between that would cover for it.

mod conversation;
mod invocations;
mod judge;
mod rules;
mod stdout;

use std::time::Duration;

use serde_json::{Value, json};

use self::conversation::Conversation;
pub use self::invocations::{Calling, Invocation, Invocations};
pub use self::judge::Judge;
use self::rules::{ANSWERS, LARGE_ID, PATIENCE, UNKNOWN_METHOD};
pub use self::rules::{INVOKE, RULES};
use crate::agent::Client;
use crate::protocol::finding::{Findings, quote};
use crate::protocol::{code, default_initialize_params};

/// An installed host may first have to compile a large module on a busy machine.
const READY_WITHIN: Duration = Duration::from_secs(300);

/// What else to ask of a plugin.
pub struct Plan<'a> {
    pub awaits_health: bool,
    pub calling: Option<Calling<'a>>,
}

/// A verdict for each rule, and the result of `describe`.
pub fn probe(plugin: Client<Judge>, plan: Plan<'_>) -> (Findings, Option<Value>) {
    let mut talk = Conversation::new(plugin);
    // An error is a fine answer to this one: it selects protocol 1.1.
    talk.ask(json!(0), "initialize", default_initialize_params().decode(), PATIENCE);
    let manifest = describe(&mut talk);
    unknown_method(&mut talk);
    if plan.awaits_health {
        health(&mut talk);
    }
    if let (Some(calling), Some(manifest)) = (plan.calling, &manifest) {
        calling.run(&mut talk, manifest);
    }
    let mut found = talk.finish();
    found.block_rest(&RULES, "an earlier failure ended the run");
    found.0.sort_by_key(|finding| RULES.iter().position(|rule| *rule == finding.rule));
    (found, manifest)
}

fn describe(talk: &mut Conversation) -> Option<Value> {
    let response = talk.ask(json!("check-describe"), "describe", None, PATIENCE)?;
    let manifest = response.get("result").cloned();
    if manifest.is_none() {
        let evidence = format!("`describe` was answered with {}", quote(response.get("error").unwrap_or(&response)));
        talk.found().add(ANSWERS.fail(evidence, "answer it with the manifest as `result`"));
    }
    manifest
}

fn unknown_method(talk: &mut Conversation) {
    const METHOD: &str = "check/no-such-method";
    let Some(response) = talk.ask(json!(LARGE_ID), METHOD, Some(json!({})), PATIENCE) else {
        if talk.ignored() == Some(METHOD) {
            talk.found().add(UNKNOWN_METHOD.fail("an unknown method got no answer", "answer it with error -32601"));
        }
        return;
    };
    talk.found().add(if response["error"]["code"] == code::METHOD_NOT_FOUND {
        UNKNOWN_METHOD.pass("an unknown method gets -32601")
    } else {
        UNKNOWN_METHOD.fail(format!("an unknown method got {}", quote(&response)), "answer it with error -32601")
    });
}

/// Only `health` shows that a host's modules start, since it answers `describe` from their seals.
fn health(talk: &mut Conversation) {
    let is_settled = |response: &Value| response["result"]["status"] != "initializing";
    if let Some(response) = talk.watch_health(READY_WITHIN, is_settled)
        && matches!(response["result"]["status"].as_str(), Some("initializing" | "error"))
    {
        let evidence = format!("`health` says {}", response["result"]);
        talk.found().add(ANSWERS.fail(evidence, "run `executa-wasm check` on the project"));
    }
}
