use std::collections::BTreeSet;
use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use serde_json::{Value, json};

use super::new_project;
use crate::support::{Dev, Flavour, Project, assert_contains, repository};

fn dev(project: &Project, arguments: &[&str]) -> Dev {
    Dev::start(project.command().arg("dev").args(arguments))
}

/// By rename, so that `dev` never sees half of it.
fn edit(project: &Project, file: &str, old: &str, new: &str) {
    assert_contains(&project.read(file), old);
    project.replace(file, project.read(file).replace(old, new));
}

#[test]
fn it_repeats_the_call_after_each_edit_and_outlives_a_failed_build() {
    let project = new_project("c");
    let mut dev = dev(&project, &["greet", "name=Ada"]);
    assert_eq!(dev.round().json()["data"]["message"], "Hello, Ada!");

    edit(&project, "main.c", "free(name);", "free(name)");
    let failed = dev.round();
    assert_contains(&failed.stderr, "main.c changed");
    assert_contains(&failed.stderr, "expected ';'");
    assert_eq!(failed.stdout, "");

    project.replace("main.c", project.read("main.c").replace("free(name)", "").replace("Hello", "Hi"));
    assert_eq!(dev.round().json()["data"]["message"], "Hi, Ada!");

    edit(&project, "executa-wasm.toml", "mode =", "mdoe =");
    assert_contains(&dev.round().stderr, "unknown key `mdoe`");
    edit(&project, "executa-wasm.toml", "mdoe =", "mode =");
    let mended = dev.round();
    assert!(!mended.stderr.contains("Compiling"), "{}", mended.stderr);
    assert_eq!(mended.json()["success"], true);
}

#[test]
fn a_change_in_a_folder_that_the_tool_may_write_is_no_edit() {
    let project = new_project("c");
    project.write(
        "executa-wasm.toml",
        project.read("executa-wasm.toml") + "mounts = [{ setting = 'OUT', guest = '/out', write = true }]",
    );
    project.write("out/result.txt", "");
    let mut dev = dev(&project, &["greet", "name=Ada", "--setting", "OUT=out"]);
    dev.round();
    project.replace("out/result.txt", "written");
    edit(&project, "main.c", "Hello", "Hi");
    let round = dev.round();
    assert!(round.stderr.contains("main.c") && !round.stderr.contains("result.txt"), "{}", round.stderr);
    assert!(!round.stderr.contains("more changed"), "{}", round.stderr);
}

#[test]
fn with_no_tool_it_runs_the_tests_and_watches_them_too() {
    let project = Project::new();
    project.run(&["new", "hello", "--lang", "python"]).ok();
    let mut dev = dev(&project, &["hello"]);
    assert_contains(&dev.round().stdout, "1 passed");
    edit(&project, "hello/tests/greet.json", "Hello", "Hi");
    assert_contains(&dev.round().stdout, "1 failed");

    project.write("hello/words/greeting.py.tmp", "WORD = 'Hi'");
    std::fs::rename(project.path("hello/words/greeting.py.tmp"), project.path("hello/words/greeting.py")).unwrap();
    assert_contains(&dev.round().stderr, "words/greeting.py changed");
    edit(&project, "hello/main.py", "Hello", "{__import__('words.greeting').greeting.WORD}");
    assert_contains(&dev.round().stdout, "1 passed");
}

#[test]
fn an_edit_cancels_a_call_or_a_start_that_never_ends() {
    let project = new_project("c");
    let spin = r#"fputs("spinning\n", stderr); for (volatile int i = 1; i;) {}"#;
    let whole = project.read("main.c");
    let mut dev = dev(&project, &[".", "greet", "name=Ada"]);
    dev.round();
    for place in ["    size_t length;", "int main(void) {"] {
        edit(&project, "main.c", place, &format!("{place} {spin}"));
        dev.until("spinning");
        project.replace("main.c", &whole);
        let round = dev.round();
        assert!(!round.stderr.contains("error"), "{}", round.stderr);
        assert_eq!(round.json()["data"]["message"], "Hello, Ada!");
    }
}

