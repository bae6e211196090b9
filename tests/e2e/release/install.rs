//! An archive of the real binary, installed, started and upgraded as the Agent does it.

use std::fs;
use std::path::PathBuf;

use serde_json::json;

use super::agent::Agent;
use super::fixtures::{own_platform, packable, release};
use super::report::Report;
use crate::support::{BINARY, Project, assert_contains};

fn pack(project: &Project, version: &str, words: &str) -> (PathBuf, String) {
    release(project, version);
    project.write("assets/words.txt", words);
    let finished = project.run(&["pack"]);
    let warnings = finished.stderr.clone();
    let archive = PathBuf::from(finished.ok().trim());
    assert!(archive.ends_with(format!("dist/notes-{version}-{}.tar.gz", own_platform())));
    (archive, warnings)
}

#[test]
fn an_installed_tool_keeps_its_home_through_an_upgrade() {
    const ID: &str = "tool-example-notes-1a2b3c4d";
    let project = packable("mounts = [{ host = 'assets', guest = '/data' }]");
    let agent = Agent { home: project.outside("user") };
    let (first, warnings) = pack(&project, "1.0.0", "apple");
    // The binary under test is linked against this machine's glibc.
    assert_contains(&warnings, "host needs glibc 2.");
    let (second, _) = pack(&project, "2.0.0", "pear");
    Report::of(&project, &["--invoke", "echo"]).assert_clean_but_for_blocked(&[]);
    fs::remove_dir_all(project.path("assets")).unwrap();
    fs::remove_file(project.path("tool.wasm")).unwrap();

    agent.install(ID, "1.0.0", &first);
    assert!(fs::read(agent.launcher(ID)).unwrap() == fs::read(BINARY).unwrap());
    let mut host = agent.start(ID);
    let steps = json!([["version"], ["read_file", "/data/words.txt"], ["write_file", "/home/note", "kept"]]);
    assert_eq!(host.steps(steps), json!(["1.0.0", "apple", null]));
    assert!(host.steps(json!([["write_file", "/data/words.txt", "x"]]))[0]["error"].is_string());
    host.finish();

    agent.install(ID, "2.0.0", &second);
    fs::remove_dir_all(agent.tool(ID).join("v1.0.0")).unwrap();
    let mut host = agent.start(ID);
    assert_eq!(host.request("describe", json!({}))["result"]["version"], "2.0.0");
    let steps = json!([["version"], ["read_file", "/data/words.txt"], ["read_file", "/home/note"]]);
    assert_eq!(host.steps(steps), json!(["2.0.0", "pear", "kept"]));
    host.finish();

    agent.install("tool-other-notes-5e6f7a8b", "2.0.0", &second);
    assert_eq!(agent.start("tool-other-notes-5e6f7a8b").steps(json!([["list", "/home"]])), json!([[]]));
}
