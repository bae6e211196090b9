//! Which program `build` takes, and the config that it writes for it.

use std::fs;

use serde_json::json;

use super::small::{project, told, tool};
use crate::support::{Finished, Project, assert_contains, symlink};

const FOR_PEOPLE: &str = "package main\n\nfunc main() { println(\"usage\") }\n";

fn named(name: &str) -> String {
    tool(&format!("{name:?}"))
}

/// What `build` has printed.
fn build(project: &Project, arguments: &[&str]) -> String {
    project.run(&[&["build"], arguments].concat()).failed(0)
}

#[test]
fn each_main_file_of_a_folder_is_a_program_with_the_helpers_that_it_can_use() {
    let project = project(&[
        ("main.go", &tool("shared + own")),
        ("main_own.go", "package main\n\nconst own = \"main\"\n"),
        ("other.go", &(tool("shared + own") + "\nconst own = \"other\"\n")),
        ("other_only.go", "package main\n\nvar _ = missing\n"),
        ("shared.go", "package main\n\n// It has no func main().\nconst shared = \"from \"\n"),
    ]);
    assert_contains(&build(&project, &[]), "The program is main.go, of main.go, other.go");
    assert_eq!(told(&project), "from main");
    assert_contains(&build(&project, &["--entry", "other.go"]), "entry = \"other.go\"");
    assert_eq!(told(&project), "from other");

    for (entry, fault) in [("shared.go", "has no `func main`"), ("absent", "does not exist")] {
        let complaint = project.run(&["build", "--entry", entry]).failed(1);
        assert_contains(&complaint, &format!("the entry is {entry}, which {fault}"));
        assert_contains(&complaint, "main.go\n    other.go");
    }
}

#[test]
fn the_only_program_that_serves_is_taken_and_several_are_listed() {
    let project = project(&[("main.go", FOR_PEOPLE), ("cmd/a/main.go", FOR_PEOPLE), ("cmd/b/b.go", &named("b"))]);
    build(&project, &[]);
    assert_eq!(told(&project), "b");
    project.write("cmd/c/main.go", named("c"));
    assert_contains(&project.run(&["build"]).failed(1), "The candidates are:\n    cmd/b\n    cmd/c\n");
    project.write("executa.json", r#"{"type": "binary", "command": ["./dist/c"]}"#);
    build(&project, &[]);
    assert_eq!(told(&project), "c");
}

#[test]
fn the_command_gives_the_program_its_tags_arguments_and_variables() {
    let command =
        "env SHOP=open CGO_ENABLED=0 go run -tags big -ldflags '-X main.stamp=v2' example.com/shop/cmd/x --stdio";
    let project = project(&[
        ("executa.json", &json!({ "command": command }).to_string()),
        ("main.go", &named("root")),
        ("cmd/x/main.go", &tool("[]string{os.Args[1], os.Getenv(\"SHOP\"), stamp}")),
        ("cmd/x/big.go", "//go:build big\n\npackage main\n\nvar stamp string\n"),
    ]);
    for _ in ["with no config", "with the one that was written"] {
        build(&project, &[]);
        assert_eq!(told(&project), json!(["--stdio", "open", "v2"]));
    }
}

#[test]
fn a_project_that_has_been_built_keeps_its_program() {
    let project = project(&[("main.go", &named("root")), ("cmd/x/main.go", &named("x"))]);
    let link = project.outside("link");
    symlink(project.folder(), &link).unwrap();
    Finished::of(project.command().arg("build").current_dir(&link).env("PWD", &link)).ok();
    project.write("executa.json", r#"{"command": ["go", "run", "./cmd/x"]}"#);
    assert_contains(&build(&project, &[]), "set entry = \"cmd/x\"");
    assert_eq!(told(&project), "root");
}

#[test]
fn a_command_may_start_a_file_of_no_module() {
    let project = project(&[("src/x.go", &named("x")), ("package.json", "{}")]);
    fs::remove_file(project.path("go.mod")).unwrap();
    project.write("executa.json", r#"{"command": "sh -c 'cd src && go run x.go'"}"#);
    build(&project, &[]);
    assert_eq!(told(&project), "x");
}

#[test]
fn the_first_config_suggests_what_the_source_names() {
    let names = r#"[]any{"https://api.example.com/v1/%s", `https://%s.example.org`, os.Getenv("REGION"), load}"#;
    let loader =
        "package main\n\nimport \"os\"\n\n// https://comment.example.com\nvar load, _ = os.ReadFile(\"a.txt\")\n";
    let project = project(&[("main.go", &tool(names)), ("load.go", loader), ("a.txt", "a")]);
    assert_contains(&build(&project, &[]), "include = [\"a.txt\"]");
    let config = project.read("executa-wasm.toml");
    for line in [
        "timezone = \"local\"",
        "mode = \"serial\"",
        "# http = [\"https://api.example.com\"]",
        "# pass_env = [\"REGION\"]",
    ] {
        assert_contains(&config, &format!("\n{line}\n"));
    }
}

#[test]
fn a_manifest_that_the_program_embeds_is_left_alone() {
    let embeds = "package main\n\nimport _ \"embed\"\n\n//go:embed manifest.json\nvar text string\n";
    let project = project(&[("main.go", &tool("text")), ("embed.go", embeds), ("manifest.json", "{\"tools\":[]}")]);
    build(&project, &[]);
    assert_eq!(project.read("manifest.json"), "{\"tools\":[]}");
}
