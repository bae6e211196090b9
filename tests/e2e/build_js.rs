//! `build` on JavaScript projects. docs/javascript.md takes a new one through `new`, `build` and `call`.

use std::fs;
use std::os::unix::fs::symlink;

use serde_json::Value;

use crate::support::{Finished, Project, assert_contains};

/// A project that needs nothing installed.
fn project_with(package: &str) -> Project {
    let project = Project::new();
    project.write("package.json", package);
    project
}

#[test]
fn a_missing_toolchain_is_named_with_its_install_command() {
    let project = project_with("{}");
    project.write("main.js", "");
    let bin = project.outside("bin");
    fs::create_dir(&bin).unwrap();
    let complaint = || Finished::of(project.command().arg("build").env("PATH", &bin)).failed(1);
    assert_contains(&complaint(), "needs Node.js");

    let node = Finished::of(project.program("node").args(["--print", "process.execPath"])).ok();
    symlink(node.trim(), bin.join("node")).unwrap();
    let tested: Value = serde_json::from_str(include_str!("../../guest-sdk/js/toolchain/package.json")).unwrap();
    let packages = ["@bytecodealliance/componentize-js", "esbuild"]
        .map(|name| format!("{name}@{}", tested["dependencies"][name].as_str().unwrap()));
    let install = format!("npm install --global --ignore-scripts {}", packages.join(" "));
    assert_contains(&complaint(), &install);
    assert_contains(include_str!("../../docs/javascript.md"), &install);
}

#[test]
fn a_program_that_cannot_be_bundled_is_refused_with_the_place() {
    let project = project_with(r#"{"main": "src/tool.ts"}"#);
    for (source, complaint) in [
        ("import fs from 'node:fs'; fs.rmSync;", "\"node:fs\" is part of Node.js"),
        ("import path from 'path'; path.sep;", "\"path\" is part of Node.js"),
        ("import './nonesuch.js';", "Could not resolve \"./nonesuch.js\""),
        ("const a: = 1;", "Unexpected \"=\""),
    ] {
        project.write("src/tool.ts", source);
        let said = project.run(&["build"]).failed(1);
        assert_contains(&said, complaint);
        assert_contains(&said, "src/tool.ts:1:");
    }
}

#[test]
fn a_package_json_that_leads_nowhere_is_refused() {
    for (package, complaint) in
        [("{}", "no main.ts or main.js"), (r#"{"main": "gone.js"}"#, "gone.js"), ("{", "package.json")]
    {
        assert_contains(&project_with(package).run(&["build"]).failed(1), complaint);
    }
}
