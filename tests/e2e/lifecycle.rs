//! `initialize`, `describe`, `health`, `shutdown`, the end of stdin, and SIGTERM.

use std::fs;

use serde_json::json;
use sha2::{Digest, Sha256};

use crate::support::{
    Finished, Flavour, Project, assert_contains, in_both_flavours, manifest, outputs, puppet, puppet_variant, sealed,
};

in_both_flavours!(
    a_whole_session_follows_the_protocol,
    a_guest_gets_a_handshake_even_when_anna_sends_none,
    at_the_end_of_input_held_calls_are_answered_before_guests_see_it,
);
#[cfg(unix)]
in_both_flavours!(sigterm_answers_everything_and_exits);

fn a_whole_session_follows_the_protocol(flavour: Flavour) {
    let project = Project::with_puppet(flavour, "");
    let mut host = project.host();
    let params = json!({ "protocolVersion": "2.0", "clientInfo": { "name": "matrix-agent" }, "extra": [1] });
    let result = host.request("initialize", params.clone())["result"].take();
    assert_eq!(result["protocolVersion"], "2.0");
    assert_eq!(result["serverInfo"], result["server_info"]);
    assert_eq!(result["capabilities"], result["client_capabilities"]);
    // The manifest is not known yet, so everything is advertised.
    assert_eq!(result["capabilities"].as_object().unwrap().len(), 13);
    assert_eq!(result["capabilities"]["storage"], json!({ "kv": true, "files": true }));

    let described = host.request("describe", json!({}))["result"].take();
    assert_eq!(described["description"], "Does as it is told.");
    assert_eq!(project.run(&["describe"]).json(), described);
    assert_eq!(host.request("shutdown", json!({}))["result"], json!({ "ok": true }));
    assert_eq!(host.steps(json!([["initialize"], ["args"]])), json!([params, ["tool"]]));
    assert_eq!(host.invoke("unlisted", json!({}))["result"]["data"]["tool"], "unlisted");

    let health = host.request("health", json!({}))["result"].take();
    let module = &health["details"]["modules"]["tool"];
    let digest = Sha256::digest(fs::read(project.path("tool.wasm")).unwrap());
    assert_eq!(module["digest"], format!("sha256:{digest:x}"));
    assert_eq!(
        [&health["status"], &module["version"], &module["calls"], &module["last_error"]],
        [&json!("ready"), &json!("1.0.0"), &json!(2), &json!(null)]
    );
    assert_eq!(host.finish(), "");
}

fn a_guest_gets_a_handshake_even_when_anna_sends_none(flavour: Flavour) {
    let project = Project::with_puppet(flavour, "");
    let seen = project.host().steps(json!([["initialize"], ["params"]]));
    assert_eq!(seen[0]["protocolVersion"], "2.0");
    assert!(seen[1]["invoke_id"].is_string());
    assert_eq!(seen[1]["invoke_id"], seen[1]["context"]["invoke_id"]);
}

fn at_the_end_of_input_held_calls_are_answered_before_guests_see_it(flavour: Flavour) {
    let wasm = puppet_variant(flavour, json!({ "end": [["write_file", "/home/saved", "at exit"], ["spin"]] }));
    let project = Project::with_module(&wasm, "");
    let mut host = project.host();
    let first = host.begin_steps(json!([["call", "storage/get", {}], ["call", "storage/get", {}]]), json!({}));
    let second = host.begin_steps(json!([["count"]]), json!({}));
    host.reverse_call();
    host.close_stdin();
    let replies = outputs(&host.response(first));
    assert_eq!([&replies[0]["error"]["code"], &replies[1]["error"]["code"]], [-32603, -32603]);
    assert_eq!(outputs(&host.response(second)), json!([1]));
    host.await_exit();
    assert_eq!(fs::read_to_string(project.home("tool").join("saved")).unwrap(), "at exit");
    assert_eq!(project.scratch_entries(), 0);
}

#[cfg(unix)]
fn sigterm_answers_everything_and_exits(flavour: Flavour) {
    let project = Project::with_puppet(flavour, "");
    let mut host = project.host();
    let running = host.begin_steps(json!([["progress", {}], ["spin"]]), json!({}));
    let queued = host.begin_steps(json!([]), json!({}));
    host.reverse_call();
    host.request("health", json!({}));
    host.terminate();
    for id in [running, queued] {
        assert_contains(&crate::support::failure(&host.response(id), "MODULE_UNAVAILABLE"), "told to stop");
    }
    host.await_exit();
}

#[test]
fn a_sealed_module_is_described_with_nothing_compiled() {
    // Code that cannot compile shows that none is needed.
    let manifest = manifest("3.1.4", &["do"]);
    let project = Project::with_module(&sealed(b"\0asm\x01\0\0\0\x01\x01\xff".into(), &manifest), "");
    assert_eq!(project.run(&["describe"]).json(), manifest);
    let mut host = project.host();
    let result = host.request("initialize", json!({ "protocolVersion": "1.1" }))["result"].take();
    assert_eq!(result["protocolVersion"], "1.1");
    assert_eq!(result["serverInfo"], json!({ "name": "tool", "version": "3.1.4" }));
    assert_eq!(result["capabilities"], json!({ "storage": { "kv": true } }));
    assert_eq!(host.request("describe", json!({}))["result"], manifest);

    project.write("tool.wasm", sealed(puppet(Flavour::Preview1), &manifest));
    Finished::of(project.command().arg("describe").env("EXECUTA_WASM_CACHE_DIR", project.outside("cache"))).ok();
    assert!(!project.outside("cache").exists());
}

#[test]
fn a_lone_modules_unusable_manifest_reaches_anna_and_its_tools_still_run() {
    let project = Project::with_module(&puppet_variant(Flavour::Preview1, json!({ "manifest": { "tools": 5 } })), "");
    let mut host = project.host();
    assert_eq!(host.request("describe", json!({}))["result"]["tools"], 5);
    assert_eq!(host.steps(json!([["count"]])), json!([1]));
    assert_contains(&project.run(&["describe"]).failed(1), "no `tools` list");
}
