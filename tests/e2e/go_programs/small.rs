//! A small program with no SDK, for tests that vary what is around it.

use serde_json::Value;

use crate::support::Project;

pub const MODULE: &str = "module example.com/shop\n\ngo 1.21\n";

/// The source of an Executa whose tool `tell` gives `expression`. It may use the packages `os` and `time`.
pub fn tool(expression: &str) -> String {
    include_str!("../../projects/go-small/main.go").replace("any(nil)", expression)
}

pub fn project(files: &[(&str, &str)]) -> Project {
    let project = Project::new();
    project.write("go.mod", MODULE);
    files.iter().for_each(|(file, text)| drop(project.write(file, text)));
    project
}

pub fn told(project: &Project) -> Value {
    project.run(&["call", ".", "tell"]).json()["data"]["told"].take()
}
