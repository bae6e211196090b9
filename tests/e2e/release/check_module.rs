//! `check` on a module's behaviour and manifest.

use std::{fs, thread};

use serde_json::{Value, json};

use super::fixtures::set;
use super::report::{Report, assert_covers};
use crate::support::{Flavour, Project, assert_contains, in_both_flavours, rust_guest};

const UNRELEASED: [&str; 6] = [
    "behaviour.invoke",
    "module.seal",
    "publish.distribution",
    "publish.listing",
    "publish.manifest",
    "publish.version",
];

pub fn flawed(settings: &str) -> Project {
    Project::with_module(&fs::read(rust_guest("test-guests", "flawed", Some(Flavour::Preview1))).unwrap(), settings)
}

fn a_sound_module_passes(flavour: Flavour) {
    let project = Project::with_puppet(flavour, "");
    Report::of(&project, &["tool.wasm"]).assert_clean_but_for_blocked(&UNRELEASED[..2]);
    Report::of(&project, &[]).assert_clean_but_for_blocked(&UNRELEASED);
}
in_both_flavours!(a_sound_module_passes);

#[test]
fn each_flaw_fails_its_rule() {
    let cases = [
        ("silent", "behaviour.answers", "`initialize` got no response"),
        ("no-describe", "behaviour.answers", "`describe` was answered with"),
        ("no-flush", "behaviour.flush", "once stdin had closed"),
        ("no-newline", "behaviour.flush", "end each frame with a newline"),
        ("pretty", "behaviour.frames", "several lines"),
        ("null-error", "behaviour.frames", "both `result` and `error`"),
        ("banner", "behaviour.stdout", "Listening"),
        ("json-log", "behaviour.stdout", "level"),
        ("id-as-text", "behaviour.ids", "had the id 0, and its response has \"0\""),
        ("one-shot", "behaviour.alive", "exited with status 0 with stdin open"),
        ("wrong-code", "behaviour.unknown-method", "-32603"),
        ("lingers", "behaviour.eof", "still running"),
        ("exit-status", "behaviour.eof", "status 3"),
        ("bare-result", "behaviour.invoke", "Anna counts as a failure"),
        ("scalar-data", "behaviour.invoke", "make `data` an object"),
        ("tool-fails", "behaviour.invoke", "out of paper"),
    ];
    assert_covers(&["behaviour."], cases.map(|case| case.1));
    // Side by side, because several of them make `check` wait.
    thread::scope(|scope| {
        for (flaw, rule, text) in cases {
            scope.spawn(move || {
                let arguments: &[_] = if rule == "behaviour.invoke" { &["--invoke", "work"] } else { &[] };
                Report::of(&flawed(&format!("env.FLAW = '{flaw}'")), arguments).assert_fails_only(rule, text);
            });
        }
    });
}

