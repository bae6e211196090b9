//! Replacing a module's file while the host serves.

use std::collections::BTreeMap;
use std::fs;

use serde_json::{Value, json};

use crate::support::{
    Flavour, Host, Project, assert_contains, go_guest, manifest, outputs, puppet, puppet_variant, puppet_version,
    sealed,
};

const CALLERS: usize = 30;
const SWAPS_PER_MODE: u64 = 200;

/// Sealing changes the file but not its code, so these cost no compile.
fn numbered(version: &str) -> Vec<u8> {
    sealed(puppet(Flavour::Preview1), &manifest(version, &["do"]))
}

fn await_version(host: &mut Host, version: &str) {
    host.module_where("tool", |module| module["version"] == version && module["status"] == "ready");
}

#[cfg(unix)]
#[test]
fn a_rename_a_write_in_place_and_a_changed_link_each_swap() {
    let project = Project::with_module(&numbered("1.0.0"), "");
    let mut host = project.host();
    await_version(&mut host, "1.0.0");
    project.replace("tool.wasm", numbered("2.0.0"));
    await_version(&mut host, "2.0.0");
    project.write("tool.wasm", numbered("3.0.0"));
    await_version(&mut host, "3.0.0");

    let link = |target: &str, name: &str| {
        std::os::unix::fs::symlink(target, project.path("new-link")).unwrap();
        fs::rename(project.path("new-link"), project.path(name)).unwrap();
    };
    project.write("v4/tool.wasm", numbered("4.0.0"));
    project.write("v5/tool.wasm", numbered("5.0.0"));
    link("v4", "current");
    link("current/tool.wasm", "tool.wasm");
    await_version(&mut host, "4.0.0");
    link("v5", "current");
    await_version(&mut host, "5.0.0");
    project.write("v5/tool.wasm", numbered("0.6.0"));
    await_version(&mut host, "0.6.0");
    fs::remove_dir_all(project.path("v5")).unwrap();
    host.await_log("cannot be read");
    project.write("v5/tool.wasm", numbered("7.0.0"));
    await_version(&mut host, "7.0.0");

    for patch in 0..50 {
        project.write("v5/tool.wasm", numbered(&format!("8.0.{patch}")));
    }
    await_version(&mut host, "8.0.49");
    project.configure("mode = 'pool'");
    host.await_log("executa-wasm.toml has changed; restart the host");
}

#[test]
fn a_running_call_ends_on_its_version_and_only_pool_and_fresh_overlap_versions() {
    for mode in ["serial", "shared", "pool", "fresh"] {
        let project = Project::with_puppet(Flavour::Preview1, &format!("mode = '{mode}'"));
        let mut host = project.host();
        let held = host.begin_steps(
            json!([["call", "storage/get", {}], ["write_file", "/home/by", "old"], ["version"]]),
            json!({}),
        );
        let call = host.reverse_call();
        project.replace("tool.wasm", puppet_version(Flavour::Preview2, "2.0.0"));
        await_version(&mut host, "2.0.0");
        if matches!(mode, "pool" | "fresh") {
            assert_eq!(host.steps(json!([["version"]])), json!(["2.0.0"]));
        }
        host.reply(&call, json!({}));
        assert_eq!(outputs(&host.response(held))[2], "1.0.0");
        assert_eq!(host.steps(json!([["version"], ["read_file", "/home/by"]])), json!(["2.0.0", "old"]));
        host.module_where("tool", |module| module["instances"] == u64::from(mode != "fresh"));
    }
}

#[test]
fn a_long_job_in_shared_mode_neither_blocks_new_calls_nor_lets_them_put_off_the_swap() {
    let wasm = fs::read(go_guest("examples/plain-go")).unwrap();
    let version = |number| sealed(wasm.clone(), &manifest(number, &["translate"]));
    let project = Project::with_module(&version("1.0.0"), "mode = 'shared'\ncapabilities = ['llm.sample']");
    let mut host = project.host();
    let begin = |host: &mut Host| {
        host.begin("invoke", json!({ "tool": "translate", "arguments": { "text": "a", "languages": ["b"] } }))
    };
    let finish = |host: &mut Host, (id, call): (u64, Value)| {
        host.reply(&call, json!({}));
        assert_eq!(host.response(id)["result"]["success"], true);
    };
    let job = (begin(&mut host), host.reverse_call());
    project.replace("tool.wasm", version("2.0.0"));
    await_version(&mut host, "2.0.0");
    let meanwhile = (begin(&mut host), host.reverse_call());
    finish(&mut host, job);
    let waiting = begin(&mut host);
    let module = host.module_where("tool", |_| true);
    assert_eq!([&module["queued"], &module["old_instances"], &module["starts"]], [1, 1, 1]);
    finish(&mut host, meanwhile);
    let call = host.reverse_call();
    finish(&mut host, (waiting, call));
    let module = host.module_where("tool", |_| true);
    assert_eq!([&module["old_instances"], &module["starts"]], [0, 2]);
}

