//! A Node project's packages: the layouts that package managers make, and what `build` installs.

use std::fs;

use serde_json::json;

use super::{build, built_value, eval, project_of, script};
use crate::support::{Finished, Host, Project, assert_contains, symlink};

fn write_package(project: &Project, folder: &str, fields: serde_json::Value, code: &str) {
    project.write(&format!("{folder}/package.json"), fields.to_string());
    project.write(&format!("{folder}/index.js"), code);
}

/// With no registry to fall back on.
fn build_offline(project: &Project, dir: &str) -> Finished {
    // Makes the interpreter, which needs one.
    build(&project_of(&[("tool.js", &script(""))]), &[]);
    let mut command = project.command();
    command.args(["build", dir]).env("npm_config_offline", "true").env("npm_config_cache", project.outside("npm"));
    Finished::of(&mut command)
}

#[test]
fn a_workspace_is_installed_from_its_root_and_runs_no_scripts() {
    let project = project_of(&[("package.json", r#"{"workspaces": ["packages/*"]}"#)]);
    let fields = json!({ "name": "tool", "dependencies": { "@own/words": "*" }, "main": "index.js" });
    write_package(&project, "packages/tool", fields, &script("const words = require('@own/words');"));
    let fields = json!({ "name": "@own/words", "version": "1.0.0", "scripts": { "postinstall": "touch ran" } });
    let code = "module.exports = require('fs').readFileSync(__dirname + '/word.txt', 'utf8');";
    write_package(&project, "packages/words", fields, code);
    project.write("packages/words/word.txt", "own");
    build_offline(&project, "packages/tool").ok();
    assert_eq!(eval(&mut Host::start(project.command().args(["run", "packages/tool"])), "words"), "own");
    assert!(!project.path("packages/words/ran").exists());
}

#[test]
fn a_file_dependency_brings_its_own_and_an_edit_of_it_shows() {
    let project = Project::new();
    let fields = json!({ "dependencies": { "near": "file:../near" }, "main": "index.js" });
    write_package(&project, "tool", fields, &script("const near = require('near');"));
    let fields = json!({ "name": "near", "dependencies": { "far": "file:../far" } });
    write_package(&project, "near", fields, "module.exports = require('far');");
    write_package(&project, "far", json!({ "name": "far" }), "module.exports = 'old';");
    build_offline(&project, "tool").ok();
    project.write("far/index.js", "module.exports = 'new';");
    assert_eq!(built_value(&project, "tool", "near"), "new");
}

#[test]
fn pnpms_links_give_each_package_its_own_version() {
    let first = "const found = [require('outer'), require('inner')];";
    let package = r#"{"dependencies": {"outer": "1", "inner": "2"}}"#;
    let project = project_of(&[("package.json", package), ("pnpm-lock.yaml", ""), ("tool.js", &script(first))]);
    let store = |name: &str, version: u8| format!("node_modules/.pnpm/{name}@{version}/node_modules/{name}");
    let outer = json!({ "dependencies": { "inner": "1" } });
    write_package(&project, &store("outer", 1), outer, "module.exports = require('inner');");
    for version in [1, 2] {
        write_package(&project, &store("inner", version), json!({}), &format!("module.exports = {version};"));
    }
    for (link, target) in [
        ("node_modules/outer", store("outer", 1)),
        ("node_modules/inner", store("inner", 2)),
        ("node_modules/.pnpm/outer@1/node_modules/inner", store("inner", 1)),
    ] {
        symlink(project.path(&target), project.path(link)).unwrap();
    }
    assert_eq!(built_value(&project, ".", "found"), json!([1, 2]));
}

#[test]
fn the_lock_file_decides_the_version_and_is_left_as_it_is() {
    let project = project_of(&[
        ("package.json", r#"{"dependencies": {"ms": "^2.0.0"}}"#),
        ("package-lock.json", r#"{"lockfileVersion": 3, "packages": {"node_modules/ms": {"version": "2.1.1"}}}"#),
        ("tool.js", &script("const ms = require('ms');")),
    ]);
    let lock = project.read("package-lock.json");
    assert_eq!(built_value(&project, ".", "[ms('1s'), require('ms/package.json').version]"), json!([1000, "2.1.1"]));
    assert_eq!(project.read("package-lock.json"), lock);
    assert!(!build(&project, &[]).contains("Installing"));
}

#[test]
fn a_development_dependency_is_installed_only_if_the_program_imports_it() {
    let package = r#"{"devDependencies": {"helper": "file:helper"}, "main": "tool.js"}"#;
    let project = project_of(&[("package.json", package), ("tool.js", &script(""))]);
    write_package(&project, "helper", json!({ "name": "helper" }), "module.exports = 'helps';");
    build(&project, &[]);
    assert!(!project.path("node_modules").exists());
    project.write("tool.js", script("const helper = require('helper');"));
    assert_eq!(built_value(&project, ".", "helper"), "helps");
}

#[test]
fn packages_that_cannot_be_installed_are_named_with_the_fix() {
    let project = project_of(&[("package.json", r#"{"dependencies": {"ms": "2.1.3"}}"#), ("tool.js", &script(""))]);
    let said = build_offline(&project, ".").failed(1);
    assert_contains(&said, "package.json needs `ms`, which is not in node_modules. Run `npm install` in ");

    project.write(".pnp.cjs", "");
    assert_contains(&project.run(&["build"]).failed(1), "nodeLinker: node-modules");
    fs::remove_file(project.path(".pnp.cjs")).unwrap();

    project.write("pnpm-lock.yaml", "");
    let without_tools = Finished::of(project.command().arg("build").env("PATH", project.outside("bin")));
    assert_contains(&without_tools.failed(1), "npm install --global pnpm");

    project.write("package.json", r#"{"dependencies": {"ms": "file:../ms"}}"#);
    assert_contains(&project.run(&["build"]).failed(1), "takes `ms` from ../ms, which does not exist");
}
