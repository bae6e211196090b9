//! `check` on a project's config, and on what it publishes.

use std::fs;

use serde_json::{Value, json};

use super::check_module::flawed;
use super::fixtures::{PACK_FOR_WINDOWS, edit_json, packable, seal};
use super::report::{Report, assert_covers};
use crate::support::{Project, assert_contains};

const NOT_RUN_HERE: [&str; 2] = ["archive.start", "behaviour.invoke"];
const ARTIFACTS: &str = "/distribution/binary_artifacts";

pub fn packed() -> Project {
    let project = packable("");
    project.run(&PACK_FOR_WINDOWS).ok();
    project
}

fn list(project: &Project, pointer: &str, value: Value) {
    edit_json(project, "executa.json", pointer, value);
}

#[test]
fn a_packed_project_passes() {
    Report::of(&packed(), &[]).assert_clean_but_for_blocked(&NOT_RUN_HERE);
}

#[test]
fn each_mistake_fails_its_rule() {
    const TWINS: &str =
        "[modules.twin]\npath = 'tool.wasm'\n[executa]\nname = 'a'\nversion = '1.0.0'\ndescription = 'A'";
    type Mistake = fn(&Project);
    let cases: [(&str, &str, Mistake); 19] = [
        ("project.config", "line 3", |p| p.configure("memroy = '1GiB'")),
        ("project.mounts", "only on this machine", |p| p.configure("mounts = [{ host = '../hosts', guest = '/h' }]")),
        ("project.settings", "from a connected account", |p| {
            p.configure("http = [{ setting = 'GITHUB_TOKEN' }]");
            p.run(&PACK_FOR_WINDOWS).ok();
        }),
        ("publish.runtime", "on an Agent without node", |p| {
            list(p, "/runtime", json!({ "requires": { "node": ">=22 <23 || ^24.1" } }));
            assert_contains(&p.run(&PACK_FOR_WINDOWS).stderr, "warning: `runtime.requires` fails the install");
        }),
        ("publish.runtime", "\"lts\"", |p| {
            list(p, "/runtime", json!({ "requires": { "node": "lts" }, "fallback": "bundled" }))
        }),
        ("publish.runtime", "`runtime.fallback`", |p| list(p, "/runtime", json!({ "fallback": "warn" }))),
        ("project.describe", "twin", |p| p.configure(TWINS)),
        ("module.loads", "not WebAssembly", |p| drop(p.write("tool.wasm", "fn main() {}"))),
        ("module.loads", "not under [trust]", |p| {
            let stranger = p.run(&["keygen", "../other", "--no-password"]).ok();
            p.configure(&format!("[trust]\nkeys = ['{}']", stranger.trim()));
        }),
        ("publish.listing", "`tool_id` is null", |p| list(p, "/tool_id", Value::Null)),
        ("publish.listing", "a list of arguments", |p| list(p, "/command", json!("executa-wasm run"))),
        ("publish.manifest", "`tools[1].name` is \"undo\", against \"do\"", |p| {
            edit_json(p, "manifest.json", "/tools/1/name", json!("undo"));
        }),
        ("publish.manifest", "no describe.json", |p| list(p, "/manifest_file", json!("describe.json"))),
        ("publish.version", "\"0.9.0\"", |p| list(p, "/version", json!("0.9.0"))),
        ("publish.distribution", "has no file", |p| fs::remove_dir_all(p.path("dist")).unwrap()),
        ("publish.distribution", "exactly one", |p| list(p, "/distribution/binary_urls", json!({ "any": "u" }))),
        ("publish.distribution", "not a platform key", |p| list(p, &format!("{ARTIFACTS}/win64"), json!({}))),
        ("publish.distribution", "\"zip\"", |p| list(p, &format!("{ARTIFACTS}/windows-x86_64/format"), json!("raw"))),
        ("publish.distribution", "names none", |p| list(p, "/distribution", json!({ "active": "a", "profiles": {} }))),
    ];
    assert_covers(&["project.", "publish.", "module."], cases.iter().map(|case| case.0).chain(["module.seal"]));
    for (rule, text, mistake) in cases {
        let project = packed();
        mistake(&project);
        Report::of(&project, &[]).assert_fails_only(rule, text);
    }

    let project =
        flawed(r#"env.MANIFEST = '{"version":"2.0.0","description":"","tools":[{"name":"a","description":"A"}]}'"#);
    seal(&project, "tool.wasm");
    Report::of(&project, &[]).assert_fails_only("module.seal", "`description` is \"Errs.\", against \"\"");
}

#[test]
fn no_guest_runs_with_a_mount_that_the_host_refuses() {
    let steps = r#"args = ['[["write_file", "/all/touched", ""]]']"#;
    let project = packable(&format!("{steps}\nmounts = [{{ host = '.', guest = '/all', write = true }}]"));
    Report::of(&project, &[]).assert_fails_only("project.config", "is writable and holds the config");
    assert!(!project.path("touched").exists());
}

#[test]
fn an_artifacts_path_may_hold_placeholders() {
    let project = packed();
    list(&project, &format!("{ARTIFACTS}/windows-x86_64/path"), json!("dist/notes-{version}-{platform}.zip"));
    Report::of(&project, &[]).assert_clean_but_for_blocked(&NOT_RUN_HERE);
}

#[test]
fn json_files_are_read_as_people_save_them() {
    let project = packed();
    for name in ["executa.json", "manifest.json"] {
        let clean = format!("{:#}", project.read_json(name));
        let windows = format!("\u{feff}{}\r\n", clean.replace('\n', "\r\n"));
        for bytes in [windows.clone().into_bytes(), windows.encode_utf16().flat_map(u16::to_le_bytes).collect()] {
            project.write(name, bytes);
            Report::of(&project, &[]).assert_clean_but_for_blocked(&NOT_RUN_HERE);
        }

        let rule = if name == "executa.json" { "publish.listing" } else { "publish.manifest" };
        project.write(name, clean.replacen('\n', "\n  // Ours.\n", 1));
        Report::of(&project, &[]).assert_fails_only(rule, &format!("{name}: line 2: JSON allows no comments"));
        assert_contains(&project.run(&PACK_FOR_WINDOWS).failed(1), &format!("{name}: line 2: JSON allows no comments"));
        project.write(name, clean);
    }
}
