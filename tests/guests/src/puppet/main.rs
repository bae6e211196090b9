//! A guest with no SDK that does, and does wrong, whatever a test tells it to.
//!
//! The tool `echo` returns its arguments untouched. Any other tool runs the list
//! `steps`, each `[name, argument…]`, and returns what each step gave.

mod files;
#[cfg(target_env = "p2")]
mod handles;
#[cfg(target_env = "p2")]
mod http;
mod listing;
mod steps;
#[cfg(target_env = "p1")]
mod stream;

use std::collections::VecDeque;
use std::io::{BufRead, Write};

use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};

/// Tests write JSON over the padding to make variants: `manifest` holds members to
/// replace, and `start` and `end` are steps to run before and after serving.
static VARIANT: [u8; 1024] = {
    let mut slot = [b' '; 1024];
    slot.split_at_mut(11).0.copy_from_slice(b"@VARIANT@{}");
    slot
};

#[derive(Deserialize)]
struct Request {
    id: Option<Box<RawValue>>,
    method: Option<String>,
    params: Option<Box<RawValue>>,
}

#[derive(Deserialize)]
struct Invoke {
    tool: String,
    arguments: Box<RawValue>,
}

#[derive(Default)]
struct Puppet {
    manifest: Value,
    initialize: Value,
    /// The id and `params` of the request being served.
    id: String,
    params: String,
    is_answered: bool,
    count: u64,
    reverse_calls: u64,
    /// Requests that arrived while a reply was awaited, as they do in `shared` mode.
    backlog: VecDeque<String>,
    /// The invokes that the step `read` took, and that `answer_read` has yet to answer.
    read_ids: VecDeque<Value>,
}

fn main() {
    let variant: Value = serde_json::from_slice(&std::hint::black_box(&VARIANT)[9..]).unwrap();
    let mut puppet = Puppet { manifest: manifest(&variant["manifest"]), ..Puppet::default() };
    puppet.run(&variant["start"]);
    // The same through `args`, which needs no new compile.
    if let Some(steps) = std::env::args().nth(1).and_then(|text| serde_json::from_str(&text).ok()) {
        puppet.run(&steps);
    }
    while let Some(line) = puppet.backlog.pop_front().or_else(read_line) {
        match serde_json::from_str(&line) {
            Ok(request) => puppet.serve(request),
            Err(error) => print_line(&json!({ "id": null, "error": { "code": -32700, "message": error.to_string() } })),
        }
    }
    puppet.run(&variant["end"]);
}

fn manifest(replaced: &Value) -> Value {
    let tool = |name| json!({ "name": name, "description": "For tests.", "parameters": [] });
    let mut manifest = json!({
        "name": "puppet",
        "version": "1.0.0",
        "description": "Does as it is told.",
        "host_capabilities": ["llm.sample", "aps.kv", "aps.files", "web.search", "llm.agent.auto"],
        "credentials": [{ "name": "API_KEY" }],
        "tools": [tool("echo"), tool("do"), { "name": "hasty", "description": "For tests.", "timeout": 2 }],
    });
    for (key, value) in replaced.as_object().into_iter().flatten() {
        manifest[key] = value.clone();
    }
    manifest
}

impl Puppet {
    fn serve(&mut self, request: Request) {
        self.id = request.id.map_or("null".into(), |id| id.to_string());
        self.params = request.params.map_or("null".into(), |params| params.to_string());
        self.is_answered = false;
        match request.method.as_deref() {
            Some("describe") => self.answer("result", &self.manifest.clone()),
            Some("invoke") => self.invoke(),
            method => {
                if method == Some("initialize") {
                    self.initialize = serde_json::from_str(&self.params).unwrap();
                }
                // Like many real tools, it answers even a late reply with an error.
                self.answer("error", &json!({ "code": -32601, "message": "Method not found" }));
            }
        }
    }

    fn invoke(&mut self) {
        let Invoke { tool, arguments } = serde_json::from_str(&self.params).unwrap();
        if tool == "echo" {
            return self.answer("result", &format!(r#"{{"success":true,"data":{arguments}}}"#));
        }
        let arguments: Value = serde_json::from_str(arguments.get()).unwrap();
        let outputs = self.run(&arguments["steps"]);
        self.answer("result", &json!({ "success": true, "data": { "tool": tool, "out": outputs } }));
    }

    fn answer(&mut self, member: &str, value: &dyn std::fmt::Display) {
        if !std::mem::replace(&mut self.is_answered, true) {
            print_line(&format!(r#"{{"jsonrpc":"2.0","id":{},"{member}":{value}}}"#, self.id));
        }
    }
}

fn read_line() -> Option<String> {
    std::io::stdin().lock().lines().next()?.ok()
}

fn print_line(line: &dyn std::fmt::Display) {
    print_bytes(format!("{line}\n").as_bytes());
}

fn print_bytes(bytes: &[u8]) {
    let mut stdout = std::io::stdout();
    stdout.write_all(bytes).and_then(|()| stdout.flush()).unwrap();
}
