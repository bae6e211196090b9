//! Which reverse calls a module may make.

use serde_json::{Value, json};

use crate::support::{Flavour, Host, Project, assert_contains, puppet, puppet_variant};

/// Every method of Anna's protocol, under the capability that grants it and its "not granted" code.
#[rustfmt::skip]
const METHODS: &[(&str, i32, &[&str])] = &[
    ("llm.sample", -32001, &["sampling/createMessage"]),
    ("llm.sample", -32041, &["agent/complete"]),
    ("llm.agent.auto", -32041, &[
        "agent/session.create", "agent/session.run", "agent/session.cancel", "agent/session.delete", "agent/session.history",
        "agent/session.list", "agent/session.refresh", "agent/session.run.status", "agent/session.frames", "agent/session.catalog",
    ]),
    ("llm.embed", -32501, &["embeddings/create"]),
    ("web.search", -32521, &["web/search"]),
    ("web.fetch", -32521, &["web/fetch"]),
    ("web.image_search", -32521, &["web/image_search"]),
    ("web.image_fetch", -32521, &["web/image_fetch"]),
    ("aps.kv", -32021, &["storage/get", "storage/set", "storage/delete", "storage/list"]),
    ("aps.files", -32021, &["files/upload_begin", "files/upload_complete", "files/download_url", "files/list", "files/delete"]),
    ("llm.image", -32101, &["image/generate", "image/generate_async", "image/resign", "image/get_job", "image/cancel_job"]),
    ("llm.image.edit", -32101, &["image/edit", "image/edit_async"]),
    ("host.upload", -32201, &["host/uploadFile"]),
    ("llm.video", -32120, &["video/generate", "video/get_job", "video/cancel_job"]),
    ("llm.music", -32160, &["music/generate", "music/get_job", "music/cancel_job"]),
    ("llm.audio.speak", -32140, &["audio/speak"]),
    ("llm.audio.transcribe", -32140, &["audio/transcribe"]),
    ("credentials/listAccounts", -32061, &["credentials/listAccounts"]),
    ("credentials/getToken", -32061, &["credentials/getToken"]),
    ("storage/kv_get", -32601, &["storage/kv_get"]),
    ("future/method", -32601, &["future/method"]),
];

fn refusal(host: &mut Host, method: &str, params: Value) -> Value {
    host.steps(json!([["call", method, params]]))[0]["error"].take()
}

#[track_caller]
fn assert_passes(host: &mut Host, method: &str) {
    let (call, reply) = host.relay(method, json!({ "n": 1 }), json!("done"));
    assert_eq!(
        (&call["params"], &reply["result"]),
        (&json!({ "n": 1, "context": { "invoke_id": "the-invoke" } }), &json!("done"))
    );
}

#[test]
fn each_method_is_refused_with_its_code_and_granted_by_the_line_it_names() {
    let nothing = Project::with_puppet(Flavour::Preview1, "capabilities = []");
    let mut refusing = nothing.host();
    for (capability, code, methods) in METHODS {
        let line = format!("capabilities = [\"{capability}\"]");
        let granted = Project::with_puppet(Flavour::Preview1, &line);
        let mut granting = granted.host();
        for method in *methods {
            for _ in 0..2 {
                let error = refusal(&mut refusing, method, json!({}));
                assert_eq!(error["code"], *code, "{method}");
                assert_contains(error["message"].as_str().unwrap(), &format!("under [modules.tool]: {line}"));
            }
            assert_passes(&mut granting, method);
        }
    }
    // Each refusal is logged once, and none reached Anna.
    assert_eq!(refusing.finish().lines().count(), METHODS.iter().map(|(.., methods)| methods.len()).sum::<usize>());
}

