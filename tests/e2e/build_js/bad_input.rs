//! What stops a build, and what ends an instance.

use std::fs;

use serde_json::json;

use super::{build, built_value, es_module, eval, project_of, script};
use crate::support::{Finished, assert_contains, failure};

#[test]
fn a_missing_toolchain_is_named_with_its_install_command() {
    let project = project_of(&[("tool.js", &script(""))]);
    let said = Finished::of(project.command().arg("build").env("PATH", project.outside("bin"))).failed(1);
    assert_contains(&said, "needs Node.js");
}

#[test]
fn a_program_that_cannot_load_is_refused_with_the_file_the_cause_and_the_fix() {
    let project = project_of(&[("package.json", r#"{"main": "src/tool.ts"}"#), ("src/tool.ts", &es_module(""))]);
    build(&project, &[]);
    let before = fs::read(project.path("project.wasm")).unwrap();
    for (line, cause, fix) in [
        ("import './nonesuch.js';", "./nonesuch.js", "create the file"),
        ("import '@no/such/part';", "@no/such", "npm install @no/such"),
        ("const a: = 1;", "Unexpected", "Correct it"),
    ] {
        project.write("src/tool.ts", es_module(&format!("\n{line}")));
        let said = project.run(&["build"]).failed(1);
        ["src/tool.ts:2: ", cause, fix].iter().for_each(|part| assert_contains(&said, part));
    }
    assert!(fs::read(project.path("project.wasm")).unwrap() == before);
}

#[test]
fn a_native_addon_stops_the_build_unless_it_is_optional() {
    let project = project_of(&[
        ("package.json", r#"{"dependencies": {"fast": "1"}}"#),
        ("node_modules/fast/package.json", "{}"),
        ("node_modules/fast/index.js", "module.exports = require('./build/Release/fast.node');"),
        ("node_modules/fast/build/Release/fast.node", "\x7fELF"),
        ("tool.js", &script("require('fast');")),
    ]);
    let said = project.run(&["build"]).failed(1);
    for part in ["tool.js:1: fast", "native addon", "plain JavaScript"] {
        assert_contains(&said, part);
    }
    project.write("tool.js", script("let fast; try { fast = require('fast'); } catch { fast = 'absent'; }"));
    assert_eq!(built_value(&project, ".", "fast"), "absent");
}

#[test]
fn a_package_json_that_leads_nowhere_is_refused() {
    for (package, complaint) in [
        ("{}", "found no entry"),
        (r#"{"main": "gone.js"}"#, "`main` in package.json is gone.js, which does not exist"),
        (r#"{"scripts": {"start": "npm start"}}"#, "found no entry"),
        ("{", "package.json"),
    ] {
        assert_contains(&project_of(&[("package.json", package)]).run(&["build"]).failed(1), complaint);
    }
}

#[test]
fn deep_recursion_is_a_range_error_and_a_stack_names_the_authors_line() {
    let deep =
        "interface Unused {\n  a: 1;\n}\nexport const dive = (n: number): Error => n ? dive(n - 1) : new Error();";
    let project = project_of(&[("tool.js", &script("const { dive } = require('./deep.ts');")), ("deep.ts", deep)]);
    let found = built_value(&project, ".", "try { dive(Infinity); } catch (error) { [error.name, dive(5000).stack]; }");
    assert_eq!(found[0], "RangeError");
    assert_contains(found[1].as_str().unwrap(), "/app/deep.ts:4:");
}

#[test]
fn running_out_of_memory_ends_the_instance_and_the_next_call_gets_a_new_one() {
    let project = project_of(&[("tool.js", &script("const held = [];"))]);
    build(&project, &[]);
    project.edit("executa-wasm.toml", "cwd =", "memory = \"64MiB\"\ncwd =");
    let mut host = project.host();
    for growth in ["new Uint8Array(1 << 20)", "{ text: 'x'.repeat(1000) + held.length }"] {
        let code = format!("for (;;) held.push({growth});");
        failure(&host.invoke("eval", json!({ "code": code })), "GUEST_MEMORY_LIMIT");
        assert_eq!(eval(&mut host, "held.length"), 0);
    }
}
