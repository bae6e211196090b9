//! Python's standard library in the sandbox, beside a native Python of the same version.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::process::Command;
use std::sync::LazyLock;
use std::time::{Duration, SystemTime};

use serde_json::{Value, json};

use crate::support::{Finished, Host, Project, assert_contains, failure, in_millis, repository};

pub const SOURCE: &str = "tests/projects/python-library";
const ZONE: &str = "Europe/Berlin";

static MODULE: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let project = Project::new();
    Finished::of(Command::new("cp").arg("-R").arg(repository().join(SOURCE)).arg(project.path("library"))).ok();
    project.run(&["build", "library"]).ok();
    fs::read(project.path("library/library.wasm")).unwrap()
});

pub fn project(settings: &str) -> Project {
    Project::with_module(&MODULE, &format!("timezone = \"{ZONE}\"\n{settings}"))
}

/// The `repr` of each value that a tool yielded.
#[track_caller]
pub fn seen(response: &Value) -> Vec<String> {
    let error = response["result"]["error"].as_str().map_or_else(|| response.to_string(), str::to_owned);
    serde_json::from_value(response["result"]["data"]["seen"].clone()).unwrap_or_else(|_| panic!("{error}"))
}

#[track_caller]
pub fn call(host: &mut Host, tool: &str, arguments: Value) -> Vec<String> {
    seen(&host.invoke(tool, arguments))
}

pub fn natively(project: &Project) -> Host {
    let mut python = project.program("python3.14");
    Host::start(python.arg("-B").arg(repository().join(SOURCE).join("main.py")).env("TZ", ZONE))
}

pub fn compare(module: &str) {
    let project = project("");
    compare_tools(&mut natively(&project), &mut project.host(), module);
}

/// Runs each tool whose name starts like this both ways, apart from those that are only for the sandbox.
pub fn compare_tools(native: &mut Host, host: &mut Host, module: &str) {
    let manifest = native.request("describe", json!({}));
    let names = manifest["result"]["tools"].as_array().unwrap().iter().map(|tool| tool["name"].as_str().unwrap());
    let tools: Vec<_> = names.filter(|name| name.starts_with(module) && !name.contains("_sandbox_")).collect();
    assert!(!tools.is_empty());

    let mut differences = String::new();
    for tool in tools {
        let (expected, found) = (call(native, tool, json!({})), call(host, tool, json!({})));
        for at in (0..expected.len().max(found.len())).filter(|at| expected.get(*at) != found.get(*at)) {
            differences += &format!("{tool}\n   native: {:?}\n  sandbox: {:?}\n", expected.get(at), found.get(at));
        }
    }
    assert!(differences.is_empty(), "{differences}");
}

#[test]
fn local_time_and_zones_are_as_they_are_natively() {
    compare("times");
}

#[test]
fn digests_and_keys_are_as_they_are_natively() {
    compare("digests");
}

#[test]
fn files_are_as_they_are_natively() {
    compare("files");
}

#[test]
fn bz2_and_lzma_are_as_they_are_natively() {
    compare("archives");
}

/// Such a program gets no recipe, like one that was built with no compiler.
#[test]
fn the_interpreters_own_sqlite_serves_an_import_that_build_cannot_see() {
    let project = Project::new();
    for file in ["main.py", "outcomes.py", "databases.py", "times.py"] {
        let text = fs::read_to_string(repository().join(SOURCE).join(file)).unwrap();
        project.write(file, text.replace("import sqlite3", "sqlite3 = __import__('sqlite' + '3')"));
    }
    project.configure(&format!("timezone = '{ZONE}'"));
    project.run(&["build"]).ok();
    let (mut native, mut host) = (natively(&project), project.host());
    for tools in ["databases", "times_sqlite"] {
        compare_tools(&mut native, &mut host, tools);
    }
}

#[test]
fn shortcuts_give_the_native_results() {
    compare("shortcuts");
}

#[test]
fn users_signals_and_imports_are_as_they_are_natively() {
    compare("system");
}

#[test]
fn memory_is_reused_and_traced_as_it_is_natively() {
    compare("memory");
}

#[test]
fn memory_of_small_objects_is_free_for_a_large_one_and_the_limit_is_an_error() {
    let tool = "memory_sandbox_small_blocks_make_room_for_a_large_one";
    let seen = call(&mut project("memory = '128MiB'").host(), tool, json!({ "megabytes": 70 }));
    assert_eq!(seen[..4], ["280000", "73400320", "280000", "73400320"]);
    assert_contains(&seen[4], "MemoryError");
}

#[test]
fn connections_share_a_database_as_they_do_natively() {
    compare("databases");
}

#[test]
fn what_the_sandbox_lacks_is_an_os_error_and_is_logged_once() {
    let project = project("");
    let mut host = project.host();
    assert_eq!(call(&mut host, "system_sandbox_refusals", json!({})), [""; 0]);
    let log = host.finish();
    assert_eq!(log.matches("the program 'git'").count(), 1, "{log}");
    assert!(!log.contains("secret"), "{log}");
}

#[test]
fn the_thread_pool_of_multiprocessing_works() {
    let project = project("threads = true");
    assert_eq!(call(&mut project.host(), "system_sandbox_thread_pool", json!({})), ["[1, 2]"]);
}

