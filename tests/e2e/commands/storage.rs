//! The storage that `call` serves from a local folder.

use std::{fs, thread};

use serde_json::{Value, json};

use super::{call_steps, outputs};
use crate::support::{Flavour, Project, assert_contains, rust_guest};

fn puppet() -> Project {
    Project::with_puppet(Flavour::Preview1, "")
}

/// Makes one reverse call in a process of its own, and gives the result or else the error's code.
fn reverse(project: &Project, method: &str, params: Value) -> Value {
    let reply = outputs(call_steps(project, json!([["call", method, params]]), &[]))[0].take();
    reply.get("result").unwrap_or(&reply["error"]["code"]).clone()
}

#[test]
fn the_quota_counts_every_scope_and_either_storage_grant_allows_it() {
    let project = puppet();
    for scope in ["tool", "user"] {
        reverse(&project, "storage/set", json!({ "key": "k", "value": "abc", "scope": scope }));
    }
    for (grant, expected) in [("'aps.kv'", json!([10, 2])), ("'aps.files'", json!([10, 2])), ("", json!([null, null]))]
    {
        project.configure(&format!("capabilities = [{grant}]"));
        let quota = reverse(&project, "storage/quota_status", json!({}));
        assert_eq!(json!([quota["used_bytes"], quota["entries_count"]]), expected, "{quota}");
    }
}

#[test]
fn values_last_from_call_to_call_within_their_scope_and_project() {
    let project = puppet();
    let etag =
        reverse(&project, "storage/set", json!({ "key": "k", "value": { "a": null }, "scope": "tool" }))["etag"].take();
    let get = |project, scope| reverse(project, "storage/get", json!({ "key": "k", "scope": scope }));
    assert_eq!(get(&project, "tool"), json!({ "value": { "a": null }, "exists": true, "etag": etag }));
    assert_eq!(get(&project, "app")["exists"], false);
    assert_eq!(get(&project, "../tool"), -32028);

    project.write("other.toml", "[modules.tool]\npath = 'tool.wasm'");
    let steps = json!({ "steps": [["call", "storage/get", { "key": "k", "scope": "tool" }]] }).to_string();
    assert_eq!(outputs(project.run(&["call", "other.toml", "do", "--args", &steps]))[0]["result"]["exists"], false);
}

#[test]
fn etags_expiry_and_the_size_limit_are_enforced() {
    let project = puppet();
    let set = |params| reverse(&project, "storage/set", params);
    let first = set(json!({ "key": "k", "value": 1 }))["etag"].take();
    assert_eq!(set(json!({ "key": "k", "value": 2, "if_match": first }))["generation"], 2);
    assert_eq!(set(json!({ "key": "k", "value": 3, "if_match": first })), -32023);
    assert_eq!(reverse(&project, "storage/delete", json!({ "key": "k", "if_match": first })), -32023);
    assert_eq!(reverse(&project, "storage/delete", json!({ "key": "k" })), json!({ "deleted": true }));
    assert_ne!(set(json!({ "key": "k", "value": 1, "ttl_seconds": 0 }))["etag"], first);
    assert_eq!(reverse(&project, "storage/get", json!({ "key": "k" }))["exists"], false);
    assert_eq!(set(json!({ "key": "k", "value": "x".repeat(70_000) })), -32025);
    assert_eq!(set(json!({ "value": 1 })), -32028);
}

#[test]
fn calls_at_the_same_time_lose_no_write_and_lists_come_in_pages() {
    let project = &puppet();
    thread::scope(|scope| {
        for key in ["a/1", "a/2", "a/3", "a/4", "b/1"] {
            scope.spawn(move || reverse(project, "storage/set", json!({ "key": key, "value": 0 })));
        }
    });
    let page =
        |cursor: &Value| reverse(project, "storage/list", json!({ "prefix": "a/", "limit": 2, "cursor": cursor }));
    let keys =
        |page: &Value| page["items"].as_array().unwrap().iter().map(|item| item["key"].clone()).collect::<Value>();
    let first = page(&Value::Null);
    let second = page(&first["next_cursor"]);
    assert_eq!([keys(&first), keys(&second)], [json!(["a/1", "a/2"]), json!(["a/3", "a/4"])]);
    assert_eq!(second["next_cursor"], Value::Null);
}

