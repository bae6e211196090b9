//! Python's threads and its recursion, beside the same program run natively.

use std::fs;

use serde_json::{Value, json};

use crate::support::{
    Host, Project, assert_contains, build_in_place, failure, in_millis, manifest, repository, sealed,
};

fn threaded() -> Project {
    let project = Project::copy_of("tests/projects/python-threads");
    project.run(&["build"]).ok();
    project
}

fn natively(project: &Project, script: impl AsRef<std::ffi::OsStr>) -> Host {
    Host::start(project.program("python3.14").arg("-B").arg(script))
}

#[track_caller]
fn value(host: &mut Host, tool: &str, arguments: Value) -> Value {
    let mut response = host.invoke(tool, arguments);
    assert_eq!(response["result"]["success"], true, "{tool}: {response}");
    response["result"]["data"]["value"].take()
}

fn begin(host: &mut Host, tool: &str, context: Value) -> u64 {
    host.begin("invoke", json!({ "tool": tool, "arguments": {}, "context": context }))
}

#[test]
fn threads_give_the_answers_that_they_give_natively() {
    let project = threaded();
    let (mut host, mut native) = (project.host(), natively(&project, "plugin.py"));
    let tools = "pipeline executor locks locals_and_identities beneath_c sleepers_are_not_starved in_asyncio";
    for tool in tools.split(' ').chain(["recurse_within_reason"]) {
        assert_eq!(value(&mut host, tool, json!({})), value(&mut native, tool, json!({})), "{tool}");
    }
    for id in [(); 3].map(|()| begin(&mut host, "meet", json!({}))) {
        assert_eq!(host.response(id)["result"]["data"]["value"], "met");
    }
    host.finish();
}

/// Frames differ in size between the two compilers.
#[test]
fn deep_recursion_is_an_error_with_either_compiler_and_without_threads() {
    let project = threaded();
    let mut host = Host::start(project.command().arg("run").env("EXECUTA_WASM_LOG", "debug"));
    assert_eq!(value(&mut host, "recurse", json!({})), json!([]));
    host.await_log("Optimised code");
    assert_eq!(value(&mut project.host(), "recurse", json!({})), json!([]));

    project.edit("plugin.py", "threading.Thread(target=read, daemon=True).start()\n", "");
    project.edit("plugin.py", "iter(requests.get, None)", "map(json.loads, sys.stdin)");
    project.edit("plugin.py", "threading.Thread(target=invoke, args=(request,)).start()", "invoke(request)");
    project.edit("executa-wasm.toml", "threads = true", "");
    assert_contains(&project.run(&["build"]).stderr, "threads = true");
    let mut host = project.host();
    assert_eq!(value(&mut host, "recurse", json!({})), json!([]));

    let refused = host.invoke("executor", json!({}));
    assert_contains(refused["result"]["error"].as_str().unwrap(), "RuntimeError(\"can't start new thread");
    host.await_log("add `threads = true`");

    assert_contains(&failure(&host.invoke("deadlock", json!({})), "GUEST_EXITED"), "deadlock");
}

#[test]
fn stacks_count_against_memory_and_are_given_back() {
    let project = threaded();
    project.edit("executa-wasm.toml", "1GiB", "256MiB");
    let mut host = project.host();
    for _ in 0..2 {
        let started = value(&mut host, "crowd", json!({ "count": 1000 })).as_u64().unwrap();
        assert!((32..256 / 4).contains(&started), "{started}");
    }
    assert_eq!(value(&mut host, "pipeline", json!({})), 2_646_700);

    project.edit("executa-wasm.toml", "256MiB", "8GiB");
    assert_eq!(value(&mut project.host(), "crowd", json!({ "count": 2000 })), 1022);
}

#[test]
fn a_deadlock_or_a_spinning_thread_costs_only_that_instances_calls() {
    let project = threaded();
    let mut host = project.host();
    assert_eq!(value(&mut host, "pipeline", json!({})), 2_646_700);
    for tool in ["deadlock", "spin"] {
        let id = begin(&mut host, tool, in_millis(1500));
        if tool == "spin" {
            host.await_log("spinning");
        }
        assert_eq!(host.request("health", json!({}))["result"]["status"], "ready");
        failure(&host.response(id), "GUEST_TIMEOUT");
        host.module_where("project", |module| module["instances"] == 0);
        assert_eq!(value(&mut host, "pipeline", json!({})), 2_646_700);
    }
}

#[test]
fn a_component_cannot_bring_thread_built_ins_of_its_own() {
    let hooks = r#"(core module $m (table (export "__indirect_function_table") 1 funcref)
        (func (export "executa_threads_v1_attach") (param i32 i32))
        (func (export "executa_threads_v1_run") (param i32) (result i32) i32.const 0)) (core instance (instantiate $m))"#;
    let own = ["(core func (canon thread.index))", r#"(import "executa-reserve-stacks" (func))"#];
    for (own, settings) in [(own[0], ""), (own[0], "threads = true"), (own[1], "threads = true")] {
        let wasm = wat::parse_str(format!("(component {own} {hooks})")).unwrap();
        let project = Project::with_module(&sealed(wasm, &manifest("1.0.0", &["do"])), settings);
        let why = failure(&project.host().invoke("do", json!({})), "MODULE_UNAVAILABLE");
        assert_contains(&why, "not valid WebAssembly for this host");
    }
}

#[test]
fn the_example_overlaps_calls_that_name_no_invoke() {
    let (folder, project) = (repository().join("examples/plain-python"), Project::new());
    project.write("panel.wasm", build_in_place(&folder, "panel.wasm"));
    project.write("executa-wasm.toml", fs::read(folder.join("executa-wasm.toml")).unwrap());
    for mut host in [project.host(), natively(&project, folder.join("panel.py"))] {
        let questions = ["Why?", "How?"].map(|question| {
            let arguments = json!({ "question": question, "roles": ["a poet", "a judge"] });
            (question, host.begin("invoke", json!({ "tool": "ask_panel", "arguments": arguments })))
        });
        for call in [(); 4].map(|()| host.reverse_call()).iter().rev() {
            let texts = [&call["params"]["messages"][0]["content"]["text"], &call["params"]["systemPrompt"]];
            host.reply(call, json!({ "content": { "text": texts.map(|text| text.as_str().unwrap()).join(" ") } }));
        }
        for (question, id) in questions {
            let answer = |role| format!("{question} Answer briefly, as {role}.");
            let expected = json!({ "a poet": answer("a poet"), "a judge": answer("a judge") });
            assert_eq!(host.response(id)["result"]["data"], expected);
        }
        host.finish();
    }
}
