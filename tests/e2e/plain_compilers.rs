//! Tools on the Rust and Go SDKs work without `executa-wasm build`.

use std::fs;
use std::process::Command;

use serde_json::json;

use crate::support::{Finished, Project, assert_contains, go_guest, repository, shared_folder};

#[test]
fn rust() {
    let target = shared_folder("projects");
    let mut cargo = Command::new(env!("CARGO"));
    cargo.current_dir(repository().join("tests/conformance/rust")).env("CARGO_TARGET_DIR", &target);
    cargo.args("build --locked --config native.toml --example plain --target wasm32-wasip1".split(' '));
    Finished::of(&mut cargo).ok();
    answers(&fs::read(target.join("wasm32-wasip1/debug/examples/plain.wasm")).unwrap(), &["mumble"]);
}

#[test]
fn go() {
    answers(&fs::read(go_guest("guest-sdk/go/testdata/plain")).unwrap(), &["mumble", "spin"]);
}

fn answers(wasm: &[u8], tools: &[&str]) {
    let project = Project::with_module(wasm, "");
    let mut host = project.host();
    assert_eq!(host.request("describe", json!({}))["result"]["display_name"], "plain");
    for tool in tools {
        assert_eq!(host.invoke(tool, json!({}))["result"]["data"], json!({ "value": true }), "{tool}");
    }
    assert_contains(&host.finish(), "no newline");
}