#[test]
fn a_damaged_index_is_reported_and_left_as_it_is() {
    let project = puppet();
    reverse(&project, "storage/set", json!({ "key": "k", "value": 1 }));
    let executa = fs::read_dir(project.state().join("local")).unwrap().next().unwrap().unwrap().path();
    let index = executa.join("storage/app/index.json");
    fs::write(&index, "{").unwrap();
    let replies = outputs(call_steps(&project, json!([["call", "storage/set", { "key": "k", "value": 2 }]]), &[]));
    assert_contains(replies[0]["error"]["message"].as_str().unwrap(), "index.json is damaged");
    assert_eq!(fs::read_to_string(index).unwrap(), "{");
}

#[test]
fn an_sdk_uploads_lists_downloads_and_deletes_files() {
    let guest = fs::read(rust_guest("conformance", "conformance", Some(Flavour::Preview1))).unwrap();
    let project = Project::with_module(&guest, "");
    let call = |arguments: &[&str]| project.run(&[&["call", "."], arguments].concat());
    let text = "Zoë\r\n".repeat(10_000);

    let written = call(&["file_write", "path=notes/Zoë: a.txt", &format!("text={text}")]);
    let (_, on_disk) = written.stderr.trim_end().split_once(r#"stored "notes/Zoë: a.txt" as "#).unwrap();
    assert_eq!(fs::read_to_string(on_disk).unwrap(), text);
    let on_disk = on_disk.to_owned();
    assert_eq!(written.json()["data"]["size_bytes"], text.len());
    call(&["file_write", "path=notes", "text="]).ok();

    assert_eq!(call(&["file_read", "path=notes/Zoë: a.txt"]).json()["data"]["text"], text);
    assert_eq!(call(&["file_read", "path=notes"]).json()["data"]["text"], "");
    assert_eq!(call(&["file_list", "prefix=notes/"]).json()["data"]["paths"], json!(["notes/Zoë: a.txt"]));
    call(&["file_delete", "path=notes/Zoë: a.txt"]).ok();
    assert_eq!(call(&["file_read", "path=notes/Zoë: a.txt"]).json()["data"]["text"], Value::Null);
    assert!(!fs::exists(on_disk).unwrap());
}

#[test]
fn a_bad_path_or_an_upload_that_sent_nothing_stores_no_file() {
    let project = puppet();
    for path in ["../escape", "/absolute", "a//b", ""] {
        assert_eq!(reverse(&project, "files/upload_begin", json!({ "path": path })), -32027);
    }
    let steps = ["upload_begin", "upload_complete", "list"]
        .map(|name| json!(["call", format!("files/{name}"), { "path": "a" }]));
    let replies = outputs(call_steps(&project, json!(steps), &[]));
    assert_eq!(replies[1]["error"]["code"], -32022);
    assert_eq!(replies[2]["result"]["items"][0]["metadata"], json!({ "__pending": true }));
    assert_eq!(reverse(&project, "files/download_url", json!({ "path": "a" })), -32029);
    reverse(&project, "files/delete", json!({ "path": "a" }));
    assert_eq!(reverse(&project, "files/list", json!({}))["items"], json!([]));
}

#[test]
fn beginning_an_upload_replaces_the_old_file_unless_it_is_too_large() {
    let guest = fs::read(rust_guest("conformance", "conformance", Some(Flavour::Preview1))).unwrap();
    let project = Project::with_module(&guest, "");
    let call = |arguments: &[&str]| project.run(&[&["call", "."], arguments].concat()).json()["data"].take();
    let begin = |size: u64| {
        let params = json!({ "path": "a", "scope": "tool", "size_bytes": size });
        call(&["call", "method=files/upload_begin", &format!("params={params}")])
    };
    call(&["file_write", "path=a", "text=old"]);
    assert_eq!(begin((256 << 20) + 1)["code"], -32025);
    assert_eq!(call(&["file_read", "path=a"])["text"], "old");

    begin(256 << 20);
    assert_eq!(call(&["file_list", "prefix="])["paths"], json!([]));
    call(&["file_write", "path=a", "text=new"]);
    assert_eq!(call(&["file_list", "prefix="])["paths"], json!(["a"]));
}
