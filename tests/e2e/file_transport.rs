//! Large results, and `__file_transport` on both sides.

use std::fs;

use serde_json::{Value, json};

use crate::support::{Flavour, Project, assert_contains, failure, in_both_flavours, outputs, symlink};

in_both_flavours!(
    a_guests_pointer_is_resolved_and_its_file_deleted,
    a_pointer_reaches_nothing_but_the_guests_own_files
);

fn point_at(path: &str) -> Value {
    json!(["print", format!("{{\"jsonrpc\":\"2.0\",\"id\":$ID,\"__file_transport\":{}}}\n", json!(path))])
}

fn a_guests_pointer_is_resolved_and_its_file_deleted(flavour: Flavour) {
    let project = Project::with_puppet(flavour, "");
    let mut host = project.host();
    let content = "{\n  \"jsonrpc\": \"2.0\",\n  \"id\": $ID,\n  \"result\": [\n    1\n  ]\n}\n";
    for path in ["/tmp/response.json", "/home/response.json", "/tmp/12:00.json", "/tmp/./nul.", r"/tmp/a\b"] {
        assert_eq!(
            host.try_steps(json!([["write_file", path, content], point_at(path), ["no_answer"]]))["result"],
            json!([1])
        );
    }
    assert_eq!(host.steps(json!([["list", "/tmp"], ["list", "/home"]])), json!([[], []]));
    // The file outlasts a guest that exits at once.
    assert_eq!(
        host.try_steps(json!([["write_file", "/tmp/r", content], point_at("/tmp/r"), ["exit", 0]]))["result"],
        json!([1])
    );
}

fn a_pointer_reaches_nothing_but_the_guests_own_files(flavour: Flavour) {
    let project = Project::with_puppet(flavour, "mounts = [{ host = 'data', guest = '/data', write = true }]");
    let victim = project.write("data/victim", r#"{"id":1,"result":"private"}"#);
    let mut host = project.host();
    host.steps(json!([
        ["make_folder", "/tmp/folder"],
        ["write_file", "/tmp/real", "{\"id\":1,\"result\":1}"],
        ["symlink", "real", "/tmp/link"]
    ]));
    symlink(&victim, project.home("tool").join("out")).unwrap();
    symlink(project.path("data"), project.home("tool").join("dir")).unwrap();
    let climb = format!("/tmp{}{}", "/..".repeat(20), victim.display());
    for path in [
        victim.to_str().unwrap(),
        "/data/victim",
        &climb,
        "/home/out",
        "/home/dir/victim",
        "/tmp/link",
        "/tmp/folder",
        "/tmp/none",
        "real",
        "",
    ] {
        assert_contains(
            &failure(&host.try_steps(json!([point_at(path)])), "GUEST_PROTOCOL"),
            "__file_transport file is refused",
        );
    }
    for (path, cause) in [("/tmp/folder/../real", "has `..`"), ("/tmp/real\0", "NUL"), ("/tmp/", "names no file")] {
        assert_contains(&failure(&host.try_steps(json!([point_at(path)])), "GUEST_PROTOCOL"), cause);
    }
    for content in ["not JSON", r#"{"id":1,"__file_transport":"/tmp/real"}"#, r#"{"id":1,"method":"web/fetch"}"#] {
        failure(&host.try_steps(json!([["write_file", "/tmp/r", content], point_at("/tmp/r")])), "GUEST_PROTOCOL");
    }
    failure(
        &host.try_steps(json!([["set_length", "/tmp/huge", 100_u64 << 30], point_at("/tmp/huge")])),
        "RESULT_TOO_LARGE",
    );
    assert!(victim.exists());
    #[cfg(target_os = "linux")]
    assert!(host.peak_memory() < 100);
    assert_eq!(host.steps(json!([["count"]])), json!([1]));
}

#[test]
fn the_way_to_anna_follows_the_size_and_what_anna_offered() {
    let project = Project::with_puppet(Flavour::Preview1, "");
    let mut host = project.host();
    let length = |response: &Value| outputs(response)[0].as_str().unwrap().len();
    assert_eq!(length(&host.try_steps(json!([["big", 3 << 20]]))), 3 << 20);

    host.request("initialize", json!({ "capabilities": { "fileTransport": true } }));
    assert_eq!(length(&host.try_steps(json!([["big", (2 << 20) - 200]]))), (2 << 20) - 200);
    let pointer = host.try_steps(json!([["big", 3 << 20]]));
    assert_contains(&failure(&host.try_steps(json!([["big", 4 << 20]])), "RESULT_TOO_LARGE"), "4194304");
    host.finish();
    let response: Value =
        serde_json::from_slice(&fs::read(pointer["__file_transport"].as_str().unwrap()).unwrap()).unwrap();
    assert_eq!((&response["id"], length(&response)), (&pointer["id"], 3 << 20));
}
