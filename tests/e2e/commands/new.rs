use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::{c_project, greeting};
use crate::support::{BINARY, Finished, Project, assert_contains, repository, shared_folder};

fn three_commands(language: &str) {
    let project = Project::new();
    // The name is a standard package's in Go, and has to be tidied for every language.
    project.run(&["new", "my tools/Time", "--lang", language]).ok();
    let mut build = project.command();
    let built = Finished::of(build.args(["build", "my tools/Time"]).env("CARGO_TARGET_DIR", shared_folder("projects")));
    assert!(!built.stderr.contains("warning"), "{}", built.stderr);
    assert_contains(&built.stderr, "Built 'my tools/Time/time.wasm'");
    assert_eq!(built.ok(), "");

    assert_eq!(project.run(&["call", "my tools/Time", "greet", "name=Ada"]).json(), greeting("Ada"));
    project.run(&["check", "my tools/Time"]).ok();
    let tested = project.run(&["test", "my tools/Time"]);
    assert_eq!((&*tested.stdout, &*tested.stderr), ("passed  greet\n1 passed\n", ""));
    let manifest = project.read_json("my tools/Time/manifest.json");
    assert_eq!(project.run(&["describe", "my tools/Time"]).json(), manifest);
    let listing = project.read_json("my tools/Time/executa.json");
    for key in ["name", "version", "description"] {
        assert_eq!(listing[key], manifest[key]);
    }
}

#[test]
fn a_rust_tool_runs_in_three_commands() {
    three_commands("rust");
}

#[test]
fn a_go_tool_runs_in_three_commands() {
    three_commands("go");
}

#[test]
fn a_c_tool_runs_in_three_commands() {
    three_commands("c");
}

#[test]
fn annas_local_runtime_launches_the_project() {
    let folder = Path::new(BINARY).parent().unwrap();
    for (path, launcher) in [(folder, "executa-wasm"), (Path::new(""), BINARY)] {
        let project = Project::new();
        Finished::of(project.command().args(["new", "hello", "--lang", "c"]).env("PATH", path)).ok();
        assert_eq!(project.read_json("hello/executa.json")["command"], json!([launcher, "run"]));
        project.run(&["build", "hello"]).ok();

        let mut python = project.program(which::which("python3").unwrap());
        python.arg(repository().join("tests/e2e/commands/local_runtime.py")).arg("hello").env("PATH", path);
        assert_eq!(Finished::of(&mut python).json()["data"], greeting("Ada"));
    }
}

#[test]
fn the_config_grants_nothing_and_says_so() {
    let config: Value = toml::from_str(&c_project().read("hello/executa-wasm.toml")).unwrap();
    let module =
        json!({ "path": "hello.wasm", "timezone": "local", "mode": "pool", "capabilities": [], "credentials": [] });
    assert_eq!(config, json!({ "modules": { "hello": module } }));
}

#[test]
fn a_project_gets_the_current_sdk_and_none_of_its_tests() {
    let sdks =
        [("rust", "sdk", "rust"), ("go", "sdk", "go"), ("python", "executa", "python/executa"), ("js", "sdk", "js")];
    for (language, copy, original) in sdks {
        let project = Project::new();
        project.run(&["new", ".", "--lang", language]).ok();
        let (copy, original) = (project.path(copy), repository().join("guest-sdk").join(original));
        let files = files_under(&copy);
        assert!(files.len() > 5, "{files:?}");
        for file in files {
            let name = file.strip_prefix(&copy).unwrap();
            assert_eq!(fs::read(&file).unwrap(), fs::read(original.join(name)).unwrap(), "{name:?}");
            let unwanted = ["test", "target", "node_modules", "toolchain", "cache"];
            assert!(!unwanted.iter().any(|word| name.to_str().unwrap().contains(word)), "{name:?}");
        }
        assert_contains(&project.read(".gitignore"), "*.wasm\n");
    }
}

#[test]
fn nothing_is_written_where_a_file_is_in_the_way() {
    for (file, complaint) in [("json.h", "json.h already exists"), ("go.mod", "already holds a project")] {
        let project = Project::new();
        let path = project.write(file, "mine");
        assert_contains(&project.run(&["new", ".", "--lang", "c"]).failed(1), complaint);
        assert_eq!((files_under(&project.folder()), project.read(file)), (vec![path], "mine".to_owned()));
    }
}

#[test]
fn a_failed_write_leaves_no_half_project() {
    let project = Project::new();
    let in_the_way = project.write("sdk", "a file, where a folder is needed");
    assert_contains(&project.run(&["new", ".", "--lang", "go"]).failed(1), "cannot write");
    assert_eq!(files_under(&project.folder()), [in_the_way]);
}

#[test]
fn a_gitignore_that_is_there_already_is_kept() {
    let project = Project::new();
    project.write(".gitignore", "mine");
    let finished = project.run(&["new", ".", "--lang", "c"]);
    assert_contains(&finished.stderr, "add these to it: *.wasm");
    finished.ok();
    assert_eq!(project.read(".gitignore"), "mine");
    assert_eq!(project.read_json("executa.json")["slug"], "project");
}

fn files_under(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths.flat_map(|path| if path.is_dir() { files_under(&path) } else { vec![path] }).collect()
}