#[test]
fn a_version_that_fails_any_step_changes_nothing() {
    let project = Project::new();
    project.write("tool.wasm", puppet(Flavour::Preview1));
    fs::create_dir(project.path("data")).unwrap();
    project.write("other.wasm", sealed(puppet(Flavour::Preview1), &manifest("1.0.0", &["taken"])));
    project.write(
        "executa-wasm.toml",
        crate::several_modules::config(&[
            ("tool", "mounts = [{ host = 'data', guest = '/data', write = true }]"),
            ("other", ""),
        ]),
    );
    let mut host = project.host();
    host.request("describe", json!({}));
    let starting = |steps: Value| Some(puppet_variant(Flavour::Preview1, json!({ "start": steps })));
    let described = |tools: &[&str], change: &dyn Fn(&mut Value)| {
        let mut manifest = manifest("2.0.0", &[&["echo", "hasty"], tools].concat());
        change(&mut manifest);
        Some(sealed(puppet(Flavour::Preview1), &manifest))
    };
    let parameter = |kind| json!([{ "name": "x", "type": kind, "description": "New." }]);
    let cases = [
        (Some(puppet(Flavour::Preview1)[..50_000].to_vec()), "cut short"),
        (Some(Vec::new()), "it is empty"),
        (None, "cannot be read"),
        (Some(b"<html>".into()), "not WebAssembly"),
        (
            starting(json!([
                ["write_file", "/home/trial", ""],
                ["write_file", "/data/trial", ""],
                ["panic", "at start"]
            ])),
            "at start",
        ),
        (starting(json!([["sleep", 3_600_000]])), "did not answer `initialize`"),
        (Some(puppet_variant(Flavour::Preview1, json!({ "manifest": { "tools": 5 } }))), "no `tools` list"),
        (
            described(&["do"], &|manifest| manifest["tools"][0]["parameters"] = parameter("int")),
            "its manifest is invalid",
        ),
        (described(&[], &|_| ()), "drops the tool `do`"),
        (
            described(&["do"], &|manifest| manifest["tools"][0]["parameters"] = parameter("string")),
            "adds the required parameter `x`",
        ),
        (described(&["do", "taken"], &|_| ()), "modules \"other\" and \"tool\" both have a tool `taken`"),
    ];
    for (count, (bytes, reason)) in (1..).zip(cases) {
        match bytes {
            Some(bytes) => project.replace("tool.wasm", bytes),
            None => fs::remove_file(project.path("tool.wasm")).unwrap(),
        }
        host.module_where("tool", |tool| tool["last_error"].as_str().is_some_and(|error| error.contains(reason)));
        assert_eq!(host.request("health", json!({}))["result"]["status"], "ready");
        assert_eq!(host.steps(json!([["count"], ["list", "/home"], ["list", "/data"]])), json!([count, [], []]));
    }
    project.replace("tool.wasm", described(&["do", "added"], &|_| ()).unwrap());
    await_version(&mut host, "2.0.0");
    assert_eq!(outputs(&host.invoke("added", json!({ "steps": [["count"]] }))), json!([1]));
    assert_eq!(host.module_where("tool", |_| true)["last_error"], json!(null));
}

/// Its trial fails while `data/key` is missing.
pub fn needing_a_key(version: &str) -> Vec<u8> {
    let settings = json!({ "manifest": { "version": version }, "start": [["require", "/data/key"]] });
    puppet_variant(Flavour::Preview1, settings)
}

#[test]
fn a_version_whose_trial_failed_by_chance_is_tried_again() {
    let project = Project::with_puppet(Flavour::Preview1, "mounts = [{ host = 'data', guest = '/data' }]");
    project.write("data/other", "");
    let mut host = project.host();
    host.steps(json!([]));
    project.replace("tool.wasm", needing_a_key("2.0.0"));
    assert_contains(&host.await_log("the new one is refused"), "/data/key is missing");
    project.write("data/key", "");
    host.await_log("is now version 2.0.0");
    assert_eq!(host.module_where("tool", |_| true)["last_error"], json!(null));
}

