//! A Node module as an interpreter and its files: what an edit costs, and what a build leaves of itself.

use std::fs;

use super::{build, eval, project_of, script};
use crate::support::{Finished, Host, Project};
use crate::trust::keygen;

fn with_a_package() -> Project {
    project_of(&[
        ("package.json", r#"{"dependencies": {"colour": "1"}}"#),
        ("node_modules/colour/package.json", "{}"),
        ("node_modules/colour/index.js", "module.exports = 'red';"),
        ("tool.js", &script("const found = require('./word') + ' ' + require('colour');")),
        ("word.js", "module.exports = 'old';"),
    ])
}

#[test]
fn an_edit_installs_and_compiles_nothing_and_is_swapped_in() {
    let project = with_a_package();
    build(&project, &[]);
    let mut host = Host::start(project.command().arg("run"));
    assert_eq!(eval(&mut host, "require('fs').writeFileSync('word.js', 'planted') ?? found"), "old red");

    project.write("word.js", "module.exports = 'new';");
    let said = Finished::of(project.command().arg("build").env("EXECUTA_WASM_LOG", "debug")).stderr;
    assert!(["Installing", "reuse", "compiled"].iter().all(|slow| !said.contains(slow)), "{said}");
    host.module_where("project", |module| module["swaps"] == 1);
    assert_eq!(eval(&mut host, "found"), "new red");

    project.write("node_modules/colour/index.js", "module.exports = 'green';");
    build(&project, &[]);
    host.module_where("project", |module| module["swaps"] == 2);
    assert_eq!(eval(&mut host, "found"), "new green");
}

#[test]
fn equal_projects_give_equal_bytes_and_an_unchanged_one_keeps_its_signature() {
    let [project, twin] = [with_a_package(), with_a_package()];
    let module = |project: &Project| fs::read(project.path("project.wasm")).unwrap();
    build(&project, &[]);
    build(&twin, &[]);
    assert!(module(&project) == module(&twin));

    keygen(&project, "release.key");
    project.run(&["sign", "project.wasm", "--key", "release.key"]).ok();
    let signed = module(&project);
    build(&project, &[]);
    assert!(module(&project) == signed);
}
