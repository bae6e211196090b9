use std::fs;

use serde_json::Value;

use super::{new_project, run};
use crate::support::{Finished, Flavour, Project, assert_contains};

const GREET: [&str; 4] = ["call", ".", "greet", "name=Ada"];

/// Makes `greet` begin with `call`, adds `function` at the end, and gives the line that this begins on.
fn build_with(project: &Project, file: &str, (anchor, call): (&str, &str), function: &str) -> usize {
    project.edit(file, anchor, &format!("{call} {anchor}"));
    let source = project.read(file);
    project.write(file, format!("{source}{function}\n"));
    run(project, &["build"]).ok();
    source.lines().count() + 1
}

fn message(finished: Finished) -> String {
    serde_json::from_str::<Value>(&finished.stdout).unwrap()["error"]["message"].as_str().unwrap().to_owned()
}

fn is_stripped(project: &Project) -> bool {
    memchr::memmem::find(&fs::read(project.path("project.wasm")).unwrap(), b".debug_").is_none()
}

/// The functions of each sample's stack, and its weight.
fn samples(project: &Project) -> Vec<(Vec<String>, u64)> {
    let thread = project.read_json("profile.json")["threads"][0].take();
    let at = |table: &str, column: &str, row: &Value| thread[table][column][row.as_u64().unwrap() as usize].clone();
    let name = |stack: Value| {
        let name = at("funcTable", "name", &at("frameTable", "func", &at("stackTable", "frame", &stack)));
        thread["stringArray"][name.as_u64().unwrap() as usize].as_str().unwrap().to_owned()
    };
    let sample = |row: u64| {
        let outer = |stack: &Value| Some(at("stackTable", "prefix", stack)).filter(|stack| !stack.is_null());
        let stacks = std::iter::successors(Some(at("samples", "stack", &row.into())), outer);
        (stacks.map(name).collect(), at("samples", "weight", &row.into()).as_u64().unwrap())
    };
    (0..thread["samples"]["length"].as_u64().unwrap()).map(sample).collect()
}

/// The tool works in `busy`, and then crashes in it, `lines_down` from its first line.
fn traps_and_is_profiled(language: &str, file: &str, call: (&str, &str), function: &str, lines_down: usize) -> Project {
    let project = new_project(language);
    let line = build_with(&project, file, call, function) + lines_down;
    let finished = project.run(&[&GREET[..], &["--profile", "profile.json"]].concat());
    let headline = finished.stderr.lines().find(|line| line.contains(" ms ") && line.contains("busy"));
    assert_contains(headline.expect(&finished.stderr), file);
    assert!(samples(&project).iter().any(|(stack, _)| {
        let depth = |name| stack.iter().position(|function| function.contains(name));
        depth("busy").is_some() && depth("busy") < depth("greet")
    }));
    assert_contains(&message(finished), &format!("{file}:{line}"));
    project
}

#[test]
fn in_c() {
    let busy = "void busy(void) {\n    for (volatile int i = 0; i < 50000000; i++) {}\n    *(volatile int *)0xfffffff0 = 1;\n}";
    let project = traps_and_is_profiled("c", "main.c", ("size_t length;", "void busy(void); busy();"), busy, 2);
    assert!(is_stripped(&project));

    // The same code from a line further down, and so the same module.
    project.write("main.c", format!("\n{}", project.read("main.c")));
    project.run(&["build"]).ok();
    assert_contains(
        &message(project.run(&GREET)),
        &format!("main.c:{} in busy", project.read("main.c").lines().count() - 1),
    );
    let elsewhere = Finished::of(project.command().args(GREET).env("EXECUTA_WASM_CACHE_DIR", project.outside("cache")));
    assert!(!message(elsewhere).contains("main.c"));
}

#[test]
fn in_rust() {
    let busy = "fn busy() {\n    (0..50_000_000).for_each(|n| _ = std::hint::black_box(n));\n    \
                if std::hint::black_box(true) { std::process::abort() }\n}";
    assert!(is_stripped(&traps_and_is_profiled("rust", "src/main.rs", ("Ok(json!", "busy();"), busy, 2)));
}

#[test]
fn in_go() {
    // The SDK recovers from a panic, but not from one in another goroutine.
    let busy = "func busy() {\n\tfor i := 0; i < 50000000; i++ { total += i }\n\tgo func() { var m map[int]int; m[0] = 1 }()\n\tselect {}\n}\nvar total int";
    traps_and_is_profiled("go", "main.go", ("return map", "busy();"), busy, 2);
}

#[test]
fn a_profile_tells_waiting_from_work() {
    let project = Project::with_puppet(Flavour::Preview1, "");
    super::call_steps(&project, serde_json::json!([["sleep", 100], ["burn", 20]]), &["--profile", "profile.json"]).ok();
    let (waiting, working): (Vec<_>, Vec<_>) =
        samples(&project).into_iter().partition(|(stack, _)| stack[0] == "(waiting)");
    assert!(waiting.iter().map(|(_, millis)| millis).sum::<u64>() >= 90 && !working.is_empty());
}
