//! `build` on Node projects. tests/node compares the runtime with Node's, and docs/javascript.md is a test too.

mod bad_input;
mod entry;
mod files;
mod layers;
mod packages;
mod released;
mod sdk;

use serde_json::{Value, json};

use crate::build_projects::{build, project_of};
use crate::support::{Host, Project};

/// Needs `readline`. It answers with the value of the expression that it is sent.
const SERVING: &str = r#"
const tools = [{ name: "eval", description: "Tells." }];
readline.createInterface({ input: process.stdin }).on("line", async (line) => {
  const { id, method, params } = JSON.parse(line);
  let result = { version: "1.0.0", description: "A tool.", tools };
  if (method === "invoke") result = { success: true, data: { value: await eval(params.arguments.code) } };
  console.log(JSON.stringify({ jsonrpc: "2.0", id, result }));
});
"#;

/// A CommonJS program that starts with `first`.
fn script(first: &str) -> String {
    format!("{first}\nconst readline = require('readline');{SERVING}")
}

fn es_module(first: &str) -> String {
    format!("{first}\nimport readline from 'node:readline';{SERVING}")
}

#[track_caller]
fn eval(host: &mut Host, code: &str) -> Value {
    let mut response = host.invoke("eval", json!({ "code": code }));
    assert_eq!(response["result"]["success"], true, "{response}");
    response["result"]["data"]["value"].take()
}

/// Builds the project in `dir`, and asks it once.
#[track_caller]
fn built_value(project: &Project, dir: &str, code: &str) -> Value {
    build(project, &[dir]);
    eval(&mut Host::start(project.command().args(["run", dir])), code)
}
