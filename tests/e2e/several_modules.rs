//! Several modules behind one `describe`.

use serde_json::json;

use crate::support::{
    Flavour, Project, assert_contains, failure, go_guest, manifest, outputs, puppet, puppet_variant, sealed,
};

/// A config in which each module `NAME` is the file `NAME.wasm`.
pub fn config(modules: &[(&str, &str)]) -> String {
    let tables = modules.iter().map(|(name, settings)| format!("[modules.{name}]\npath = '{name}.wasm'\n{settings}\n"));
    format!(
        "[executa]\nname = 'office'\nversion = '2.0.0'\ndescription = 'Several tools.'\n{}",
        tables.collect::<String>()
    )
}

#[test]
fn modules_in_different_languages_share_one_manifest() {
    let project = Project::new();
    let mut first = manifest("1.0.0", &["do"]);
    first["credentials"] = json!([{ "name": "API_KEY", "required": false }, { "name": "OWN" }]);
    first["storage"] = json!({ "scopes": { "user": "r" } });
    project.write("a.wasm", sealed(puppet(Flavour::Preview1), &first));
    project.write(
        "b.wasm",
        puppet_variant(
            Flavour::Preview2,
            json!({ "manifest": { "storage": { "scopes": { "user": "rw", "app": "r" } } } }),
        ),
    );
    project.write("go.wasm", std::fs::read(go_guest("examples/plain-go")).unwrap());
    project.write("executa-wasm.toml", config(&[("a", ""), ("b", "tool_prefix = 'b_'"), ("go", "")]));
    let mut host = project.host();
    // The very first message waits for the one manifest that can route it.
    assert_eq!(host.invoke("b_do", json!({}))["result"]["data"]["tool"], "do");
    assert_eq!(host.invoke("translate", json!({}))["error"]["message"], "text and languages are required");
    for unknown in ["echo", "b_translate", ""] {
        assert_eq!(host.invoke(unknown, json!({}))["error"]["code"], -32601);
    }
    let merged = host.request("describe", json!({}))["result"].take();
    let tools: Vec<_> = merged["tools"].as_array().unwrap().iter().map(|tool| &tool["name"]).collect();
    assert_eq!(tools, ["do", "b_echo", "b_do", "b_hasty", "translate"]);
    assert_eq!([&merged["name"], &merged["version"], &merged["description"]], ["office", "2.0.0", "Several tools."]);
    assert_eq!(
        merged["host_capabilities"],
        json!(["aps.kv", "llm.sample", "aps.files", "web.search", "llm.agent.auto"])
    );
    assert_eq!(merged["credentials"], json!([{ "name": "API_KEY", "required": true }, { "name": "OWN" }]));
    assert_eq!(merged["storage"], json!({ "scopes": { "user": "rw", "app": "r" } }));
    assert_eq!(project.run(&["describe"]).json(), merged);
}

#[test]
fn a_conflict_names_both_modules() {
    let project = Project::new();
    project.write("executa-wasm.toml", config(&[("a", ""), ("b", "")]));
    let with = |tools: &[&str], default: &str| {
        let mut manifest = manifest("1.0.0", tools);
        manifest["credentials"] = json!([{ "name": "REGION", "default": default }]);
        sealed(puppet(Flavour::Preview1), &manifest)
    };
    project.write("a.wasm", with(&["do", "only_a"], "eu"));
    project.write("b.wasm", with(&["do"], "eu"));
    let mut host = project.host();
    for response in [host.request("describe", json!({})), host.try_steps(json!([]))] {
        assert_contains(
            &failure(&response, "MODULE_UNAVAILABLE"),
            "modules \"a\" and \"b\" both have a tool `do`; set `tool_prefix`",
        );
    }
    outputs(&host.invoke("only_a", json!({})));
    project.write("b.wasm", with(&["only_b"], "us"));
    assert_contains(
        &project.run(&["describe"]).failed(1),
        "modules \"a\" and \"b\" give the credential REGION different defaults",
    );
}

#[test]
fn a_broken_or_spinning_module_does_not_hold_up_the_others() {
    let project = Project::new();
    project.write("good.wasm", puppet(Flavour::Preview1));
    project.write("spinning.wasm", puppet(Flavour::Preview1));
    project.write("sealed.wasm", sealed(b"\0asm\x01\0\0\0\x01\x01\xff".into(), &manifest("1.0.0", &["listed"])));
    let spinning = "args = ['[[\"spin\"]]']\ntimeout = '1h'\ntool_prefix = 's_'";
    project.write(
        "executa-wasm.toml",
        config(&[("spinning", spinning), ("missing", "tool_prefix = 'm_'"), ("sealed", ""), ("good", "")]),
    );
    let mut host = project.host();
    #[cfg_attr(not(unix), expect(unused_variables))]
    let waiting = host.begin("invoke", json!({ "tool": "s_do", "arguments": {} }));
    assert_eq!(host.steps(json!([["count"]])), json!([1]));
    let merged = host.request("describe", json!({}))["result"].take();
    assert_eq!(
        Vec::from_iter(merged["tools"].as_array().unwrap().iter().map(|tool| &tool["name"])),
        ["listed", "echo", "do", "hasty"]
    );
    assert_contains(&failure(&host.invoke("listed", json!({})), "MODULE_UNAVAILABLE"), "not valid WebAssembly");
    assert_contains(&failure(&host.invoke("m_do", json!({})), "MODULE_UNAVAILABLE"), "missing.wasm");
    let modules = host.request("health", json!({}))["result"]["details"]["modules"].take();
    assert_eq!(
        ["spinning", "missing", "sealed", "good"].map(|name| &modules[name]["status"]),
        ["initializing", "error", "error", "ready"]
    );
    #[cfg(unix)]
    {
        host.terminate();
        failure(&host.response(waiting), "MODULE_UNAVAILABLE");
    }
}

#[test]
fn a_module_that_is_still_compiling_does_not_hold_up_the_others() {
    let project = Project::new();
    // One function so long that its compile outlasts this test many times over.
    let slow = format!(
        "(module (memory 1) (func (export \"_start\") {}))",
        "(loop (br_if 0 (i32.load (i32.const 0))))".repeat(90_000)
    );
    project.write("slow.wasm", sealed(wat::parse_str(slow).unwrap(), &manifest("1.0.0", &["slow"])));
    project.write("good.wasm", sealed(puppet(Flavour::Preview1), &manifest("1.0.0", &["do"])));
    project.write("executa-wasm.toml", config(&[("slow", ""), ("good", "")]));
    Project::with_puppet(Flavour::Preview1, "").host().steps(json!([]));
    let mut host = project.host();
    assert_eq!(host.request("describe", json!({}))["result"]["tools"].as_array().unwrap().len(), 2);
    assert_eq!(host.steps(json!([["count"]])), json!([1]));
    let id = host.begin("invoke", json!({ "tool": "slow", "context": crate::support::in_millis(1000) }));
    assert_contains(&failure(&host.response(id), "GUEST_TIMEOUT"), "still compiling");
    host.finish();
}

#[test]
fn a_lone_modules_prefix_is_applied_too() {
    let project = Project::with_puppet(Flavour::Preview1, "tool_prefix = 'my_'");
    assert_eq!(project.run(&["describe"]).json()["tools"][1]["name"], "my_do");
    assert_eq!(project.host().invoke("my_do", json!({}))["result"]["data"]["tool"], "do");
}
