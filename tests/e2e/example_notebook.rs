//! examples/notebook, under its own config.

use std::fs;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use crate::support::{Host, Project, assert_contains, build_in_place, repository};

#[test]
fn keeps_and_exports_notes() {
    let (folder, project) = (repository().join("examples/notebook"), Project::new());
    project.write("notebook.wasm", build_in_place(&folder, "notebook.wasm"));
    project.write("executa-wasm.toml", fs::read(folder.join("executa-wasm.toml")).unwrap());
    notes_last_from_call_to_call(&project);
    a_note_added_meanwhile_is_kept(&mut project.host());
    the_export_is_markdown(&mut project.host());
}

fn notes_last_from_call_to_call(project: &Project) {
    let call = |arguments: &[&str]| project.run(&[&["call", "."], arguments].concat());
    let data = |arguments: &[&str]| call(arguments).json()["data"].take();
    assert_contains(&call(&["export"]).failed(1), "no pages");
    data(&["add_note", "page=Ideas", "text=One"]);
    data(&["add_note", "page=Books", "text=Emma"]);
    assert_eq!(data(&["add_note", "page= Ideas ", "text=Two"]), json!({ "page": "Ideas", "notes": 2 }));
    assert_eq!(data(&["read_page", "page=Ideas"]), json!({ "notes": ["One", "Two"] }));
    assert_eq!(data(&["export", "starting_with=B"])["pages"], 1);
    data(&["delete_page", "page=Ideas"]);
    assert_eq!(data(&["list_pages"]), json!({ "pages": ["Books"] }));
    assert_contains(&call(&["read_page", "page=Ideas"]).failed(1), "no page titled");
    assert_contains(&call(&["read_page", "page= "]).failed(1), "`page`: a title is one line");
}

fn a_note_added_meanwhile_is_kept(host: &mut Host) {
    let id = host.begin("invoke", json!({ "tool": "add_note", "arguments": { "page": "A", "text": "mine" } }));
    answer(host, "storage/get", stored(&[], "e1"));
    let stale = host.reverse_call();
    assert_eq!(stale["params"]["if_match"], "e1");
    host.send(json!({ "jsonrpc": "2.0", "id": stale["id"], "error": { "code": -32023, "message": "changed" } }));
    answer(host, "storage/get", stored(&["theirs"], "e2"));
    let write = answer(host, "storage/set", json!({ "etag": "e3" }));
    assert_eq!((&write["if_match"], &write["value"]["notes"]), (&json!("e2"), &json!(["theirs", "mine"])));
    assert_eq!(host.response(id)["result"]["data"]["notes"], 2);
}

fn the_export_is_markdown(host: &mut Host) {
    let id = host.begin("invoke", json!({ "tool": "export" }));
    answer(host, "storage/list", json!({ "items": [{ "key": "pages/A" }, { "key": "pages/B" }] }));
    answer(host, "storage/get", stored(&["One", "Two"], "e1"));
    answer(host, "storage/get", stored(&["Three"], "e1"));
    let upload = answer(host, "host/uploadFile", json!({ "download_url": "https://files.example/n" }));
    let content = BASE64_STANDARD.decode(upload["content_b64"].as_str().unwrap()).unwrap();
    assert_eq!(String::from_utf8(content).unwrap(), "# A\n\nOne\n\nTwo\n\n# B\n\nThree\n");
    let display = &host.response(id)["result"]["data"]["_display"];
    assert_eq!(display["blocks"][0]["text"], "[Download notebook.md](<https://files.example/n>)");
}

fn stored(notes: &[&str], etag: &str) -> Value {
    json!({ "exists": true, "value": { "notes": notes }, "etag": etag })
}

/// Answers the next reverse call, and gives its params.
#[track_caller]
fn answer(host: &mut Host, method: &str, result: Value) -> Value {
    let mut call = host.reverse_call();
    assert_eq!(call["method"], method);
    host.reply(&call, result);
    call["params"].take()
}