#[test]
fn nothing_of_the_builds_moment_shows() {
    let project = Project::with_module(&MODULE, "env = { TMPDIR = \"/home\" }");
    let (mut one, mut other) = (project.host(), project.host());
    assert_eq!(call(&mut one, "system_sandbox_clocks", json!({})), ["[True, True, True]", "'/home'"]);
    let chances = [&mut one, &mut other].map(|host| call(host, "system_sandbox_chances", json!({}))).concat();
    assert_eq!(BTreeSet::from_iter(&chances).len(), chances.len(), "{chances:?}");
}

#[test]
fn the_sdk_serves_an_async_tool_with_no_threads() {
    let project = Project::new();
    project.run(&["new", "hello", "--lang", "python"]).ok();
    let tool = r#"
import asyncio, decimal, pathlib, uuid

@app.tool
async def gather() -> list[object]:
    """Waits for several values."""
    values = decimal.Decimal("0.10"), uuid.UUID(int=0), pathlib.Path.home()
    return await asyncio.gather(*(asyncio.sleep(0.001, value) for value in values))

if __name__"#;
    project.edit("hello/main.py", "\nif __name__", tool);
    project.run(&["build", "hello"]).ok();
    assert!(!project.read("hello/executa-wasm.toml").lines().any(|line| line.starts_with("threads = true")));
    let answer = project.run(&["call", "hello", "gather"]).json();
    assert_eq!(answer["data"]["value"], json!(["0.10", "00000000-0000-0000-0000-000000000000", "/home"]));
}

fn add(host: &mut Host) -> Vec<String> {
    call(host, "databases_sandbox_add", json!({}))
}

fn hang_in_a_transaction(host: &mut Host) {
    host.begin("invoke", json!({ "tool": "databases_sandbox_add", "arguments": { "rows": 100, "hang": true } }));
    host.await_log("in a transaction");
}

#[test]
fn a_stopped_call_leaves_its_database_rolled_back_and_usable() {
    let project = project("");
    let mut host = project.host();
    assert_eq!(add(&mut host), ["(1, 'ok')"]);
    let arguments = json!({ "rows": 100, "hang": true });
    let stopped = json!({ "tool": "databases_sandbox_add", "arguments": arguments, "context": in_millis(3000) });
    failure(&host.request("invoke", stopped), "GUEST_TIMEOUT");
    host.await_log("in a transaction");
    assert_eq!(add(&mut host), ["(2, 'ok')"]);
}

#[test]
fn a_lock_holds_while_its_host_lives_and_no_longer() {
    let project = project("");
    let (mut holder, mut other) = (project.host(), project.host());
    // The database's first transaction, before it has a header.
    hang_in_a_transaction(&mut holder);
    let folder = File::open(project.home("tool").join("rows.db.lock")).unwrap();
    folder.set_modified(SystemTime::now() - Duration::from_secs(3600)).unwrap();
    let refused = other.invoke("databases_sandbox_add", json!({ "timeout": 0 }));
    assert_contains(refused["result"]["error"].as_str().unwrap(), "database is locked");
    drop(holder);
    assert_eq!(add(&mut other), ["(1, 'ok')"]);
}

#[test]
fn a_lock_that_an_older_host_left_is_taken_over() {
    let project = project("");
    let mut host = project.host();
    add(&mut host);
    hang_in_a_transaction(&mut host);
    drop(host);
    let lock = project.home("tool").join("rows.db.lock");
    fs::remove_file(lock.join("owner")).unwrap();
    assert_eq!(add(&mut project.host()), ["(2, 'ok')"]);
    assert!(!lock.exists());
}

#[test]
fn the_instances_of_a_pool_take_turns_at_a_database() {
    let project = project("mode = \"pool\"\ninstances = 3");
    let mut host = project.host();
    let params = json!({ "tool": "databases_sandbox_add", "arguments": { "rows": 10 } });
    let calls: Vec<_> = (0..24).map(|_| host.begin("invoke", params.clone())).collect();
    let totals: BTreeSet<_> = calls.into_iter().flat_map(|id| seen(&host.response(id))).collect();
    assert_eq!(totals, (1..=24).map(|calls| format!("({}, 'ok')", calls * 10)).collect());
}

#[test]
fn a_database_in_a_read_only_folder_can_be_read() {
    let writer = project("");
    add(&mut writer.host());
    let reader = project(&format!("mounts = [{{ host = {:?}, guest = \"/data\" }}]", writer.outside("data")));
    fs::rename(writer.home("tool"), writer.outside("data")).unwrap();
    let path = json!({ "path": "/data/rows.db" });
    let mut host = reader.host();
    assert_eq!(call(&mut host, "databases_sandbox_count", path.clone()), ["1"]);
    assert_contains(&host.invoke("databases_sandbox_add", path).to_string(), "readonly database");
}

#[test]
fn a_file_lock_holds_between_instances_and_ends_with_its_own() {
    let project = project("");
    let (mut holder, mut other) = (project.host(), project.host());
    holder.begin("invoke", json!({ "tool": "databases_sandbox_flock", "arguments": { "hang": true } }));
    holder.await_log("holding the file");
    assert_eq!(call(&mut other, "databases_sandbox_flock", json!({})), ["'BlockingIOError'"]);
    drop(holder);
    assert_eq!(call(&mut other, "databases_sandbox_flock", json!({})), ["None"]);
}
