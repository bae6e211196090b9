use std::fs;

use super::{new_project, run};
use crate::support::{Finished, Flavour, Project, assert_contains, puppet};

fn configure(project: &Project, modules: &[(&str, &str)]) {
    let table = |(name, more): &(&str, &str)| {
        format!("[modules.{name}]\npath = '{name}.wasm'\ntool_prefix = '{name}_'\n{more}\n")
    };
    let tables = String::from_iter(modules.iter().map(table));
    project.write(
        "executa-wasm.toml",
        format!("[executa]\nname = 'all'\nversion = '1.0.0'\ndescription = 'All.'\n{tables}"),
    );
}

fn greeting(project: &Project, module: &str) -> String {
    project.run(&["call", ".", &format!("{module}_greet"), "name=Ada"]).json()["data"]["message"]
        .as_str()
        .unwrap()
        .into()
}

#[test]
fn the_programs_of_one_folder_build_with_one_command() {
    for (language, main, place) in [
        ("rust", "src/main.rs", "src/bin/NAME.rs"),
        ("go", "main.go", "cmd/NAME/main.go"),
        ("python", "main.py", "NAME.py"),
    ] {
        let project = new_project(language);
        for name in ["one", "two"] {
            project.write(&place.replace("NAME", name), project.read(main).replace("Hello", name));
        }
        fs::remove_file(project.path(main)).unwrap();
        configure(&project, &[("one", ""), ("two", "")]);
        run(&project, &["build"]).ok();
        assert_eq!([greeting(&project, "one"), greeting(&project, "two")], ["one, Ada!", "two, Ada!"]);
    }
}

#[test]
fn a_module_that_fails_does_not_stop_the_others() {
    let project = Project::new();
    for folder in ["one", "elsewhere"] {
        project.run(&["new", folder, "--lang", "c"]).ok();
        fs::remove_file(project.path(&format!("{folder}/executa-wasm.toml"))).unwrap();
    }
    project.write("given.wasm", puppet(Flavour::Preview1));
    configure(&project, &[("one", ""), ("two", "dir = 'elsewhere'"), ("given", "")]);
    project.edit("one/main.c", "free(name);", "broken");
    let log = project.run(&["build"]).failed(1);
    assert_contains(&log, "Leaving [modules.given] as it is");
    assert!(log.ends_with("error: not built: one\n") && project.path("two.wasm").exists(), "{log}");

    project.edit("one/main.c", "broken", "");
    assert_eq!(project.run(&["build", "--module", "one"]).stderr.matches("Built").count(), 1);
    assert_eq!(project.read_json("manifest.json")["tools"].as_array().unwrap().len(), 5);
    assert_contains(&project.run(&["build", "--module", "three"]).failed(2), "its modules are one, two, given");

    project.edit("elsewhere/main.c", "Hello", "Hi");
    project
        .write("tests/a.json", r#"{"tool": "two_greet", "arguments": {"name": "A"}, "data": {"message": "Hi, A!"}}"#);
    let tested = project.run(&["test"]);
    assert_eq!(tested.stderr.matches("Built").count(), 1);
    tested.ok();
}

#[test]
fn new_leaves_a_cargo_workspace_working() {
    for (lists, folder, language) in [
        ("members = ['own']", "hello", "rust"),
        ("members = ['own', 'tools/*']", "tools/hello", "rust"),
        ("members = ['own', 'tools/hello']", "tools/hello", "rust"),
        ("members = ['*']\r\nexclude = [\r\n  'target', # why\r\n]", "tools/hello", "python"),
    ] {
        let project = Project::new();
        project.write("Cargo.toml", format!("# Ours.\n[workspace]\nresolver = '3'\n{lists}\n"));
        project.write("own/Cargo.toml", "[package]\nname = 'own'\nedition = '2024'");
        project.write("own/src/lib.rs", "");
        project.run(&["new", folder, "--lang", language]).ok();
        assert!(project.read("Cargo.toml").starts_with("# Ours.\n"));
        for place in [".", folder].into_iter().take(if language == "rust" { 2 } else { 1 }) {
            let mut cargo = project.program("cargo");
            Finished::of(cargo.args(["metadata", "--no-deps", "--format-version=1"]).current_dir(project.path(place)))
                .ok();
        }
    }
}

#[test]
fn new_leaves_a_go_workspace_working() {
    let (project, work) = (Project::new(), "go 1.24\n\nuse ./own\n");
    project.write("go.work", work);
    project.write("own/go.mod", "module own\n\ngo 1.24\n");
    project.write("own/own.go", "package own\n");
    project.run(&["new", "hello", "--lang", "go"]).ok();
    project.run(&["test", "hello"]).ok();
    for place in ["own", "hello"] {
        Finished::of(project.program("go").args(["-C", place, "list", "./..."])).ok();
    }
    assert_eq!(project.read("go.work"), work);
}
