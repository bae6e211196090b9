//! Which file of a Node project is the program.

use serde_json::json;

use super::{build, built_value, es_module, eval, project_of, script};
use crate::support::assert_contains;

const STARTED: &str = "process.argv.slice(1).join(' ')";

#[test]
fn each_way_to_name_the_program_gives_way_to_the_one_before() {
    let tool = script("");
    let project = project_of(&["a.js", "b.js", "bin/c", "d/index.js", "e.cjs"].map(|name| (name, &*tool)));
    let mut package = json!({ "scripts": { "start": "npm run serve", "serve": "node --no-warnings e.cjs --stdio" } });
    for (field, value, started) in
        [("name", "x", "/app/e.cjs --stdio"), ("main", "d", "/app/d/index.js"), ("bin", "./bin/c", "/app/bin/c")]
    {
        package[field] = value.into();
        project.write("package.json", package.to_string());
        assert_eq!(built_value(&project, ".", STARTED), started);
    }
    project.write("executa.json", r#"{"type": "node", "command": ["node", "b.js", "one"]}"#);
    assert_eq!(built_value(&project, ".", STARTED), "/app/b.js one");
    build(&project, &["--entry", "a.js"]);
    assert_eq!(eval(&mut project.host(), STARTED), "/app/a.js");
}

#[test]
fn the_only_program_that_reads_stdin_needs_no_package_json() {
    let project = project_of(&[
        ("tool.js", "require('./lib/serve');"),
        ("lib/serve.js", &script("")),
        ("release.js", "// Pipe a version to process.stdin.\nconsole.log(1);"),
        ("test/echo.js", "process.stdin.pipe(process.stdout);"),
        ("smoke.py", "import subprocess\nsubprocess.run(['node', 'tool.js'], stdin=None)"),
    ]);
    assert_eq!(built_value(&project, ".", STARTED), "/app/tool.js");

    project.write("other.mjs", es_module(""));
    assert_contains(&project.run(&["build"]).failed(1), "The candidates are:\n    other.mjs\n    tool.js");
}

#[test]
fn of_several_commands_the_one_that_serves_or_has_the_tools_name_is_taken() {
    let package = r#"{"bin": {"cli": "cli.js", "one": "one.js"}, "main": "library.js"}"#;
    let project = project_of(&[("package.json", package), ("cli.js", ""), ("library.js", ""), ("one.js", &script(""))]);
    assert_eq!(built_value(&project, ".", STARTED), "/app/one.js");

    project.write("cli.js", script(""));
    assert_contains(&project.run(&["build"]).failed(1), "`bin` in package.json has several programs");
    project.write("executa.json", r#"{"type": "node", "tool_id": "cli"}"#);
    assert_eq!(built_value(&project, ".", STARTED), "/app/cli.js");
}

#[test]
fn an_entry_that_a_compiler_writes_is_taken_though_ignored_and_else_its_source_is() {
    let project = project_of(&[
        ("package.json", r#"{"type": "module", "main": "dist/tool.js"}"#),
        (".gitignore", "dist/"),
        (
            "src/tool.ts",
            &es_module("import { Kind } from './kind.js'; Object.assign(globalThis, { kind: Kind.Typed });"),
        ),
        ("src/kind.ts", "export enum Kind { Typed = 'typed' }"),
    ]);
    assert_eq!(built_value(&project, ".", "kind"), "typed");

    project.write(
        "dist/tool.js",
        es_module("import fs from 'fs'; globalThis.kind = fs.readFileSync('dist/kind', 'utf8');"),
    );
    project.write("dist/kind", "compiled");
    assert_eq!(built_value(&project, ".", "kind"), "compiled");
}

#[test]
fn a_command_brings_its_folder_variables_and_preloads() {
    let project = project_of(&[
        ("app/executa.json", r#"{"command": "sh -c 'cd ../tool && REGION=north npm start'"}"#),
        ("tool/package.json", r#"{"scripts": {"start": "node -r ./first.js serve"}}"#),
        ("tool/first.js", "globalThis.first = true;"),
        ("tool/serve.js", &script("")),
    ]);
    assert_eq!(built_value(&project, "app", "[first, process.env.REGION]"), json!([true, "north"]));
}
