//! examples/notes, from its source to a user's machine, and through an update that goes wrong.

use std::collections::BTreeSet;
use std::fs;

use serde_json::{Value, json};

use super::agent::Agent;
use super::fixtures::{own_platform, serve};
use crate::support::{Finished, Host, Project, assert_contains, repository, shared_folder};

const ID: &str = "tool-example-notes-1a2b3c4d";
const CALLS_AT_ONCE: usize = 8;

/// The example, as a project of its own.
fn example() -> Project {
    let (project, folder) = (Project::new(), repository().join("examples/notes"));
    let files = [
        "Cargo.toml",
        "executa-wasm.toml",
        "src/main.rs",
        "tests/search.json",
        "tests/notes/flat.md",
        "tests/notes/money/budget.txt",
    ];
    files.iter().for_each(|file| _ = project.write(file, fs::read(folder.join(file)).unwrap()));
    project.edit("Cargo.toml", "../..", repository().to_str().unwrap());
    project.write("Cargo.lock", fs::read(repository().join("Cargo.lock")).unwrap());
    project
}

fn build_and_sign(project: &Project) {
    Finished::of(project.command().arg("build").env("CARGO_TARGET_DIR", shared_folder("projects"))).ok();
    project.run(&["sign", "notes.wasm", "--key", "../key"]).ok();
}

fn begin_search(host: &mut Host, folder: &str) -> u64 {
    let context = json!({ "credentials": { "NOTES_FOLDER": folder } });
    host.begin("invoke", json!({ "tool": "search", "arguments": { "query": "rent" }, "context": context }))
}

fn has_found(response: &Value) -> bool {
    response["result"]["data"]["matches"] == json!([{ "note": "home.md", "line": 1, "text": "Pay the rent" }])
}

#[test]
fn it_is_packed_installed_set_up_and_rolled_back_under_load() {
    let project = example();
    let updates = serve(project.outside(""));
    let key = project.run(&["keygen", "../key", "--no-password"]).ok();
    let update = format!("update = {{ url = '{}/release/notes.wasm', every = '20ms' }}", updates.origin());
    project.write(
        "executa-wasm.toml",
        format!("{}{update}\n[trust]\nkeys = ['{}']\n", project.read("executa-wasm.toml"), key.trim()),
    );
    build_and_sign(&project);
    assert_eq!(project.read_json("manifest.json")["credentials"][0]["sensitive"], false);
    assert_contains(&project.run(&["test"]).ok(), "2 passed");
    assert_contains(&project.run(&["pack"]).stderr, "read the files in the folder that you enter as NOTES_FOLDER");

    let agent = Agent { home: project.outside("user") };
    agent.install(ID, "1.0.0", &project.path(&format!("dist/notes-1.0.0-{}.tar.gz", own_platform())));
    fs::create_dir_all(agent.home.join("My Notes")).unwrap();
    fs::write(agent.home.join("My Notes/home.md"), "Pay the rent\n").unwrap();
    project.edit("Cargo.toml", "1.0.0", "1.1.0");
    project.edit("src/main.rs", "if words.is_empty()", "if words[1].is_empty()");
    build_and_sign(&project);

    let mut host = agent.start(ID);
    let form = host.request("describe", json!({}))["result"]["credentials"][0].take();
    assert_contains(form["description"].as_str().unwrap(), "read all that is in this folder");
    let id = begin_search(&mut host, "~/Notes");
    assert_contains(host.response(id)["error"]["message"].as_str().unwrap(), "Notes, which does not exist");

    // Searches are under way from before the update is offered until well after it is undone.
    let mut open = BTreeSet::from_iter((0..CALLS_AT_ONCE).map(|_| begin_search(&mut host, "~/My Notes/")));
    let (mut answered, mut traps, mut found_since) = (0, 0, 0);
    while !open.is_empty() {
        let response = host.next_frame();
        assert!(open.remove(&response["id"].as_u64().unwrap()), "a second answer: {response}");
        if has_found(&response) {
            found_since += 1;
        } else {
            assert_eq!(response["error"]["data"]["errorCode"], "GUEST_TRAP", "{response}");
            (traps, found_since) = (traps + 1, 0);
        }
        answered += 1;
        if answered == 50 {
            fs::rename(project.path("notes.wasm"), project.outside("notes.wasm")).unwrap();
        }
        open.extend((traps == 0 || found_since < 50).then(|| begin_search(&mut host, "~/My Notes/")));
    }
    let module = host.module_where("notes", |_| true);
    assert_eq!((&module["version"], &module["rolled_back"]["version"]), (&json!("1.0.0"), &json!("1.1.0")));
    assert_contains(&host.finish(), "was rolled back from 1.1.0 to 1.0.0");

    let mut host = agent.start(ID);
    let id = begin_search(&mut host, "~/My Notes");
    assert!(has_found(&host.response(id)));
    assert_contains(&Finished::of(agent.command(ID).arg("rollback")).failed(1), "the installed version serves");
}
