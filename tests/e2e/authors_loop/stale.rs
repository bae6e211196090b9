use std::fs::{self, File};
use std::time::{Duration, SystemTime};

use super::{new_project, run};
use crate::support::{Project, assert_contains};

fn warning(project: &Project, target: &str) -> String {
    let finished = project.run(&["call", target, "greet", "name=Ada"]);
    let stderr = finished.stderr.clone();
    finished.ok();
    stderr
}

#[test]
fn call_warns_of_an_edit_until_the_next_build() {
    for (language, source, comment) in [("c", "json.h", "//"), ("python", "main.py", "#"), ("js", "main.js", "//")] {
        let project = new_project(language);
        project.run(&["build"]).ok();
        project.write("NOTES.md", "Not a source.");
        project.edit("executa-wasm.toml", "# http", "http");
        project
            .run(&["call", ".", "greet", "name=Ada", "--record", "tests/new.json", "--profile", "profile.json"])
            .ok();
        assert_eq!(warning(&project, "."), "", "{language}");

        project.write(source, format!("{}{comment} Nothing new.\n", project.read(source)));
        let expected = format!(
            "warning: {source} is newer than the module, which answers as it was built. Run: executa-wasm build .\n"
        );
        assert_eq!(warning(&project, "."), expected);
        // The C module comes out the same, and keeps its old time.
        project.run(&["build"]).ok();
        assert_eq!(warning(&project, "."), "", "{language}");
    }
}

#[test]
fn a_source_outside_the_project_counts() {
    let project = Project::new();
    project.run(&["new", "go", "--lang", "go"]).ok();
    project.run(&["new", "rust", "--lang", "rust"]).ok();
    for (folder, manifest, old, new, source) in [
        ("go", "go.mod", "./sdk", "\"../go sdk\"", "tool.go"),
        ("rust", "Cargo.toml", "\"sdk\"", "\"../rust sdk\"", "src/tool.rs"),
    ] {
        fs::rename(project.path(&format!("{folder}/sdk")), project.path(&format!("{folder} sdk"))).unwrap();
        project.edit(&format!("{folder}/{manifest}"), old, new);
        run(&project, &["build", folder]).ok();
        assert_eq!(warning(&project, folder), "");
        let source = format!("{folder} sdk/{source}");
        project.write(&source, project.read(&source) + "\n");
        assert_contains(&warning(&project, folder), &format!("{source} is newer"));
    }
}

#[test]
fn a_module_from_elsewhere_is_judged_by_its_time() {
    let project = new_project("c");
    project.run(&["build"]).ok();
    let module = File::options().write(true).open(project.path("project.wasm")).unwrap();
    module.set_modified(SystemTime::now()).unwrap();
    assert_eq!(warning(&project, "."), "");
    module.set_modified(SystemTime::now() - Duration::from_secs(3600)).unwrap();
    assert_contains(&warning(&project, "."), "is newer than the module");
    assert_eq!(warning(&project, "project.wasm"), "");
}

#[test]
fn test_builds_only_what_has_changed() {
    let project = new_project("python");
    let builds = || {
        let finished = project.run(&["test"]);
        let has_built = finished.stderr.contains("Built");
        finished.ok();
        has_built
    };
    assert!(builds() && !builds());
    project.write("tests/more.json", project.read("tests/greet.json"));
    assert!(!builds());
    project.write("data/2024", "Data.");
    assert!(builds() && !builds());
    fs::remove_file(project.path("data/2024")).unwrap();
    assert!(builds());
    project.edit("executa-wasm.toml", "mode =", "exclude = ['*.md']\nmode =");
    assert!(builds());
    let listing = project.run(&["build"]).stderr;
    assert_contains(listing.lines().find(|line| line.contains("for building and publishing")).unwrap(), "tests/");
}

#[test]
fn test_rebuilds_c_for_any_file_that_the_compiler_reads() {
    let project = Project::new();
    project.run(&["new", "hello", "--lang", "c"]).ok();
    let files = ["shared.h", "lib/more.c", "lib/headers/deep.h", "hello/config.h"];
    files.iter().for_each(|file| _ = project.write(file, "typedef int unused;\n"));
    project.write("lib/more.c", "#include <deep.h>\n");
    project.write("hello/.gitignore", "config.h\n");
    project.write("hello/compile_flags.txt", "-I\n../lib/headers\n../lib/more.c\n");
    project.edit(
        "hello/main.c",
        "#include \"json.h\"",
        "#include \"json.h\"\n#include \"../shared.h\"\n # include \"config.h\"",
    );
    for file in files {
        project.run(&["test", "hello"]).ok();
        let whole = project.read(file);
        project.write(file, "#error broken\n");
        assert_contains(&project.run(&["test", "hello"]).failed(1), "broken");
        project.write(file, whole);
    }
    project.run(&["test", "hello"]).ok();
    fs::remove_file(project.path("hello/main.c")).unwrap();
    assert_contains(&warning(&project, "hello"), "main.c is gone");
    assert_contains(&project.run(&["test", "hello"]).failed(2), "holds none of");
}