#[test]
fn what_a_dead_module_could_not_show_is_blocked() {
    let report = Report::of(&Project::with_puppet(Flavour::Preview1, r#"args = ['[["panic", "no disk"]]']"#), &[]);
    report.assert_fails_only("behaviour.alive", "no disk");
    assert_eq!(report.rules("PASS"), ["module.loads", "project.config", "project.mounts"]);
}

#[test]
fn a_module_that_floods_stdout_is_stopped() {
    let project = Project::with_puppet(Flavour::Preview1, r#"args = ['[["forever", [["print", "noise\n"]]]]']"#);
    assert_eq!(Report::of(&project, &[]).rules("FAIL"), ["behaviour.answers", "behaviour.stdout"]);
}

#[test]
fn a_tool_runs_only_when_asked() {
    let project = flawed("");
    let unasked = Report::of(&project, &[]);
    assert!(!unasked.stderr.contains("the tool ran"));
    unasked.assert_clean_but_for_blocked(&UNRELEASED);

    let asked = Report::of(&project, &["--invoke", "work={}"]);
    assert_contains(&asked.stderr, "the tool ran");
    asked.assert_clean_but_for_blocked(&UNRELEASED[1..]);

    Report::of(&project, &["--invoke", "wrok"]).assert_fails_only("behaviour.invoke", "`wrok`");
    assert_contains(&project.run(&["check", "--invoke", "work=name"]).failed(2), "not a JSON object");
}

#[test]
fn a_tool_that_needs_anna_is_blocked_and_leaves_home_alone() {
    let project = Project::with_puppet(Flavour::Preview1, "");
    let gives_up = r#"{"jsonrpc":"2.0","id":$ID,"result":{"success":false,"error":"no storage"}}"#;
    let steps = json!([
        ["write_file", "/home/a", "b"],
        ["call", "storage/get", {}],
        ["print", format!("{gives_up}\n")],
        ["no_answer"]
    ]);
    let report = Report::of(&project, &["--invoke", &format!("do={}", json!({ "steps": steps }))]);
    report.assert_clean_but_for_blocked(&UNRELEASED);
    assert_contains(&report.about("behaviour.invoke"), "needs reverse calls");
    assert_eq!(project.host().steps(json!([["list", "/home"]])), json!([[]]));
}

fn manifest() -> Value {
    let parameter = json!({ "name": "count", "type": "integer", "description": "How many." });
    let tool = json!({ "name": "list", "description": "Lists.", "parameters": [parameter] });
    json!({ "name": "notes", "display_name": "Notes", "version": "1.0.0", "description": "Keeps notes.", "tools": [tool] })
}

#[test]
fn each_manifest_mistake_fails_its_rule() {
    let with = |pointer, value| {
        let mut manifest = manifest();
        set(&mut manifest, pointer, value);
        manifest
    };
    let cases = [
        (json!({ "manifest": manifest() }), "manifest.envelope", "wrapped"),
        (with("/version", json!("1")), "manifest.version", "SemVer"),
        (with("/description", Value::Null), "manifest.labels", "`description`"),
        (with("/credentials", json!(["KEY"])), "manifest.credentials", "`name`"),
        (with("/host_capabilities", json!(["storage"])), "manifest.capabilities", "aps.kv"),
        (with("/storage", json!("user")), "manifest.storage", "scopes"),
        (with("/tools", json!([])), "manifest.tools", "at least one"),
        (with("/tools/0/timeout", json!("60s")), "manifest.timeouts", "whole seconds"),
        (with("/tools/0/parameters", json!({ "type": "object" })), "manifest.parameters", "JSON Schema"),
        (with("/tools/0/parameters/0/type", json!("int")), "manifest.types", "use \"integer\""),
        (with("/tools/0/parameters/0/default", json!("1")), "manifest.values", "`default`"),
    ];
    assert_covers(&["manifest."], cases.iter().map(|case| case.1).chain(["manifest.file"]));
    for (manifest, rule, text) in cases {
        Report::of(&flawed(&format!("env.MANIFEST = '{manifest}'")), &[]).assert_fails_only(rule, text);
    }

    let project = Project::new();
    project.write("manifest.json", "{\n  \"tools\": [],\n}");
    Report::of(&project, &["manifest.json"])
        .assert_fails_only("manifest.file", "line 2: JSON allows no trailing comma");
}

#[test]
fn an_oddity_is_a_note() {
    let mut manifest = manifest();
    set(&mut manifest, "/tools/0/parameters/0/type", json!("object"));
    set(&mut manifest, "/tools/0/parameters/0/properties", json!({}));
    let project = Project::new();
    project.write("manifest.json", manifest.to_string());
    let report = Report::of(&project, &["manifest.json"]);
    report.assert_clean_but_for_blocked(&[]);
    assert_contains(&report.about("manifest.parameters"), "Anna ignores `properties`");
}

#[test]
fn the_terminal_gets_each_verdict_with_its_fix_and_no_control_characters() {
    let mut manifest = manifest();
    set(&mut manifest, "/tools/0/name", json!("\u{1b}[2Jlist"));
    set(&mut manifest, "/tools/0/timeout", json!(0));
    let finished = flawed(&format!("env.MANIFEST = '{manifest}'")).run(&["check"]);
    assert_eq!(finished.code, Some(1));
    let lines: Vec<_> = finished.stdout.lines().map(|line| Vec::from_iter(line.split_whitespace()).join(" ")).collect();
    assert_contains(
        &lines.join("\n"),
        "FAIL manifest.timeouts `timeout` of tool ` [2Jlist` is 0\nfix: give whole seconds above 0, such as 60\n",
    );
    assert_eq!(lines.last().unwrap(), "21 PASS, 1 FAIL, 7 BLOCKED");
}

#[test]
fn a_path_that_is_nothing_to_check_is_a_usage_error() {
    let project = Project::new();
    assert_contains(&project.run(&["check"]).failed(2), "holds no executa-wasm.toml");
    assert_contains(&project.run(&["check", "absent.wasm"]).failed(2), "absent.wasm cannot be read");
}