#[test]
fn a_grant_covers_no_more_than_it_names() {
    let project =
        Project::with_puppet(Flavour::Preview2, "capabilities = ['storage/get', 'llm.image', 'llm.agent.fixed']");
    let mut host = project.host();
    assert_passes(&mut host, "storage/get");
    host.relay("agent/session.create", json!({ "kind": "fixed" }), json!({}));
    for method in [
        "storage/set",
        "storage/get ",
        "Storage/get",
        "image/edit",
        "image/unheard_of",
        "agent/session.create",
        "invoke",
        "sandbox/exec",
    ] {
        assert!(refusal(&mut host, method, json!({ "kind": "agent" })).is_object(), "{method}");
    }
    let smuggled =
        [r#"{"method":"web/fetch","params":{}}"#, r#"{"id":"x","method":"storage/get","\u006dethod":"web/fetch"}"#];
    host.steps(json!([["print", smuggled.join("\n") + "\n"], ["read"]]));
    host.finish();
}

#[test]
fn a_lone_module_gets_what_it_declares_but_nothing_that_leaves_the_sandbox() {
    let project = Project::with_puppet(Flavour::Preview1, "");
    let mut host = project.host();
    assert_passes(&mut host, "sampling/createMessage");
    assert_passes(&mut host, "storage/set");
    for method in [
        "web/search",
        "agent/session.run",
        "agent/complete",
        "credentials/getToken",
        "future/method",
        "embeddings/create",
    ] {
        assert!(refusal(&mut host, method, json!({})).is_object(), "{method}");
    }
    let message = refusal(&mut host, "web/search", json!({}))["message"].take();
    assert_contains(message.as_str().unwrap(), r#"capabilities = ["llm.sample", "aps.kv", "aps.files", "web.search"]"#);
}

#[test]
fn beside_another_module_a_manifest_grants_nothing() {
    let project = Project::new();
    project.write("a.wasm", puppet(Flavour::Preview1));
    project.write("executa-wasm.toml", crate::several_modules::config(&[("a", ""), ("b", "tool_prefix = 'b_'")]));
    let mut host = project.host();
    assert_eq!(refusal(&mut host, "storage/get", json!({}))["code"], -32021);
    let id = host.begin_steps(json!([["params"]]), json!({ "credentials": { "API_KEY": "hunter2" } }));
    assert_eq!(crate::support::outputs(&host.response(id))[0]["context"]["credentials"], json!({}));
}

#[test]
fn a_swapped_module_cannot_widen_the_configs_list() {
    let project = Project::with_puppet(Flavour::Preview1, "capabilities = ['aps.kv']");
    let mut host = project.host();
    assert_passes(&mut host, "storage/get");
    project.replace(
        "tool.wasm",
        puppet_variant(Flavour::Preview1, json!({ "manifest": { "host_capabilities": ["llm.embed"] } })),
    );
    host.await_log("is now version");
    assert_eq!(refusal(&mut host, "embeddings/create", json!({}))["code"], -32501);
}

#[test]
fn a_fixed_grant_opens_no_session_that_picks_its_agent_or_has_the_users_tools() {
    let project = Project::with_puppet(Flavour::Preview1, "capabilities = ['llm.agent.fixed']");
    let mut host = project.host();
    let wider = [
        json!({}),
        json!({ "kind": "agent", "fixed_client_id": "c" }),
        json!({ "kind": "fixed", "agent_submode": "auto" }),
        json!({ "kind": "fixed", "agent_submode": "" }),
        json!({ "agent_submode": "fixed", "submode": "auto" }),
        json!({ "agent_submode": "fixed", "quota_caps": { "inherit_host_tools": true } }),
        json!({ "agent_submode": "fixed", "quota_caps": { "inherit_host_tools": 1 } }),
        json!({ "agent_submode": "fixed", "quota_caps": { "allowed_tools": ["*"] } }),
        json!({ "agent_submode": "fixed", "quota_caps": [["inherit_host_tools", true]] }),
        json!({ "agent_submode": "fixed", "quotaCaps": { "inheritHostTools": true } }),
    ];
    for params in &wider {
        let error = refusal(&mut host, "agent/session.create", params.clone());
        assert_eq!(error["code"], -32041, "{params}");
        assert_contains(error["message"].as_str().unwrap(), r#"capabilities = ["llm.agent.fixed", "llm.agent.auto"]"#);
    }
    let fixed = [
        json!({ "kind": "agent", "agent_submode": "fixed", "fixed_client_id": "c" }),
        json!({ "kind": "fixed", "agent_submode": null, "fixed_client_id": "c", "quota_caps": null }),
        json!({ "agent_submode": "fixed", "quota_caps": { "inherit_host_tools": false, "allowed_tools": ["a"] } }),
    ];
    let sent = |host: &mut Host, params: &Value| {
        let mut sent = host.relay("agent/session.create", params.clone(), json!({})).0["params"].take();
        sent.as_object_mut().unwrap().remove("context");
        sent
    };
    for params in &fixed {
        let mut confined = params.clone();
        confined["agent_submode"] = "fixed".into();
        confined["quota_caps"]["inherit_host_tools"] = false.into();
        assert_eq!(sent(&mut host, params), confined);
    }
    host.finish();

    project.configure("capabilities = ['llm.agent.fixed', 'llm.agent.auto']");
    let mut host = project.host();
    for params in wider.iter().chain(&fixed) {
        assert_eq!(&sent(&mut host, params), params);
    }
}

#[test]
fn a_declared_scope_asks_for_storage_and_files() {
    let declared = json!({ "manifest": { "host_capabilities": ["aps.scope.user.read"] } });
    let project = Project::with_module(&puppet_variant(Flavour::Preview1, declared), "");
    let mut host = project.host();
    assert_passes(&mut host, "storage/get");
    assert_passes(&mut host, "files/list");
    let message = refusal(&mut host, "embeddings/create", json!({}))["message"].take();
    assert_contains(message.as_str().unwrap(), r#"capabilities = ["aps.kv", "aps.files", "llm.embed"]"#);
    let keys = host.request("initialize", json!({}))["result"]["capabilities"].take();
    assert_eq!(keys, json!({ "storage": { "kv": true, "files": true } }));
    assert_eq!(host.request("describe", json!({}))["result"]["host_capabilities"], json!(["aps.scope.user.read"]));

    project.configure("capabilities = []");
    assert_eq!(refusal(&mut project.host(), "storage/get", json!({}))["code"], -32021);
}
