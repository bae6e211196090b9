//! examples/text-diff, under its own config: TypeScript and an npm package.

use std::fs;

use serde_json::json;

use crate::support::{Project, assert_contains, build_in_place, repository};

#[test]
fn compares_and_patches() {
    let (folder, project) = (repository().join("examples/text-diff"), Project::new());
    project.write("text-diff.wasm", build_in_place(&folder, "text-diff.wasm"));
    project.write("executa-wasm.toml", fs::read(folder.join("executa-wasm.toml")).unwrap());
    let mut host = project.host();
    let mut data = |tool, arguments| host.invoke(tool, arguments)["result"]["data"].take();

    let compared = data("compare", json!({ "before": "a\nb\n", "after": "a\n```\né\n" }));
    let patch = "--- before\n+++ after\n@@ -1,2 +1,3 @@\n a\n-b\n+```\n+é\n";
    let display = json!({ "blocks": [{ "type": "markdown", "text": format!("````diff\n{patch}````") }] });
    assert_eq!(compared, json!({ "patch": patch, "added": 2, "removed": 1, "_display": display }));
    let unchanged = data("compare", json!({ "before": "a", "after": "a" }));
    assert_eq!(unchanged, json!({ "patch": "", "added": 0, "removed": 0 }));

    // Frames that take many reads and writes, whose edges fall inside characters.
    let (before, after) = ("日本語".repeat(50_000) + "\n", "🦀".repeat(50_001) + "\n");
    let large = data("compare", json!({ "before": before, "after": after }));
    assert!(large.get("_display").is_none());
    assert!(data("apply", json!({ "text": before, "patch": large["patch"] }))["text"] == after);

    let misfit = host.invoke("apply", json!({ "text": "other\n", "patch": patch }));
    assert_eq!(misfit["result"], json!({ "success": false, "error": "the patch does not fit this text" }));
    let refused = host.invoke("apply", json!({ "text": "a\n", "patch": "hello" }));
    assert_contains(refused["error"]["message"].as_str().unwrap(), "`patch`");
    host.finish();
}
