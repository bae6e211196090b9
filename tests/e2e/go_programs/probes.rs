//! tests/projects/go-probes, built with each Go that is tested, against the same program run natively.

use std::path::{Path, PathBuf};
use std::{env, fs};

use serde_json::{Value, json};

use crate::support::{Finished, Host, Project, assert_contains, repository};

const ZONE: &str = "America/New_York";
/// What the error of each request that the sandbox cannot make must say.
const REFUSALS: [(&str, &str); 8] = [
    ("upgrade", "the sandbox does not support an upgrade to websocket"),
    ("unix", "dial unix /tmp/probe.sock"),
    ("elsewhere", "the sandbox has no sockets"),
    ("proxy", "the sandbox does not support a proxy of the program's own"),
    ("certificate", "the sandbox does not support a client certificate"),
    ("pin", "the sandbox does not support a check of the server's certificate"),
    ("late", ": i/o timeout"),
    ("raw", "the sandbox has no sockets"),
];

#[test]
fn the_newest_go_answers_as_it_does_natively() {
    probe("go");
}

#[test]
fn the_previous_go_answers_as_it_does_natively() {
    probe("go1.25");
}

fn probe(go: &str) {
    let project = Project::new();
    build(&project, go);
    let certificate = project.outside("trusted.pem");
    let start = |command: &mut std::process::Command| Host::start(command.env("SSL_CERT_FILE", &certificate));
    let mut server = Host::start(project.program(native(&project, "server")).arg(&certificate));
    let servers: Value = serde_json::from_str(&server.next_line()).unwrap();
    let listed = json!(["plain", "secure", "untrusted", "closed", "mute"].map(|name| &servers[name]));
    project.edit("executa-wasm.toml", "timezone = \"local\"", &format!("timezone = {ZONE:?}\nhttp = {listed}"));

    let mut reference = start(project.program(native(&project, "")).env("TZ", ZONE));
    let mut host = start(project.command().arg("run"));
    let saw = |host: &mut Host, tool: &str| {
        let mut response = host.invoke(tool, servers.clone());
        assert_eq!(response["result"]["success"], true, "{tool}: {response}");
        response["result"]["data"]["saw"].take()
    };
    let tools = reference.request("describe", json!({}))["result"]["tools"].take();
    let alike = tools.as_array().unwrap().iter().filter(|tool| tool["description"] == "Alike.");
    let mut differences = String::new();
    for tool in alike.map(|tool| tool["name"].as_str().unwrap()) {
        differences += &difference(tool, &saw(&mut reference, tool), &saw(&mut host, tool));
    }
    assert!(differences.is_empty(), "{differences}");
    assert_eq!(saw(&mut host, "zones")[0], "2025-07-01 08:00:00 -0400 EDT");
    assert_eq!(saw(&mut host, "http_secure")["proto"], "HTTP/2.0");

    let refusals = saw(&mut host, "refusals");
    REFUSALS.iter().for_each(|(name, text)| assert_contains(refusals[name].as_str().unwrap(), text));
    for part in ["under [modules.project]: http = [".to_owned(), format!("{}]", servers["unlisted"])] {
        assert_contains(refusals["unlisted"].as_str().unwrap(), &part);
    }

    // A call gets in while another computes.
    let spin = host.begin("invoke", json!({ "tool": "spin", "arguments": {} }));
    host.await_log("spinning");
    saw(&mut host, "release");
    assert_eq!(host.response(spin)["result"]["data"]["saw"], "released");
    host.finish();

    project.edit("executa-wasm.toml", "timezone", "memory = '100MiB'\ntimezone");
    for (tool, live) in [("heap_of_pointers", 60), ("heap_of_blocks", 52)] {
        assert_eq!(saw(&mut project.host(), tool), live);
    }
    assert_eq!(saw(&mut project.host(), "memory_limit")["mebibytes"], 82);
    project.edit("executa-wasm.toml", "timezone", "env = { GOMEMLIMIT = '50MiB' }\ntimezone");
    assert_eq!(saw(&mut project.host(), "memory_limit"), json!({ "variable": "50MiB", "mebibytes": 50 }));
}

fn sources() -> PathBuf {
    repository().join("tests/projects/go-probes")
}

fn build(project: &Project, go: &str) {
    for file in fs::read_dir(sources()).unwrap().flatten().filter(|file| file.path().is_file()) {
        fs::copy(file.path(), project.folder().join(file.file_name())).unwrap();
    }
    let root = Finished::of(project.program(go).args(["env", "GOROOT"])).ok();
    let built = Finished::of(project.command().arg("build").env("PATH", Path::new(root.trim()).join("bin")));
    assert!(built.code == Some(0) && !built.stderr.contains("cannot adapt"), "{}", built.stderr);
    assert_contains(&project.read("executa-wasm.toml"), "mode = \"shared\"");
}

fn native(project: &Project, package: &str) -> PathBuf {
    let program = project.outside(&format!("native-{package}{}", env::consts::EXE_SUFFIX));
    let mut go = project.program("go");
    Finished::of(go.current_dir(sources().join(package)).args(["build", "-buildvcs=false", "-o"]).arg(&program)).ok();
    program
}

/// A line for each value that differs.
fn difference(path: &str, native: &Value, sandboxed: &Value) -> String {
    match (native, sandboxed) {
        _ if native == sandboxed => String::new(),
        (Value::Array(ours), Value::Array(theirs)) if ours.len() == theirs.len() => {
            (0..ours.len()).map(|at| difference(&format!("{path}[{at}]"), &ours[at], &theirs[at])).collect()
        }
        (Value::Object(ours), Value::Object(theirs)) if ours.keys().eq(theirs.keys()) => {
            ours.keys().map(|key| difference(&format!("{path}.{key}"), &ours[key], &theirs[key])).collect()
        }
        _ => format!("{path}\n  natively:  {native}\n  sandboxed: {sandboxed}\n"),
    }
}
