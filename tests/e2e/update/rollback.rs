//! An update that goes wrong. Every version here is the puppet, so a test decides which of them breaks down.

use std::fs;
use std::path::PathBuf;
use std::time::UNIX_EPOCH;

use serde_json::{Value, json};

use super::{Offer, Scene};
use crate::support::{
    Flavour, Host, Server, assert_contains, failure, in_millis, manifest, puppet, puppet_variant, sealed,
};
use crate::trust::{keygen, signed};

impl Scene {
    fn update(&self, host: &mut Host, version: &str) -> Value {
        self.offer(Offer::File(self.release(version, &["do", "echo"])));
        serves(host, version)
    }

    fn state(&self, file: &str) -> PathBuf {
        let executa = fs::read_dir(self.project.state().join("local")).unwrap().next().unwrap().unwrap();
        executa.path().join("modules/tool").join(file)
    }
}

fn serves(host: &mut Host, version: &str) -> Value {
    host.module_where("tool", |module| module["version"] == version && module["status"] == "ready")
}

fn trap(host: &mut Host, times: usize) {
    (0..times).for_each(|_| _ = failure(&host.try_steps(json!([["panic", "a fault"]])), "GUEST_TRAP"));
}

/// A rollback is written down before the call that brought it about is answered.
#[track_caller]
fn assert_stays(scene: &Scene, version: &str) {
    assert_eq!(scene.version_at_start(), version);
}

#[test]
fn an_update_that_keeps_trapping_exiting_or_timing_out_is_undone_and_never_taken_again() {
    let faults = [
        (json!(["panic", "a fault"]), "GUEST_TRAP"),
        (json!(["exit", 3]), "GUEST_EXITED"),
        (json!(["sleep", 60_000]), "GUEST_TIMEOUT"),
    ];
    for (step, code) in faults {
        let scene = Scene::new();
        scene.project.edit("executa-wasm.toml", "update =", "mode = 'fresh'\nupdate =");
        let mut host = scene.debug_host();
        host.steps(json!([["write_file", "/home/a", "kept"]]));
        let bad = scene.update(&mut host, "3.0.0");
        assert_eq!((&bad["on_probation"], &bad["rolled_back"]), (&json!(true), &Value::Null));
        // Anna has now heard of a tool that the version before lacks.
        host.request("describe", json!({}));
        // A call that runs out of time before it has an instance is not a breakdown.
        while scene.version_at_start() == "3.0.0" {
            let id = host.begin_steps(json!([step]), if code == "GUEST_TIMEOUT" { in_millis(400) } else { json!({}) });
            failure(&host.response(id), code);
        }
        assert_contains(
            &host.await_log("was rolled back from 3.0.0 to 2.0.0"),
            "3 of its last 3 calls of `do` broke down",
        );
        assert_eq!(host.steps(json!([["read_file", "/home/a"]])), json!(["kept"]));

        for mut host in [host, scene.debug_host()] {
            let module = serves(&mut host, "2.0.0");
            assert_eq!((&module["rolled_back"]["digest"], &module["on_probation"]), (&bad["digest"], &json!(false)));
            assert_contains(
                host.request("health", json!({}))["result"]["message"].as_str().unwrap(),
                "rolled back from 3.0.0",
            );
        }
        let mut host = scene.debug_host();
        host.await_log("offers 3.0.0, which was rolled back");
        assert_eq!(scene.update(&mut host, "3.0.1")["rolled_back"], Value::Null);
    }
}

