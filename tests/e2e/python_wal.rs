//! SQLite's WAL mode in the sandbox: within an instance, between instances, and after a native program.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use crate::python_library::{call, compare, natively, project, seen};
use crate::support::{Host, Project, assert_contains};

const RUN: &str = "logs_sandbox_run";
const PATH: &str = "/home/rows.db";
const CREATE: &str = "pragma journal_mode=wal; create table t(a);";
const ADD: &str = "insert into t values (zeroblob(3000));";

/// How many rows there are afterwards, in a database that is intact.
#[track_caller]
fn rows_after(program: &mut Host, path: impl AsRef<Path>, script: &str) -> usize {
    rows(&call(program, RUN, json!({ "path": path.as_ref(), "script": script })))
}

#[track_caller]
fn rows(seen: &[String]) -> usize {
    seen[0].strip_prefix('(').and_then(|text| text.strip_suffix(", 'ok')")?.parse().ok()).expect(&seen[0])
}

#[track_caller]
fn error_of(host: &mut Host, arguments: Value) -> String {
    let response = host.invoke(RUN, arguments);
    response["result"]["error"].as_str().unwrap_or_else(|| panic!("{response}")).into()
}

fn hang_after(host: &mut Host, script: &str) {
    host.begin("invoke", json!({ "tool": RUN, "arguments": { "path": PATH, "script": script, "hang": true } }));
    host.await_log("hanging");
}

fn files(folder: &Path) -> Vec<String> {
    let names = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let mut names = Vec::from_iter(names);
    names.sort();
    names
}

fn mounting(folder: &Path, write: bool) -> Project {
    project(&format!("mounts = [{{ host = {folder:?}, guest = '/data', write = {write} }}]"))
}

#[test]
fn wal_and_full_text_search_are_as_they_are_natively() {
    compare("logs");
}

#[test]
fn instances_that_keep_their_connections_see_each_others_rows() {
    let project = project("");
    let mut hosts = [project.host(), project.host(), project.host()];
    rows_after(&mut hosts[0], PATH, CREATE);
    // Through many checkpoints and restarts of the log, each by another instance than the last.
    let script = format!("pragma wal_autocheckpoint=8; {ADD}");
    for added in 1..=60 {
        assert_eq!(rows_after(&mut hosts[added % 3], PATH, &script), added);
    }
    let home = project.home("tool");
    assert!(fs::metadata(home.join("rows.db-wal")).unwrap().len() < 30 * 4096);

    let [one, mut other, mut third] = hosts;
    one.finish();
    assert_eq!(files(&home), ["rows.db"]);
    assert_eq!([rows_after(&mut other, PATH, ADD), rows_after(&mut third, PATH, ADD)], [61, 62]);
}

#[test]
fn the_instances_of_a_pool_write_at_once_and_lose_nothing() {
    let project = project("mode = 'pool'\ninstances = 3");
    let mut host = project.host();
    rows_after(&mut host, PATH, CREATE);
    let script = format!("pragma wal_autocheckpoint=20; pragma synchronous=off; {}", ADD.repeat(10));
    let params = json!({ "tool": RUN, "arguments": { "path": PATH, "script": script } });
    for id in [(); 30].map(|()| host.begin("invoke", params.clone())) {
        rows(&seen(&host.response(id)));
    }
    assert_eq!(rows_after(&mut host, PATH, ""), 300);
}

#[test]
fn a_killed_instance_keeps_what_it_committed_and_no_more() {
    let project = project("");
    let (mut killed, mut other) = (project.host(), project.host());
    rows_after(&mut other, PATH, &format!("{CREATE} {ADD}"));
    hang_after(&mut killed, &format!("{ADD} pragma cache_size=2; begin; {}", ADD.repeat(50)));
    assert_contains(&error_of(&mut other, json!({ "path": PATH, "timeout": 0 })), "database is locked");
    drop(killed);
    assert_eq!(rows_after(&mut other, PATH, ADD), 3);
}

