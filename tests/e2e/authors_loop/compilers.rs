use std::fs;

use serde_json::json;

use crate::support::{Flavour, Project, assert_contains, puppet, puppet_version, repository};

#[test]
fn the_examples_in_other_languages_build_and_pass_their_cases() {
    for example in ["examples/units-zig", "examples/readability-as"] {
        let (project, folder) = (Project::new(), repository().join(example).display().to_string());
        let built = project.run(&["build", &folder]);
        assert!(!built.stderr.contains("warning"), "{}", built.stderr);
        built.ok();
        assert_contains(&project.run(&["test", &folder]).ok(), "5 passed\n");
        project.run(&["check", &folder]).ok();
    }
}

#[test]
fn a_command_that_fails_or_writes_no_module_leaves_the_last_one() {
    let project = Project::new();
    project.write("src/first.bin", puppet(Flavour::Preview1));
    project.write("src/second.bin", puppet_version(Flavour::Preview1, "2.0.0"));
    let build = |command: &[&str], output: &str| {
        project.configure(&format!("dir = 'src'\nbuild = {{ command = {}, output = '{output}' }}", json!(command)));
        project.run(&["build"])
    };
    build(&["cp", "first.bin", "out/a $(b); c.wasm"], "out/a $(b); c.wasm").ok();
    build(&["cp", "first.bin", "out/a.wasm"], "out/a.wasm").ok();
    let last = fs::read(project.path("tool.wasm")).unwrap();
    assert_contains(&project.run(&["inspect", "tool.wasm"]).ok(), "hasty");
    for (command, output, status, complaint) in [
        (&["true"][..], "out/a.wasm", 1, "wrote no out/a.wasm"),
        (&["sh", "-c", "echo broken >&2; exit 3"], "out/a.wasm", 1, "broken"),
        (&["sh", "-c", "cp second.bin out/b.wasm; exit 3"], "out/b.wasm", 1, "exit status: 3"),
        (&["sh", "-c", "echo text > out/c.wasm"], "out/c.wasm", 1, "out/c.wasm is unusable"),
        (&["cp second.bin out/a.wasm"], "out/a.wasm", 1, "make each word an item"),
        (&["cp", "second.bin", "../tool.wasm"], "../tool.wasm", 2, "the module's own `path`"),
        (&[], "out/a.wasm", 2, "line 4: `command` must be a list of a program"),
    ] {
        assert_contains(&build(command, output).failed(status), complaint);
        assert!(fs::read(project.path("tool.wasm")).unwrap() == last && project.path("src/out/a.wasm").exists());
    }
}

#[test]
fn seal_adds_the_manifest_once() {
    let project = Project::with_puppet(Flavour::Preview2, "");
    assert!(!project.run(&["inspect", "tool.wasm"]).ok().contains("hasty"));
    assert_contains(&project.run(&["seal", "tool.wasm"]).stderr, "Sealed tool.wasm, with the tools echo, do, hasty");
    assert_contains(&project.run(&["inspect", "tool.wasm"]).ok(), "hasty");

    project.run(&["keygen", "release.key", "--no-password"]).ok();
    project.run(&["sign", "tool.wasm", "--key", "release.key"]).ok();
    let signed = fs::read(project.path("tool.wasm")).unwrap();
    project.run(&["seal", "tool.wasm"]).ok();
    assert!(fs::read(project.path("tool.wasm")).unwrap() == signed);
}

#[test]
fn seal_leaves_what_is_no_executa_as_it_is() {
    let project = Project::new();
    let mute = wat::parse_str(r#"(module (memory (export "memory") 1) (func (export "_start")))"#).unwrap();
    for (content, complaint) in [(&mute[..], "did not answer `describe`"), (b"text", "cannot seal a.wasm")] {
        let file = project.write("a.wasm", content);
        assert_contains(&project.run(&["seal", "a.wasm"]).failed(1), complaint);
        assert_eq!(fs::read(file).unwrap(), content);
    }
}
