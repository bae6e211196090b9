//! Settings under `call` and `test`. The release's tests have `check` and `pack`.

use serde_json::json;

use super::{NOTES, read_owner, users_folder};
use crate::network::request;
use crate::support::{Finished, Flavour, Project, Server, assert_contains, call_steps};

#[test]
fn a_recorded_call_keeps_its_settings_and_replays_from_anywhere() {
    let shop = Server::start(|_, stream| stream.write_all(b"HTTP/1.1 200 OK\r\ncontent-length: 4\r\n\r\nopen"));
    let project = Project::with_puppet(Flavour::Preview1, &format!("{NOTES}\nhttp = [{{ setting = 'SHOP' }}]"));
    project.write("tests/notes/owner", "fixture");
    let steps = json!([["read_file", "/notes/owner"], ["stream_http", request("GET", &shop.origin())]]);
    let url = format!("SHOP={}", shop.origin());
    let options = ["--setting", "NOTES=./tests/notes/", "--credential", &url, "--credential", "API_KEY=live-key"];
    let recorded = call_steps(&project, steps, &[&options[..], &["--record", "tests/case.json"]].concat());
    assert!(!recorded.stderr.contains("warning"), "{}", recorded.stderr);
    assert_eq!(recorded.json()["data"]["out"][0], "fixture");
    let credentials = json!({ "API_KEY": "recorded-API_KEY", "NOTES": "tests/notes", "SHOP": shop.origin() });
    assert_eq!(project.read_json("tests/case.json")["credentials"], credentials);

    let mut elsewhere = project.command();
    elsewhere.current_dir(project.outside("")).args(["test", "project"]);
    assert_contains(&Finished::of(&mut elsewhere).ok(), "1 passed");
    assert_eq!(shop.seen().len(), 1);
}

#[test]
fn the_author_is_told_of_a_folder_that_is_missing_or_would_not_travel() {
    let project = Project::with_puppet(Flavour::Preview1, NOTES);
    assert_contains(
        &call_steps(&project, read_owner(), &["--setting", "NOTES=gone"]).failed(1),
        "gone, which does not exist",
    );
    assert_contains(&call_steps(&project, read_owner(), &["--setting", "NOTEZ=."]).stderr, "did you mean NOTES?");
    users_folder(&project, "ada");
    let recorded = call_steps(&project, read_owner(), &["--setting", "NOTES=../ada", "--record", "tests/case.json"]);
    assert_contains(&recorded.stderr, "For other machines, record with one in the project");
}

#[test]
fn a_case_changes_only_a_copy_of_its_folder() {
    let project = Project::with_puppet(Flavour::Preview1, &NOTES.replace(" }", ", write = true }"));
    project.write("tests/notes/owner", "fixture");
    let steps = json!([["read_file", "/notes/owner"], ["write_file", "/notes/owner", "changed"]]);
    let data = json!({ "$more": true, "out": ["fixture", null] });
    let case = json!({ "tool": "do", "arguments": { "steps": steps }, "credentials": { "NOTES": "tests/notes" }, "data": data });
    project.write("tests/case.json", case.to_string());
    project.run(&["test"]).ok();
    assert_eq!(project.read("tests/notes/owner"), "fixture");
}
