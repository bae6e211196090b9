//! `build` on Python projects. docs/python.md takes a new one through `new`, `build` and `call`.

use std::process::Command;

use serde_json::json;

use crate::support::{Finished, Host, Project, assert_contains, failure, repository};

#[test]
fn a_script_with_no_sdk_runs_as_it_does_natively() {
    let project = Project::new();
    let source = repository().join("tests/projects/python-script");
    Finished::of(Command::new("cp").arg("-R").arg(source).arg(project.path("diary"))).ok();
    project.write("diary/release.key", "not to be published");
    let built = project.run(&["build", "diary"]);
    assert_contains(&built.stderr, "the native code of `yaml`");
    built.ok();

    let mut host = Host::start(project.command().args(["run", "diary"]));
    let survey = json!({
        "next_month": "2024-02-29",
        "in_oslo": "2024-01-31T00:00:00+01:00",
        "yaml": { "a": [1, 2] },
        "version": "2025.2",
        "codec": "e9",
        "late_import": "1/2",
        "plugin": "found by name",
        "data": "hello from data\n",
        "package_data": "hello from a package\n",
        "beside_main": ["data", "diary", "main.py", "requirements.txt"],
        "state": "/home/.diary",
        "scratch": "/tmp",
        "cwd": "/app",
    });
    assert_eq!(host.invoke("survey", json!({}))["result"]["data"], survey);
    assert!(host.invoke("large", json!({}))["result"]["data"]["text"] == "é".repeat(500_000));

    failure(&host.invoke("quit", json!({})), "GUEST_EXITED");
    host.await_log("bye");
    failure(&host.invoke("nonesuch", json!({})), "GUEST_EXITED");
    host.await_log("TOOLS[request[");
    host.await_log("KeyError: 'nonesuch'");
}

#[test]
fn a_missing_toolchain_is_named_with_its_install_command() {
    let project = Project::new();
    project.run(&["new", "hello", "--lang", "python"]).ok();
    let complaint = Finished::of(project.command().args(["build", "hello"]).env("PATH", "")).failed(1);
    let tested = Finished::of(Command::new("componentize-py").arg("--version")).ok();
    let install = format!("pip install {}", tested.trim().replace(' ', "=="));
    assert_contains(&complaint, &install);
    assert_contains(include_str!("../../docs/python.md"), &install);
    assert_contains(include_str!("../../README.md"), &install);
}

#[test]
fn a_requirement_that_cannot_be_installed_stops_the_build() {
    let project = Project::new();
    project.run(&["new", "hello", "--lang", "python"]).ok();
    project.write("hello/requirements.txt", "./no-such-folder\n");
    assert_contains(&project.run(&["build", "hello"]).failed(1), "no-such-folder");
    assert!(!project.path("hello/hello.wasm").exists());
}
