//! Compiles that are slow, endless or no longer wanted.

pub mod modules;
#[cfg(target_os = "linux")]
mod processes;

use std::process::Command;

use serde_json::json;
use wasm_encoder::BranchHint;

use self::modules::endless;
use crate::support::{Flavour, Host, Project, assert_contains, failure, puppet, puppet_version};

const STARTED: &str = "started a compiler";
const TIME: &str = "EXECUTA_WASM_COMPILE_TIME";
const MEMORY: &str = "EXECUTA_WASM_COMPILE_MEMORY";

/// Serves with a cache of the project's own, and logs each compile.
fn cold<'a>(command: &'a mut Command, project: &Project) -> &'a mut Command {
    command.arg("run").env("EXECUTA_WASM_CACHE_DIR", project.outside("cache")).env("EXECUTA_WASM_LOG", "debug")
}

fn cold_host(project: &Project) -> Host {
    Host::start(cold(&mut project.command(), project))
}

/// One module for each of `files`, named `m0`, `m1` and so on.
fn with_modules(files: impl IntoIterator<Item = Vec<u8>>) -> Project {
    let project = Project::new();
    let tables = files.into_iter().enumerate().map(|(index, wasm)| {
        project.write(&format!("{index}.wasm"), wasm);
        format!("[modules.m{index}]\npath = '{index}.wasm'\ntool_prefix = 'm{index}_'\n")
    });
    let executa = "[executa]\nname = 'many'\nversion = '1.0.0'\ndescription = 'Many tools.'\n";
    project.write("executa-wasm.toml", executa.to_owned() + &tables.collect::<String>());
    project
}

fn swap_to(host: &mut Host, project: &Project, version: &str) {
    project.replace("tool.wasm", puppet_version(Flavour::Preview1, version));
    host.module_where("tool", |module| module["version"] == version);
    assert_eq!(host.steps(json!([["version"]])), json!([version]));
}

#[test]
fn a_compile_past_a_limit_fails_with_its_cause_and_its_fix() {
    for (variable, limit, cause) in
        [(TIME, "300ms", "300ms of processor time"), (MEMORY, "40MiB", "40.0 MiB of memory")]
    {
        let project = Project::with_module(&endless("1.0.0"), "");
        let mut host = Host::start(cold(&mut project.command(), &project).env(variable, limit));
        let message = failure(&host.try_steps(json!([])), "MODULE_UNAVAILABLE");
        assert_contains(&message, cause);
        assert_contains(&message, &format!("raise {variable}"));
    }
}

#[test]
fn a_quick_compile_past_a_limit_earns_no_second_compile() {
    let project = Project::with_module(&modules::with_much_code(), "");
    let mut host = Host::start(cold(&mut project.command(), &project).env(MEMORY, "1MiB"));
    assert_contains(&failure(&host.try_steps(json!([])), "MODULE_UNAVAILABLE"), MEMORY);
    assert_eq!(host.finish().matches(STARTED).count(), 1);
}

#[test]
fn wrong_and_malformed_branch_hints_change_no_result() {
    let arbitrary = |at| BranchHint { branch_func_offset: at, branch_hint_value: at % 2 };
    let misplaced = |at| BranchHint { branch_func_offset: u32::MAX - at, branch_hint_value: 0 };
    let malformed = |at| BranchHint { branch_func_offset: at, branch_hint_value: at };
    for hint in [arbitrary, misplaced, malformed] {
        let project = Project::with_module(&modules::with_branch_hints(hint), "");
        assert_eq!(project.host().steps(json!([["version"]])), json!(["1.0.0"]));
    }
}

#[test]
fn a_limit_that_makes_no_sense_is_reported_and_ignored() {
    let project = Project::with_puppet(Flavour::Preview1, "");
    let mut host = Host::start(cold(&mut project.command(), &project).envs([(TIME, "soon"), (MEMORY, "-1")]));
    host.steps(json!([]));
    let log = host.finish();
    [TIME, MEMORY].iter().for_each(|variable| assert_contains(&log, &format!("{variable} must be")));
}