#[test]
fn a_database_that_a_native_program_left_opens_whole() {
    let outside = project("");
    let folder = outside.outside("data");
    fs::create_dir(&folder).unwrap();
    let (database, mut native) = (folder.join("rows.db"), natively(&outside));
    rows_after(&mut native, &database, &format!("{CREATE} {}", ADD.repeat(3)));
    drop(native);
    assert_eq!(files(&folder), ["rows.db", "rows.db-shm", "rows.db-wal"]);

    let (reader, writer) = (mounting(&folder, false), mounting(&folder, true));
    let mut reading = reader.host();
    assert_eq!(rows_after(&mut reading, "/data/rows.db", ""), 3);
    assert_contains(&error_of(&mut reading, json!({ "path": "/data/rows.db", "script": ADD })), "readonly database");

    let (log, mut writing) = (fs::read(folder.join("rows.db-wal")).unwrap(), writer.host());
    assert_eq!(rows_after(&mut writing, "/data/rows.db", ""), 3);
    writing.finish();
    assert!(fs::read(folder.join("rows.db-wal")).unwrap() == log, "the native program might still have been running");
    assert_eq!(rows_after(&mut writer.host(), "/data/rows.db", ADD), 4);
    assert_eq!(rows_after(&mut reading, "/data/rows.db", ""), 4);

    // Now it ends well, which removes the log.
    let mut native = natively(&outside);
    assert_eq!(rows_after(&mut native, &database, ADD), 5);
    native.finish();
    assert!(!folder.join("rows.db-wal").exists());
    for mut host in [reading, reader.host()] {
        assert_eq!(rows_after(&mut host, "/data/rows.db", ""), 5);
        let log = host.finish();
        assert!(!log.contains("rows.db-"), "{log}");
    }
}

#[test]
fn a_native_program_may_use_a_database_between_two_calls() {
    let project = project("");
    let mut host = project.host();
    rows_after(&mut host, PATH, CREATE);
    for round in 1..=3 {
        let mut native = natively(&project);
        assert_eq!(rows_after(&mut native, project.home("tool").join("rows.db"), ADD), 2 * round - 1);
        native.finish();
        assert_eq!(rows_after(&mut host, PATH, ADD), 2 * round);
    }
    drop(host);
    assert_eq!(rows_after(&mut project.host(), PATH, ""), 6);
}

#[test]
fn a_native_program_that_stays_open_and_idle_costs_no_row() {
    let project = project("");
    let (mut host, mut native) = (project.host(), natively(&project));
    rows_after(&mut host, PATH, &format!("{CREATE} {ADD}"));
    assert_eq!(rows_after(&mut native, project.home("tool").join("rows.db"), ""), 1);
    assert_eq!(rows_after(&mut host, PATH, &ADD.repeat(5)), 6);
    let exclusively = json!({ "path": PATH, "timeout": 0, "script": "pragma locking_mode=exclusive" });
    assert_contains(&error_of(&mut project.host(), exclusively), "database is locked");
    native.finish();
    assert_eq!(rows_after(&mut host, PATH, ""), 6);
}

#[test]
fn a_connection_fails_once_its_database_is_replaced_or_has_left_wal_mode() {
    let removed = |home: &Path| files(home).iter().for_each(|name| fs::remove_file(home.join(name)).unwrap());
    for (removes, script) in [(true, CREATE), (false, "pragma journal_mode=delete; delete from t;")] {
        let project = project("");
        let (mut old, mut new) = (project.host(), project.host());
        rows_after(&mut old, PATH, &format!("{CREATE} {}", ADD.repeat(3)));
        if removes {
            removed(&project.home("tool"));
        }
        assert_eq!(rows_after(&mut new, PATH, &format!("{script} {ADD}")), 1);
        assert_contains(&error_of(&mut old, json!({ "path": PATH, "script": ADD })), "disk I/O error");
        assert_eq!(rows(&call(&mut old, RUN, json!({ "path": PATH, "script": ADD, "anew": true }))), 2);
        old.finish();
        assert_eq!(rows_after(&mut new, PATH, ""), 2);
    }
}
