//! The files that a Node module takes, and its first config.

use serde_json::json;

use super::{build, built_value, es_module, eval, project_of, script};
use crate::support::{Finished, Host, assert_contains};

#[test]
fn a_program_finds_its_assets_and_the_code_that_it_names_at_run_time() {
    let first = "const fs = require('fs'), isMain = require.main === module;
        const plugin = (name) => require(`./plugins/${name}`);";
    let project = project_of(&[
        ("tool.js", &script(first)),
        ("prompts/hello.md", "Hello"),
        ("plugins/b.js", "module.exports = require('../manifest.json').version;"),
        ("manifest.json", r#"{"version": "0.0.1", "tools": []}"#),
    ]);
    let code = "[isMain, fs.readFileSync(__dirname + '/prompts/hello.md', 'utf8'), plugin('b')]";
    assert_eq!(built_value(&project, ".", code), json!([true, "Hello", "0.0.1"]));
}

#[test]
fn imports_and_paths_may_leave_the_project() {
    let imports = "import { word } from '../../shared/word.mjs'; import fs from 'node:fs';
        globalThis.found = [word, fs.readFileSync(new URL('../../data/list.txt', import.meta.url), 'utf8')];";
    let project = project_of(&[
        ("tools/one/tool.mjs", &es_module(imports)),
        ("shared/word.mjs", "export const word = 'shared';"),
        ("data/list.txt", "listed"),
        ("unrelated/notes.txt", ""),
    ]);
    Finished::of(project.program("git").args(["init", "--quiet"])).ok();
    assert_eq!(built_value(&project, "tools/one", "found"), json!(["shared", "listed"]));
    assert!(!project.run(&["inspect", "tools/one/one.wasm"]).ok().contains("unrelated"));
}

#[test]
fn a_computed_require_may_leave_a_project_that_has_no_repository() {
    let first = "const sdk = require(require('path').resolve(__dirname, '..', 'sdk'));";
    let project = project_of(&[("tool/tool.js", &script(first)), ("sdk/index.js", "exports.name = 'sdk';")]);
    assert_eq!(built_value(&project, "tool", "sdk.name"), "sdk");
}

#[test]
fn a_credential_or_an_ignored_file_stays_out_although_it_is_imported() {
    let first = "let found = []; try { found.push(require('./secrets.json')); } catch {}
        try { found.push(require('./local.js')); } catch {}";
    let project = project_of(&[
        ("tool.js", &script(first)),
        ("secrets.json", "\"hidden\""),
        ("local.js", "module.exports = 'local';"),
        (".gitignore", "local.js"),
    ]);
    let said = build(&project, &[]);
    assert_contains(&said, "imports secrets.json, which is left out (keys and credentials)");
    assert_contains(&said, "include = [\"local.js\"]");
    assert_eq!(eval(&mut project.host(), "found"), json!([]));

    project.edit("executa-wasm.toml", "cwd =", "include = [\"local.js\"]\ncwd =");
    assert_eq!(built_value(&project, ".", "found"), json!(["local"]));
}

#[test]
fn the_first_config_lets_calls_overlap_and_only_suggests_what_the_source_names() {
    let first = "const url = `https://api.example.com/v1/${process.env.SHOP_REGION}`, method = 'storage/get';";
    let project = project_of(&[("tool.js", &script(first))]);
    build(&project, &[]);
    let config = project.read("executa-wasm.toml");
    assert_contains(&config, "\n# capabilities = [\"aps.kv\"]\n");
    for line in ["cwd = \"/app\"", "# http = [\"https://api.example.com\"]", "# pass_env = [\"SHOP_REGION\"]"] {
        assert_contains(&config, &format!("\n{line}\n"));
    }
    let mut host = Host::start(project.command().arg("run"));
    let code = "new Promise((resolve) => globalThis.release = resolve)";
    let waiting = host.begin("invoke", json!({ "tool": "eval", "arguments": { "code": code } }));
    eval(&mut host, "release('released')");
    assert_eq!(host.response(waiting)["result"]["data"]["value"], "released");
}
