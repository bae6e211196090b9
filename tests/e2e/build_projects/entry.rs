use std::fs;

use serde_json::json;

use super::{build, library, project_of, script, told};
use crate::support::assert_contains;

const TWO_SCRIPTS: &str = "[project]\nname = 'p'\nversion = '1'\n[project.scripts]\none = 'a:main'\ntwo = 'b:main'";

#[test]
fn the_projects_own_word_decides_in_order() {
    let project = project_of(&[
        ("a.py", &library("'a'")),
        ("b.py", &library("'b'")),
        ("c.py", &script("sys.argv[1:]")),
        ("pkg/__init__.py", ""),
        ("pkg/__main__.py", "from .serve import main\nmain()"),
        ("pkg/serve.py", &library("'pkg'")),
        ("main.py", "def main():\n    print('Hello from p!')\n"),
        ("package.json", r#"{"main": "server.js"}"#),
        ("pyproject.toml", TWO_SCRIPTS),
    ]);
    for (listing, answer) in [
        (json!({"tool_id": "two", "type": "python"}), json!("b")),
        (json!({"tool_id": "two", "command": ["uv", "run", "--project", ".", "one"]}), json!("a")),
        (json!({"command": ["python3", "-u", "c.py", "--stdio", "a b"]}), json!(["--stdio", "a b"])),
        (json!({"command": "python -m pkg"}), json!("pkg")),
    ] {
        project.write("executa.json", format!("\u{feff}{listing}\r\n"));
        build(&project, &[]);
        assert_eq!(told(&project, "."), answer, "{listing}");
    }
    project.edit("executa-wasm.toml", "mode =", "entry = 'a:main'\nmode =");
    build(&project, &[]);
    assert_eq!(told(&project, "."), "a");
    assert_contains(&build(&project, &["--entry", "b.py:main"]), r#"entry = "b.py:main""#);
    assert_eq!(told(&project, "."), "b");
}

#[test]
fn the_only_program_that_reads_stdin_is_found_beside_a_stray_package_json() {
    let project = project_of(&[
        ("tool.py", "import rpc\nrpc.main()"),
        ("rpc.py", &library("os.path.basename(sys.argv[0])")),
        ("notes.py", "'''Never reads sys.stdin.'''\nname = input('Name? ')"),
        ("tests/drive.py", &script("'test'")),
        ("package.json", r#"{"scripts": {"lint": "prettier ."}}"#),
    ]);
    build(&project, &[]);
    assert_eq!(told(&project, "."), "tool.py");
}

#[test]
fn a_main_py_that_serves_stays_the_entry() {
    let scripts = "[tool.poetry]\nname = 'p'\nversion = '1'\n[tool.poetry.scripts]\none = 'a:main'";
    let project = project_of(&[("main.py", &script("'main'")), ("a.py", &library("'a'")), ("pyproject.toml", scripts)]);
    build(&project, &[]);
    assert_eq!(told(&project, "."), "main");

    project.write("main.py", "import a\nprint(a.MANIFEST)");
    build(&project, &[]);
    assert_eq!(told(&project, "."), "a");
}

#[test]
fn a_command_may_start_a_project_in_another_folder() {
    let project = project_of(&[
        ("app/tool/executa.json", r#"{"command": ["uv", "run", "--project", "../../source", "one"]}"#),
        ("source/pyproject.toml", TWO_SCRIPTS),
        ("source/src/a.py", &library("__file__")),
    ]);
    build(&project, &["app/tool"]);
    assert_eq!(told(&project, "app/tool"), "/app/src/a.py");
}

#[test]
fn a_command_may_start_a_member_of_a_workspace() {
    let project = project_of(&[
        ("pyproject.toml", "[tool.uv.workspace]\nmembers = ['my tools/*']"),
        ("my tools/é/pyproject.toml", TWO_SCRIPTS),
        ("my tools/é/src/a.py", &library("'a'")),
        ("my tools/é/src/b.py", &script("'b'")),
    ]);
    for (command, answer) in [("uv run one", "a"), ("uv run --package P python -m b", "b")] {
        project.write("executa.json", json!({ "command": command }).to_string());
        build(&project, &[]);
        assert_eq!(told(&project, "."), answer);
    }
}

#[test]
fn an_entry_that_settles_a_doubt_goes_into_the_first_config() {
    let project = project_of(&[("t/a.py", &script("'a'")), ("t/it's \"b\".txt", ""), ("t/b's.py", &script("'b'"))]);
    let complaint = project.run(&["build", "t"]).failed(1);
    assert_contains(&complaint, "`--entry`");
    assert_contains(&complaint, "The candidates are:\n    a.py\n    b's.py");
    assert_eq!(fs::read_dir(project.path("t")).unwrap().count(), 3);

    build(&project, &["t", "--entry", "t/b's.py"]);
    build(&project, &["t"]);
    assert_eq!(told(&project, "t"), "b");
}

#[test]
fn bad_input_names_its_cause_and_leaves_the_last_module() {
    let project = project_of(&[("a.py", &script("'a'"))]);
    build(&project, &[]);
    let outputs = || ["project.wasm", "executa-wasm.toml"].map(|file| fs::read(project.path(file)).unwrap());
    let before = outputs();
    let fails = |arguments: &[&str], complaint: &str| {
        assert_contains(&project.run(&[&["build"], arguments].concat()).failed(1), complaint);
        assert!(outputs() == before, "{complaint}");
    };
    fails(&["--entry", "absent.py"], "there is no file");
    fails(&["--entry", "absent:main"], "\"absent\", which the project does not have");
    fails(&["--entry", "a:absent"], "did not answer `describe`");
    project.write(".hidden.py", script("0"));
    fails(&["--entry", ".hidden.py"], "is not among the module's files (hidden)");

    project.write("a.py", script("'a' +"));
    fails(&[], "a.py");
    project.write("a.py", "print('a')");
    fails(&[], "no source that reads stdin");
    project.write("pyproject.toml", TWO_SCRIPTS);
    fails(&[], "a:main  (one)\n    b:main  (two)");
    project.write("executa.json", r#"{"command": ["python", "gone.py"]}"#);
    fails(&[], "correct `command` in executa.json");
}
