use std::fs;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::{Value, json};

use super::get;
use crate::support::{Flavour, Host, Project, Server, assert_contains, puppet_version};

fn traced(project: &Project) -> Host {
    Host::start(project.command().arg("run").env("EXECUTA_WASM_TRACE", "trace.jsonl"))
}

fn events(project: &Project) -> Vec<Value> {
    project.read("trace.jsonl").lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn each_kind_of_event_has_its_time_module_and_invoke() {
    let server = Server::start(|_, stream| Server::respond(stream, "404 Not Found", "gone"));
    let project =
        Project::with_puppet(Flavour::Preview1, &format!("capabilities = ['aps.kv']\nhttp = ['{}']", server.origin()));
    let mut host = traced(&project);
    let steps = json!([
        ["call", "storage/get", {}],
        get(&server.origin()),
        ["read_file", "/data/a"],
        ["call", "web/search", {}]
    ]);
    let id = host.begin_steps(steps, json!({ "invoke_id": "one" }));
    let call = host.reverse_call();
    host.reply(&call, json!({}));
    host.response(id);
    project.replace("tool.wasm", puppet_version(Flavour::Preview1, "2.0.0"));
    host.module_where("tool", |module| module["version"] == "2.0.0");
    host.finish();

    let events = events(&project);
    assert!(events.iter().all(|event| humantime::parse_rfc3339(event["time"].as_str().unwrap()).is_ok()));
    let of_invoke = events.iter().filter(|event| event["invoke"] == "one");
    let summary = |event: &Value| match event["event"].as_str().unwrap() {
        "frame" => format!("{}>{}", event["from"].as_str().unwrap(), event["to"].as_str().unwrap()),
        other => other.to_owned(),
    };
    let expected = "anna>host host>module module>host host>anna anna>host host>module http refusal \
                    module>host refusal host>module module>host host>anna";
    assert_eq!(Vec::from_iter(of_invoke.map(summary)).join(" "), expected);
    let first = |kind| events.iter().find(|event| event["event"] == kind).unwrap();
    assert_eq!(["start", "http", "refusal", "swap", "end"].map(|kind| &first(kind)["module"]), ["tool"; 5]);
    assert_eq!((&first("http")["status"], &first("http")["response"]["body"]), (&json!(404), &json!("gone")));
    assert!(first("swap")["digest"].is_string() && first("swap")["digest"] != first("start")["digest"]);
}

#[test]
fn no_credential_is_traced() {
    let (secret, in_url) = ("s3cr\"et/é+key", "s3cr%22et%2F%C3%A9%2Bkey");
    let login = BASE64_STANDARD.encode(format!("me:{secret}"));
    let server = Server::start(|request, stream| Server::respond(stream, "200 OK", request.header("authorization")));
    let settings = format!("capabilities = ['credentials/getToken']\nhttp = ['{}']", server.origin());
    let project = Project::with_puppet(Flavour::Preview1, &settings);
    let mut host = traced(&project);
    let request = json!({
        "method": "POST", "url": format!("{}/?key={in_url}", server.origin()), "body": secret,
        "headers": [["authorization", format!("Basic {login}")], ["x-key", in_url]],
    });
    let cut_inside = format!("{}{secret}", "x".repeat(2044));
    let steps = json!([
        ["call", "credentials/getToken", {}],
        ["params"],
        ["eprint_params"],
        ["value", cut_inside],
        ["call", "sandbox/http", request],
        ["read_file", format!("/{secret}")],
    ]);
    let context =
        json!({ "credentials": { "API_KEY": secret, "UNDECLARED": "s3cr-other" }, "storage_token": "s3cr-annas" });
    let id = host.begin_steps(steps, context);
    let call = host.reverse_call();
    host.reply(&call, json!({ "access_token": "s3cr-token" }));
    host.response(id);
    host.finish();
    let trace = project.read("trace.jsonl");
    assert_contains(&trace, "[masked]");
    assert!(!trace.contains("s3cr"), "{trace}");
    let exchange = events(&project).into_iter().find(|event| event["event"] == "http").unwrap().to_string();
    assert!(!exchange.contains(&login), "{exchange}");
}

#[test]
fn the_trace_is_bounded_and_private() {
    let project = Project::with_puppet(Flavour::Preview1, "");
    let nearly_full = format!("\"{}\"\n", "x".repeat((16 << 20) - 10));
    project.write("trace.jsonl", &nearly_full);
    project.write("trace.jsonl.old", "older");
    let mut host = traced(&project);
    host.steps(json!([["big", 1 << 20]]));
    host.finish();
    assert!(project.read("trace.jsonl.old") == nearly_full);
    let metadata = fs::metadata(project.path("trace.jsonl")).unwrap();
    assert!(metadata.len() < 32 << 10 && events(&project).iter().any(|event| event["bytes"].as_u64() > Some(1 << 20)));
    #[cfg(unix)]
    assert_eq!(std::os::unix::fs::MetadataExt::mode(&metadata) & 0o777, 0o600);
}

#[test]
fn a_trace_that_cannot_be_written_costs_no_call() {
    let project = Project::with_puppet(Flavour::Preview1, "");
    let mut host = Host::start(project.command().arg("run").env("EXECUTA_WASM_TRACE", "absent/trace.jsonl"));
    assert_eq!(host.steps(json!([["count"]])), json!([1]));
    assert_eq!(host.finish().matches("EXECUTA_WASM_TRACE").count(), 1);
}
