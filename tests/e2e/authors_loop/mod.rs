//! The second day of a tool: `test`, `dev`, recordings, the trace, traps, other compilers and `upgrade`.

mod cases;
mod compilers;
mod dev;
mod mocks;
mod modules;
mod record;
mod refusals;
mod stale;
mod trace;
mod traps;
mod upgrade;

use serde_json::{Value, json};

use crate::support::{Finished, Project, call_steps, shared_folder};

/// A new tool at the top of the project's folder.
fn new_project(language: &str) -> Project {
    let project = Project::new();
    project.run(&["new", ".", "--lang", language]).ok();
    project
}

/// For a command that may run Cargo, which then reuses what it compiled for other tests.
fn run(project: &Project, arguments: &[&str]) -> Finished {
    Finished::of(project.command().args(arguments).env("CARGO_TARGET_DIR", shared_folder("projects")))
}

/// A case in which the puppet runs `steps`, and should give `out`.
fn case(steps: Value, mocks: Value, out: Value) -> Value {
    json!({ "tool": "do", "arguments": { "steps": steps }, "steps": mocks, "data": { "out": out, "tool": "do" } })
}

/// The report of a `test` in which a case failed.
#[track_caller]
fn failures(project: &Project, options: &[&str]) -> String {
    let finished = project.run(&[&["test"], options].concat());
    let report = finished.stdout.clone();
    finished.failed(1);
    report
}

fn get(url: &str) -> Value {
    json!(["call", "sandbox/http", { "method": "GET", "url": url }])
}