#[test]
fn a_tools_own_failures_and_a_wait_for_anna_or_a_server_never_count() {
    let (scene, silent) = (Scene::new(), Server::start(|_, stream| stream.read(&mut [0]).map(drop)));
    let grants = format!("capabilities = ['aps.kv']\nhttp = ['{}']\nupdate =", silent.origin());
    scene.project.edit("executa-wasm.toml", "update =", &grants);
    let mut host = scene.project.host();
    scene.update(&mut host, "3.0.0");
    let answers = [r#""result":{"success":false,"error":"no"}"#, r#""error":{"code":-32603,"message":"no"}"#];
    for answer in answers.repeat(6) {
        host.try_steps(json!([["print", format!("{{\"jsonrpc\":\"2.0\",\"id\":$ID,{answer}}}\n")], ["no_answer"]]));
    }
    let request = json!({ "method": "GET", "url": silent.origin() });
    for step in [json!(["call", "storage/get", {}]), json!(["stream_http", request])].iter().cycle().take(12) {
        let id = host.begin_steps(json!([step]), in_millis(400));
        failure(&host.response(id), "GUEST_TIMEOUT");
    }
    assert_stays(&scene, "3.0.0");
}

#[test]
fn a_tool_that_broke_down_before_the_update_does_not_undo_it() {
    let scene = Scene::new();
    trap(&mut scene.project.host(), 3);
    let mut host = scene.project.host();
    scene.update(&mut host, "3.0.0");
    trap(&mut host, 12);
    assert_stays(&scene, "3.0.0");
}

#[test]
fn an_update_that_cannot_start_in_the_real_home_is_undone() {
    let scene = Scene::new();
    let mut host = scene.project.host();
    host.steps(json!([["write_file", "/home/lock", ""]]));
    let wasm = puppet_variant(Flavour::Preview1, json!({ "start": [["create_or_panic", "/home/lock"]] }));
    scene.offer(Offer::File(signed(&scene.project, sealed(wasm, &manifest("3.0.0", &["do"])), "key", "tool")));
    host.await_log("is now version 3.0.0");
    while host.try_steps(json!([])).get("error").is_some() {}
    assert_contains(&host.await_log("was rolled back from 3.0.0 to 2.0.0"), "starts broke down");
}

#[test]
fn breakdowns_add_up_across_kills_and_lead_back_no_further_than_a_version_that_worked() {
    let scene = Scene::new();
    let mut host = scene.project.host();
    scene.update(&mut host, "3.0.0");
    host.steps(json!([]));
    scene.update(&mut host, "4.0.0");
    drop(host);
    for _ in 0..3 {
        assert_stays(&scene, "4.0.0");
        // Dropping a host is `kill -9`.
        trap(&mut scene.project.host(), 1);
    }
    let mut host = scene.project.host();
    serves(&mut host, "3.0.0");
    trap(&mut host, 12);
    assert_stays(&scene, "3.0.0");
}

#[test]
fn a_mend_that_is_no_better_is_undone_too() {
    let scene = Scene::new();
    for version in ["3.0.0", "3.0.1"] {
        scene.update(&mut scene.project.host(), version);
        trap(&mut scene.project.host(), 3);
        assert_stays(&scene, "2.0.0");
    }
}

#[test]
fn an_update_stays_if_there_is_nothing_to_return_to() {
    let scene = Scene::new();
    let mut host = scene.project.host();
    scene.update(&mut host, "3.0.0");
    scene.project.replace("tool.wasm", "damaged");
    trap(&mut host, 3);
    host.await_log("is not rolled back, as");
    assert_stays(&scene, "3.0.0");
}

#[test]
fn rollback_steps_back_by_hand_and_a_running_host_follows() {
    let scene = Scene::new();
    let rollback = || scene.project.run(&["rollback", "."]);
    assert_contains(&rollback().failed(1), "there is no update to roll back");
    let mut host = scene.project.host();
    scene.update(&mut host, "3.0.0");
    scene.update(&mut host, "4.0.0");
    assert_contains(&scene.project.run(&["rollback", ".", "--module", "other"]).failed(2), "its modules are tool");
    for (from, to) in [("4.0.0", "3.0.0"), ("3.0.0", "2.0.0")] {
        assert_contains(&rollback().ok(), &format!("back from {from} to {to}"));
        assert_eq!(serves(&mut host, to)["rolled_back"]["reason"], "`rollback` was run");
        assert_stays(&scene, to);
    }
    assert_contains(&rollback().failed(1), "the installed version serves");

    fs::remove_file(scene.state("rollbacks.jsonl")).unwrap();
    serves(&mut host, "4.0.0");
    drop(host);
    fs::remove_file(scene.state("previous.wasm")).unwrap();
    scene.project.write("tool.wasm", "damaged");
    assert_contains(&rollback().failed(1), "4.0.0 stays, as there is nothing to return to");
    scene.project.configure("");
    assert_contains(&rollback().failed(1), "there is no `update` here");
}

#[test]
fn no_rollback_lets_the_server_bring_an_older_version() {
    let scene = Scene::new();
    let mut host = scene.debug_host();
    scene.update(&mut host, "4.0.0");
    scene.project.run(&["rollback", "."]).ok();
    serves(&mut host, "2.0.0");
    scene.offer(Offer::File(scene.release("3.0.0", &["do"])));
    for mut host in [host, scene.debug_host()] {
        host.await_log("offers 3.0.0, and this machine has had 4.0.0");
    }
    // Another build of the same version may mend it.
    scene.offer(Offer::File(scene.release("4.0.0", &["do"])));
    serves(&mut scene.project.host(), "4.0.0");
}

#[test]
fn nor_does_an_installed_file_that_cannot_be_read() {
    let scene = Scene::new();
    scene.project.host().steps(json!([]));
    scene.project.write("tool.wasm", "damaged");
    scene.offer(Offer::File(scene.release("1.0.0", &["do"])));
    let mut host = scene.debug_host();
    host.await_log("offers 1.0.0, and this machine has had 2.0.0");
    scene.update(&mut host, "2.0.0");
}

#[test]
fn a_version_that_a_withdrawn_key_signed_holds_no_update_back() {
    let scene = Scene::new();
    scene.update(&mut scene.project.host(), "99.0.0");
    scene.project.run(&["rollback", "."]).ok();
    let trust = format!("[trust]\nkeys = ['{}']", keygen(&scene.project, "new"));
    scene.project.edit("executa-wasm.toml", &scene.trust, &trust);
    let release =
        |version| signed(&scene.project, sealed(puppet(Flavour::Preview1), &manifest(version, &["do"])), "new", "tool");
    scene.project.write("tool.wasm", release("2.0.1"));
    scene.offer(Offer::File(release("2.1.0")));
    serves(&mut scene.project.host(), "2.1.0");
}

/// The files as a kill could leave them between any two steps. The first is also all that the first release kept.
#[test]
fn the_state_opens_whole_whatever_step_was_the_last() {
    let scene = Scene::new();
    scene.project.host().steps(json!([["write_file", "/home/a", "kept"]]));
    let [third, fourth] = ["3.0.0", "4.0.0"].map(|version| scene.release(version, &["do"]));
    let write = |file, bytes: &[u8]| fs::write(scene.state(file), bytes).unwrap();
    let assert_opens = |version| {
        let mut host = scene.project.host();
        assert_eq!(host.steps(json!([["read_file", "/home/a"]])), json!(["kept"]));
        serves(&mut host, version)
    };
    ["conduct.json", "installed-version"].iter().for_each(|file| fs::remove_file(scene.state(file)).unwrap());
    write("update.wasm", &third);
    // One that has long served is past its probation.
    fs::File::options().write(true).open(scene.state("update.wasm")).unwrap().set_modified(UNIX_EPOCH).unwrap();
    assert_eq!(assert_opens("3.0.0")["on_probation"], false);
    fs::rename(scene.state("update.wasm"), scene.state("previous.wasm")).unwrap();
    assert_opens("3.0.0");
    write("update.wasm", &fourth);
    write("conduct.json", b"{\"digest\":");
    write("installed-version", b"\0\0");
    write("rollbacks.jsonl", b"\n{\"version\":\"4.0.0\",\"dig");
    assert_opens("4.0.0");
    scene.project.run(&["rollback", "."]).ok();
    assert_opens("3.0.0");
}