#[cfg(unix)]
#[test]
fn a_host_that_is_frozen_during_a_trial_loses_no_version() {
    use rustix::process::{Pid, Signal, kill_process};

    let project = Project::with_puppet(Flavour::Preview1, "");
    let mut host = project.host();
    host.steps(json!([]));
    let start = json!([["eprint", "on trial\n"], ["sleep", 500], ["sleep", 500]]);
    project.replace("tool.wasm", puppet_variant(Flavour::Preview1, json!({ "start": start })));
    host.await_log("on trial");
    let process = Pid::from_raw(host.id() as i32).unwrap();
    kill_process(process, Signal::STOP).unwrap();
    // The freeze itself, which must outlast the handshake's limit.
    std::thread::sleep(std::time::Duration::from_secs(11));
    kill_process(process, Signal::CONT).unwrap();
    host.module_where("tool", |module| module["swaps"] == 1);
    let log = host.finish();
    assert!(!log.contains("refused"), "{log}");
}

#[test]
fn until_anna_has_asked_a_version_may_drop_a_tool() {
    let project = Project::with_puppet(Flavour::Preview1, "");
    let mut host = project.host();
    host.steps(json!([]));
    project.replace("tool.wasm", numbered("2.0.0"));
    await_version(&mut host, "2.0.0");
    assert_eq!(host.request("describe", json!({}))["result"], manifest("2.0.0", &["do"]));
}

#[test]
fn serial_loses_no_call_to_swaps_under_load() {
    swap_under_load("serial");
}

#[test]
fn shared_loses_no_call_to_swaps_under_load() {
    swap_under_load("shared");
}

#[test]
fn pool_loses_no_call_to_swaps_under_load() {
    swap_under_load("pool");
}

#[test]
fn fresh_loses_no_call_to_swaps_under_load() {
    swap_under_load("fresh");
}

fn swap_under_load(mode: &str) {
    // With one instance at a time, each holds a file that a second one would fail to create.
    let is_exclusive = matches!(mode, "serial" | "shared");
    let versions = ["1.0.0", "2.0.0"].map(|version| {
        let (start, end) = (json!([["create_or_panic", "/home/lock"]]), json!([["remove", "/home/lock"]]));
        let locking = json!({ "manifest": { "version": version }, "start": start, "end": end });
        if is_exclusive {
            puppet_variant(Flavour::Preview1, locking)
        } else {
            puppet_version(Flavour::Preview1, version)
        }
    });
    let project = Project::with_module(&versions[0], &format!("mode = '{mode}'"));
    let mut host = project.host();
    let (mut awaited, mut tokens, mut swaps) = (BTreeMap::new(), 0_u64, 0);
    #[cfg(target_os = "linux")]
    let mut warm = None;
    while swaps < SWAPS_PER_MODE || !awaited.is_empty() {
        while swaps < SWAPS_PER_MODE && awaited.len() < CALLERS {
            tokens += 1;
            let (name, mark) = (tokens.to_string(), json!(["append", format!("/home/{}", tokens % 64), "", 0]));
            let steps = json!([["version"], ["call", "storage/get", { "key": name, "context": { "invoke_id": name } }], mark, ["version"]]);
            awaited.insert(host.begin_steps(steps, json!({ "invoke_id": name })), name);
        }
        let frame = host.next_frame();
        if frame.get("method").is_some() {
            assert_eq!(frame["params"]["key"], frame["params"]["context"]["invoke_id"]);
            host.reply(&frame, frame["params"]["key"].clone());
            continue;
        }
        let (name, out) = (awaited.remove(&frame["id"].as_u64().unwrap()).unwrap(), outputs(&frame));
        assert!(out[1]["result"] == name && out[0] == out[3], "{frame}");
        // The next swap begins as soon as the last one answers.
        if swaps < SWAPS_PER_MODE
            && out[0] == ["1.0.0", "2.0.0"][swaps as usize % 2]
            && host.module_where("tool", |_| true)["swaps"] == swaps
        {
            swaps += 1;
            project.replace("tool.wasm", &versions[swaps as usize % 2]);
            #[cfg(target_os = "linux")]
            if swaps == SWAPS_PER_MODE / 4 {
                warm = Some(host.usage());
            }
        }
    }
    let module = host
        .module_where("tool", |module| module["swaps"] == SWAPS_PER_MODE && module["instances"].as_u64() <= Some(8));
    assert_eq!(
        (&module["calls"], &module["failures"], &module["last_error"]),
        (&json!(tokens), &json!(0), &json!(null))
    );
    #[cfg(target_os = "linux")]
    {
        let (warm, end) = (warm.unwrap(), host.usage());
        assert!(
            end.memory <= warm.memory + 16
                && end.descriptors <= warm.descriptors + 40
                && end.mappings <= warm.mappings + 200,
            "{warm:?} {end:?}"
        );
    }
    assert!(fs::read_dir(project.home("tool")).unwrap().count() >= 64);
    host.finish();
}