#[cfg(target_arch = "x86_64")]
#[test]
fn quick_code_serves_on_when_optimising_passes_a_limit() {
    let project = Project::with_module(&modules::large(endless("1.0.0")), "");
    // Fills the cache with the quick code, so that the limit meets the optimising compile alone.
    cold_host(&project).steps(json!([]));
    let mut host = Host::start(cold(&mut project.command(), &project).env(TIME, "100ms"));
    assert_contains(&host.await_log("keeps its slower code"), TIME);
    assert_eq!(host.steps(json!([["version"]])), json!(["1.0.0"]));
}

#[test]
fn health_shows_a_compile_and_a_newer_file_does_not_wait_for_it() {
    let project = Project::with_module(&endless("1.0.0"), "");
    let mut host = cold_host(&project);
    host.await_log(STARTED);
    assert_eq!(host.module_where("tool", |_| true)["compiling"], "loading");
    swap_to(&mut host, &project, "2.0.0");

    project.replace("tool.wasm", endless("3.0.0"));
    assert_eq!(host.module_where("tool", |module| module["compiling"] == "loading")["status"], "ready");
    assert_eq!(host.steps(json!([["version"]])), json!(["2.0.0"]));
    swap_to(&mut host, &project, "4.0.0");
    assert_eq!(host.module_where("tool", |module| module["compiling"].is_null())["last_error"], json!(null));
}

#[cfg(target_arch = "x86_64")]
#[test]
fn health_shows_optimising_until_the_faster_code_is_ready() {
    let project = Project::with_module(&modules::large(endless("1.0.0")), "");
    let mut host = cold_host(&project);
    host.steps(json!([]));
    assert_eq!(host.module_where("tool", |_| true)["compiling"], "optimising");
    project.replace("tool.wasm", modules::large(puppet_version(Flavour::Preview1, "2.0.0")));
    host.module_where("tool", |module| module["version"] == "2.0.0" && module["compiling"].is_null());
    assert_eq!(host.finish().matches("now run optimised code").count(), 1);
}

#[test]
fn endless_compiles_keep_out_no_other_module() {
    // More than there are turns on any machine.
    let project = with_modules((0..10).map(|index| endless(&format!("1.0.{index}"))));
    project.write("0.wasm", "not a module yet");
    let mut host = cold_host(&project);
    (1..10).for_each(|_| drop(host.await_log(STARTED)));
    project.replace("0.wasm", modules::tiny());
    host.await_log("compiled Optimised");
    let health = host.request("health", json!({}));
    assert_eq!(health["result"]["details"]["modules"]["m1"]["status"], "initializing");
}

#[test]
fn many_compiles_at_once_share_the_cores() {
    let cores = std::thread::available_parallelism().unwrap().get();
    let project = with_modules((0..6).map(|index| endless(&format!("1.0.{index}"))));
    let mut host = cold_host(&project);
    let threads = |line: String| line.split_once("with ").unwrap().1.split_once(' ').unwrap().0.parse().unwrap();
    let mut threads: Vec<usize> = (0..6).map(|_| threads(host.await_log(STARTED))).collect();
    threads.sort();
    assert_eq!((threads[0], threads[5]), ((cores / 3).max(1), cores));
}

#[test]
fn modules_with_the_same_code_share_one_compile_and_a_warm_start_needs_none() {
    let project = with_modules(vec![puppet(Flavour::Preview1); 5]);
    for compiles in [1, 0] {
        let mut host = cold_host(&project);
        (0..5).for_each(|index| drop(host.module_where(&format!("m{index}"), |module| module["digest"].is_string())));
        assert_eq!(host.finish().matches(STARTED).count(), compiles);
    }
}

#[cfg(unix)]
#[test]
fn a_cache_folder_that_was_removed_is_made_again() {
    let project = Project::with_puppet(Flavour::Preview1, "");
    let mut host = cold_host(&project);
    host.steps(json!([]));
    std::fs::remove_dir_all(project.outside("cache")).unwrap();
    swap_to(&mut host, &project, "2.0.0");
    assert_eq!(crate::support::code_in(&project.outside("cache")).len(), 1);
}

#[test]
fn the_compilers_command_is_hidden_and_fails_without_a_host() {
    let project = Project::new();
    for arguments in [&["--help"][..], &["completions", "bash"]] {
        assert!(!project.run(arguments).ok().contains("compile-for-host"));
    }
    assert_contains(&project.run(&["compile-for-host"]).failed(1), "no request from a host");
}
