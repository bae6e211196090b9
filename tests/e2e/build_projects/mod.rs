//! `build` on projects that `new` did not make: their language, entry, files and config.

mod config;
mod entry;
mod files;

use serde_json::Value;

use crate::support::Project;

const MANIFEST: &str =
    r#"{"version": "1.0.0", "description": "A tool.", "tools": [{"name": "tell", "description": "Tells."}]}"#;

/// A module whose `main` answers every invoke with the Python expression `answer`.
fn library(answer: &str) -> String {
    format!(
        r#"import json, os, sys
from pathlib import Path
MANIFEST = {MANIFEST}
def main():
    for request in map(json.loads, sys.stdin):
        result = {{"success": True, "data": {answer}}} if request["method"] == "invoke" else MANIFEST
        print(json.dumps({{"jsonrpc": "2.0", "id": request["id"], "result": result}}), flush=True)
"#
    )
}

fn script(answer: &str) -> String {
    library(answer) + "if __name__ == '__main__':\n    main()\n"
}

pub fn project_of(files: &[(&str, &str)]) -> Project {
    let project = Project::new();
    files.iter().for_each(|(path, text)| _ = project.write(path, text));
    project
}

/// What a build that succeeds prints.
#[track_caller]
pub fn build(project: &Project, arguments: &[&str]) -> String {
    let built = project.run(&[&["build"], arguments].concat());
    assert_eq!(built.code, Some(0), "{}", built.stderr);
    built.stderr
}

#[track_caller]
fn told(project: &Project, dir: &str) -> Value {
    project.run(&["call", dir, "tell"]).json()["data"].take()
}

/// The paths within `/app`.
#[track_caller]
fn files_of(project: &Project, module: &str) -> Vec<String> {
    let report = project.run(&["inspect", module]).ok();
    report.lines().filter_map(|line| Some(line.split_once(" /app/")?.1.rsplit_once(" (")?.0.to_owned())).collect()
}