#[test]
fn what_the_tool_or_the_build_writes_is_no_edit() {
    let project = Project::new();
    project.write("puppet.bin", crate::support::puppet(Flavour::Preview1));
    project.write("out/kept", "");
    project.configure(
        "mounts = [{ host = 'out', guest = '/out', write = true }]\n\
         build = { command = ['sh', '-c', 'sleep 0.1; echo >> object.o; cp puppet.bin built.bin'], output = 'built.bin' }",
    );
    let steps = |text| json!({ "steps": [["write_file", "/out/new", ""], ["value", text]] }).to_string();
    project.write("arguments.json", steps("first"));
    let mut command = project.command();
    let mut dev =
        Dev::start(command.args(["dev", "do", "--args", "@arguments.json"]).env("EXECUTA_WASM_TRACE", "trace.jsonl"));
    assert_contains(&dev.round().stderr, "object.o changes with every build");

    project.replace("arguments.json", steps("second"));
    let round = dev.round();
    assert!(round.stderr.starts_with("\narguments.json changed\n"), "{}", round.stderr);
    assert_eq!(round.json()["data"]["out"][1], "second");
}

#[test]
fn annas_local_runtime_gets_each_build_with_no_restart() {
    let project = new_project("c");
    let mut dev = dev(&project, &[]);
    dev.round();
    let mut python = project.program("python3");
    python.arg(repository().join("tests/e2e/authors_loop/app_beside.py")).stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut app = python.env("EXECUTA_WASM_TRACE", project.outside("trace.jsonl")).spawn().unwrap();
    let (mut awaited, mut answers) = (app.stdin.take().unwrap(), BufReader::new(app.stdout.take().unwrap()).lines());
    let mut answer = |message: &str| {
        writeln!(awaited, "{message}").unwrap();
        assert_eq!(answers.next().unwrap().unwrap(), message);
    };
    answer("Hello, Ada!");

    edit(&project, "main.c", "Hello", "Hi");
    dev.round();
    answer("Hi, Ada!");
    edit(&project, "main.c", "free(name);", "broken");
    dev.round();
    answer("Hi, Ada!");
    drop(awaited);
    assert!(app.wait().unwrap().success());
    let trace = project.read("../trace.jsonl");
    let hosts =
        BTreeSet::from_iter(trace.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()["pid"].as_u64()));
    assert_eq!((hosts.len(), trace.matches(r#""event":"swap""#).count()), (1, 1));
}

#[test]
fn a_mistake_on_the_command_line_ends_it() {
    let project = new_project("c");
    for (arguments, complaint) in [
        (&["absent/", "greet"][..], "cannot open the project folder"),
        (&["name=Ada"], "name the tool"),
        (&[".", "greet", "Ada"], "write it as KEY=VALUE"),
        (&["--mock", "mock.jsonl"], "name its tool"),
    ] {
        assert_contains(&project.run(&[&["dev"], arguments].concat()).failed(2), complaint);
    }
}

#[test]
fn no_save_is_missed_however_many_fall_within_builds() {
    let project = Project::new();
    project.write("puppet.bin", crate::support::puppet(Flavour::Preview1));
    project.write("main.zig", "");
    // It reads the source, and then takes until the source is another, or is the last.
    let compiler = "v=$(cat main.zig); echo \"read $v.\"; while [ -n \"$v\" -a \"$v\" != last -a \"$v\" = \"$(cat main.zig)\" ]; do :; done; cp puppet.bin out.bin";
    project.configure(&format!("build = {{ command = ['sh', '-c', '{compiler}'], output = 'out.bin' }}"));
    let mut dev = dev(&project, &["echo"]);
    dev.round();
    for version in ["1", "22", "333", "4444", "55555", "last"] {
        project.replace("main.zig", version);
        let log = dev.until(&format!("read {version}.")).stderr;
        assert!(!log.contains("Watching"), "{log}");
    }
    dev.round();
}

#[test]
fn the_fix_of_a_first_failure_may_be_outside_the_project() {
    let project = new_project("c");
    project.write("../shared.h", "#error broken\n");
    project.edit("main.c", "#include \"json.h\"", "#include \"json.h\"\n#include \"../shared.h\"");
    let mut dev = dev(&project, &[]);
    assert_contains(&dev.round().stderr, "broken");
    project.replace("../shared.h", "");
    assert_contains(&dev.round().stdout, "1 passed");
}

#[test]
fn a_copy_of_its_own_output_is_no_edit() {
    let project = new_project("c");
    let mut dev = dev(&project, &["greet", "name=Ada"]);
    let mut printed = String::new();
    // This is what `tee` does.
    let last = loop {
        let round = dev.round();
        if round.stderr.contains("no longer watched") {
            break round.stdout;
        }
        printed += &round.stdout;
        project.replace("out.txt", &printed);
    };
    project.replace("out.txt", printed + &last);
    edit(&project, "main.c", "Hello", "Hi");
    assert!(dev.round().stderr.starts_with("\nmain.c changed\n"));
}
