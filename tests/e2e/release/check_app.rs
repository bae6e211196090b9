//! `check` on an Anna App: the example's own files, with one mistake at a time.

use std::fs;

use serde_json::json;

use super::fixtures::edit_json;
use super::report::{Report, assert_covers};
use crate::support::{Project, assert_contains, repository};

/// Without the tool's config, so that nothing needs building.
fn example() -> Project {
    let project = Project::new();
    for file in ["app.json", "manifest.json", "bundle/index.html", "bundle/app.js"] {
        project.write(file, fs::read(repository().join("examples/anna-app").join(file)).unwrap());
    }
    for file in ["executas/quote/executa.json", "executas/quote/manifest.json"] {
        project.write(file, fs::read(repository().join("examples/anna-app").join(file)).unwrap());
    }
    project
}

/// Makes it an App of an older schema, whose page may call these tools.
fn offer(project: &Project, schema: u32, tools: &[&str]) {
    edit_json(project, "manifest.json", "/schema", json!(schema));
    edit_json(project, "manifest.json", "/permissions", json!(["tools.invoke"]));
    edit_json(project, "manifest.json", "/ui/host_api", json!({ "tools": tools }));
}

#[test]
fn schemas_1_to_4_pass_each_with_its_own_keys() {
    let project = example();
    edit_json(&project, "manifest.json", "/storage", json!({ "scopes": { "user": "rw" } }));
    edit_json(&project, "manifest.json", "/ui/host_api", json!({ "share": true, "agent": { "tools": ["*"] } }));
    for schema in (1..=4).rev() {
        if schema < 4 {
            offer(&project, schema, &["required:bundled:quote"]);
        }
        let report = Report::of(&project, &[]);
        assert!(report.rules("FAIL").is_empty() && report.about("app.schema").ends_with(&format!("schema {schema}")));
    }
}

#[test]
fn the_example_passes_and_its_tool_is_checked_too() {
    let project = example();
    let report = Report::of(&project, &[]);
    report.assert_clean_but_for_blocked(&["project.config", "publish.distribution", "publish.manifest"]);
    assert_contains(&report.about("app.page"), "[\"quote\"]");

    project.edit("executas/quote/manifest.json", "\"integer\"", "\"int\"");
    Report::of(&project, &["app.json"]).assert_fails_only("manifest.types", "quantity");
}

#[test]
fn each_mistake_fails_its_rule() {
    type Mistake = fn(&Project);
    let cases: [(&str, &str, Mistake); 19] = [
        ("app.files", "app.json: line 10: JSON allows no trailing comma", |p| {
            p.edit("app.json", "quote\" }", "quote\" },")
        }),
        ("app.files", "create the file", |p| fs::remove_file(p.path("manifest.json")).unwrap()),
        ("app.schema", "`schema` is 5", |p| edit_json(p, "manifest.json", "/schema", json!(5))),
        ("app.schema", "no `permissions`", |p| edit_json(p, "manifest.json", "/permissions", json!([]))),
        ("app.schema", "no `host_capabilities`", |p| edit_json(p, "manifest.json", "/host_capabilities", json!([]))),
        ("app.schema", "no `ui.host_api.tools`", |p| {
            edit_json(p, "manifest.json", "/ui/host_api", json!({ "tools": [] }))
        }),
        ("app.schema", "did you mean `storage`", |p| edit_json(p, "manifest.json", "/storge", json!({}))),
        ("app.schema", "`storage.scopes`", |p| {
            edit_json(p, "manifest.json", "/storage", json!({ "scopes": { "user": "read" } }))
        }),
        ("app.executas", "listed twice", |p| {
            edit_json(p, "manifest.json", "/optional_executas", json!([{ "tool_id": "bundled:quote" }]));
        }),
        ("app.folders", "executas/qoute", |p| p.edit("app.json", "executas/quote", "executas/qoute")),
        ("app.executas", "needs `bundled:other`", |p| {
            edit_json(p, "manifest.json", "/optional_executas", json!([{ "tool_id": "bundled:other" }]));
        }),
        ("app.executas", "bundles `other`", |p| {
            edit_json(p, "app.json", "/bundled_executas/other", json!({ "path": "executas/quote" }));
        }),
        ("app.host-api", "required:bundled:qoute", |p| offer(p, 3, &["required:*", "required:bundled:qoute"])),
        ("app.entry", "main.html", |p| p.edit("manifest.json", "index.html", "main.html")),
        ("app.entry", "../app.json", |p| edit_json(p, "manifest.json", "/ui/views/0/entry", json!("../app.json"))),
        ("app.page", "app.js looks up `Quote`", |p| p.edit("bundle/app.js", "[\"quote\"]", "[\"Quote\"]")),
        ("app.page", "may not call", |p| offer(p, 3, &["optional:*"])),
        ("app.page", "no entry page loads", |p| p.edit("bundle/index.html", "anna-tool-ids.js", "ids.js")),
        ("app.page", "never reads", |p| p.edit("bundle/app.js", "window.__ANNA_TOOL_IDS__?.[\"quote\"] ?? ", "")),
    ];
    assert_covers(&["app."], cases.map(|case| case.0));
    for (rule, text, mistake) in cases {
        let project = example();
        mistake(&project);
        Report::of(&project, &[]).assert_fails_only(rule, text);
    }
}

#[test]
fn inspect_tells_what_each_bundled_tool_may_do() {
    let project = example();
    assert_contains(&project.run(&["inspect"]).ok(), "executas/quote: it has no executa-wasm.toml, so it is a native");
    project.write("executas/quote/executa-wasm.toml", "[modules.quote]\npath = 'quote.wasm'");
    assert_contains(&project.run(&["inspect"]).ok(), "executas/quote\nModule \"quote\" may:");
}

#[test]
fn a_computed_handle_is_blocked() {
    let project = example();
    project.edit("bundle/app.js", "[\"quote\"]", "[location.hash]");
    assert!(Report::of(&project, &[]).rules("BLOCKED").contains(&"app.page"));
}
