//! What `new` writes, and the examples. tests/conformance covers the SDK itself.

use std::fs;

use serde_json::json;

use super::build;
use crate::support::{Finished, Host, Project, assert_contains, build_in_place, repository};

#[test]
fn a_new_typescript_project_builds_and_its_types_catch_a_mistake() {
    let project = Project::new();
    project.run(&["new", ".", "--lang", "ts"]).ok();
    build(&project, &[]);
    assert_eq!(project.run(&["call", ".", "greet", "name=Ada"]).json()["data"]["message"], "Hello, Ada!");

    let check = || Finished::of(project.program("npm").args(["run", "check"]));
    check().ok();
    project.edit("main.ts", "${name}", "${name.toFixed()}");
    assert_contains(&check().stdout, "'toFixed' does not exist on type 'string'");
}

#[test]
fn the_plain_example_answers_as_it_does_under_node() {
    let (folder, project) = (repository().join("examples/plain-node"), Project::new());
    project.write("scrapbook.wasm", build_in_place(&folder, "scrapbook.wasm"));
    project.write("executa-wasm.toml", fs::read(folder.join("executa-wasm.toml")).unwrap());
    let mut host = project.host();
    let mut node = project.program("node");
    let mut native = Host::start(node.arg(folder.join("scrapbook.js")).env("HOME", project.outside("home")));

    assert_eq!(host.request("describe", json!({})), native.request("describe", json!({})));
    let mut both = |tool, arguments: serde_json::Value| {
        let mut response = host.invoke(tool, arguments.clone());
        assert_eq!(response, native.invoke(tool, arguments));
        response["result"].take()
    };
    let kept = both("keep", json!({ "text": "Tromsø 🦀" }));
    assert_eq!(both("recall", kept["data"].clone())["data"]["text"], "Tromsø 🦀");
    assert_eq!(both("recall", json!({ "id": "00" }))["error"], "nothing is kept as 00");
}
