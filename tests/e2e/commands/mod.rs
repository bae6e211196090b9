//! The commands that an author uses: `new`, `build`, `call`, `inspect` and the help.

mod build;
mod c_template;
mod call;
mod help;
mod inspect;
mod new;
mod storage;

use serde_json::{Value, json};

use crate::support::{Finished, Project, call_steps};

/// A project with a new C tool in `hello/`, C being the quickest to build.
fn c_project() -> Project {
    let project = Project::new();
    project.run(&["new", "hello", "--lang", "c"]).ok();
    project
}

fn greeting(name: &str) -> Value {
    json!({ "success": true, "data": { "message": format!("Hello, {name}!") } })
}

/// What the puppet's steps gave.
#[track_caller]
fn outputs(finished: Finished) -> Value {
    finished.json()["data"]["out"].take()
}
