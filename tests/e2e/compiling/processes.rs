//! The compiler's process, as Linux shows it.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process};
use serde_json::json;

use super::modules::{endless, large};
use super::{STARTED, cold, cold_host, swap_to};
use crate::support::{BINARY, Finished, Flavour, Host, PATIENCE, Project, assert_contains};

const IN_THE_HOST: &str = "runs in the host";
/// Among the fields of `stat` that follow the name.
const STATE: usize = 0;
const NICENESS: usize = 16;
const THREADS: usize = 17;

struct Compiler(i32);

impl Compiler {
    /// The next one that the host starts, once it is at work.
    fn next_of(host: &mut Host) -> Self {
        let compiler = Self(host.await_log(STARTED).rsplit(' ').next().unwrap().parse().unwrap());
        await_that(|| compiler.stat(THREADS).is_none_or(|threads| threads != "1"));
        compiler
    }

    /// `None` once the process has been reaped.
    fn stat(&self, field: usize) -> Option<String> {
        let stat = fs::read_to_string(format!("/proc/{}/stat", self.0)).ok()?;
        Some(stat.rsplit_once(") ")?.1.split(' ').nth(field)?.into())
    }

    fn signal(&self, signal: Signal) {
        kill_process(Pid::from_raw(self.0).unwrap(), signal).unwrap();
    }

    fn await_reaping(&self) {
        await_that(|| self.stat(STATE).is_none());
    }
}

/// /proc sends no events.
#[track_caller]
fn await_that(is_so: impl Fn() -> bool) {
    let began = Instant::now();
    while !is_so() {
        assert!(began.elapsed() < PATIENCE);
        std::thread::sleep(Duration::from_millis(5));
    }
}

fn serving() -> (Project, Host) {
    let project = Project::with_puppet(Flavour::Preview1, "");
    let mut host = cold_host(&project);
    host.await_log("compiled Optimised");
    host.steps(json!([]));
    (project, host)
}

fn serving_from_a_copy() -> (Project, Host, PathBuf) {
    let project = Project::with_puppet(Flavour::Preview1, "");
    let copy = project.outside("executa-wasm");
    // A file that this process wrote could still be open in another test's child, and so not run.
    Finished::of(project.program("cp").arg(BINARY).arg(&copy)).ok();
    let mut host = Host::start(cold(&mut project.program(&copy), &project));
    host.steps(json!([]));
    (project, host, copy)
}

#[test]
fn a_compiler_holds_none_of_annas_streams() {
    let (project, mut host) = serving();
    project.replace("tool.wasm", endless("2.0.0"));
    let compiler = Compiler::next_of(&mut host);
    let held = fs::read_dir(format!("/proc/{}/fd", compiler.0)).unwrap();
    let held: Vec<_> = held.filter_map(|entry| fs::read_link(entry.ok()?.path()).ok()).collect();
    assert!(held.len() >= 3, "{held:?}");
    for stream in 0..3 {
        assert!(!held.contains(&fs::read_link(format!("/proc/{}/fd/{stream}", host.id())).unwrap()));
    }
}

#[test]
fn a_compiler_ends_with_a_host_that_is_killed() {
    for is_stopped in [false, true] {
        let project = Project::with_module(&endless("1.0.0"), "");
        let mut host = cold_host(&project);
        let compiler = Compiler::next_of(&mut host);
        if is_stopped {
            compiler.signal(Signal::STOP);
        }
        drop(host);
        // Reaping an orphan is the system's job.
        await_that(|| compiler.stat(STATE).is_none_or(|state| state == "Z"));
    }
}

#[test]
fn a_compiler_that_crashes_or_is_killed_costs_only_that_load() {
    for (signal, cause) in [(Signal::ABORT, "the compiler crashed"), (Signal::KILL, "ended before it had finished")] {
        let (project, mut host) = serving();
        project.replace("tool.wasm", endless("2.0.0"));
        let compiler = Compiler::next_of(&mut host);
        compiler.signal(signal);
        host.await_log(cause);
        compiler.await_reaping();
        assert_eq!(host.steps(json!([["version"]])), json!(["1.0.0"]));
        swap_to(&mut host, &project, "3.0.0");
    }
}

#[test]
fn a_newer_file_ends_the_compiler_of_the_one_before() {
    let (project, mut host) = serving();
    project.replace("tool.wasm", endless("2.0.0"));
    let first = Compiler::next_of(&mut host);
    project.replace("tool.wasm", endless("3.0.0"));
    let second = Compiler::next_of(&mut host);
    first.await_reaping();
    swap_to(&mut host, &project, "4.0.0");
    second.await_reaping();
}

#[test]
fn a_load_whose_compiler_was_killed_is_tried_again() {
    let (project, mut host) = serving();
    project.replace("tool.wasm", endless("2.0.0"));
    let killed = Compiler::next_of(&mut host);
    killed.signal(Signal::KILL);
    assert_ne!(Compiler::next_of(&mut host).0, killed.0);
}

#[cfg(target_arch = "x86_64")]
#[test]
fn optimising_has_a_low_priority_and_ends_when_its_version_is_replaced() {
    let project = Project::with_module(&large(endless("1.0.0")), "");
    let mut host = cold_host(&project);
    host.await_log("compiled Quick");
    host.steps(json!([]));
    let compiler = Compiler::next_of(&mut host);
    let usual = rustix::process::getpriority_process(None).unwrap();
    assert_eq!(compiler.stat(NICENESS), Some((usual + 10).min(19).to_string()));
    swap_to(&mut host, &project, "2.0.0");
    compiler.await_reaping();
    assert!(!host.finish().contains("keeps its slower code"));
}

#[test]
fn a_host_whose_file_was_replaced_still_compiles_with_its_own_build() {
    let (project, mut host, binary) = serving_from_a_copy();
    fs::remove_file(&binary).unwrap();
    swap_to(&mut host, &project, "2.0.0");
    std::os::unix::fs::symlink("/bin/false", &binary).unwrap();
    swap_to(&mut host, &project, "3.0.0");
    let log = host.finish();
    assert!(log.matches(STARTED).count() == 3 && !log.contains(IN_THE_HOST), "{log}");
}

#[test]
fn modules_load_where_no_process_can_be_started() {
    let (project, mut host, binary) = serving_from_a_copy();
    fs::set_permissions(binary, PermissionsExt::from_mode(0o600)).unwrap();
    swap_to(&mut host, &project, "2.0.0");
    assert_contains(&host.await_log(IN_THE_HOST), "Permission denied");
}

/// When the dynamic linker starts a host, the system takes the linker for the host's binary.
#[test]
fn modules_load_where_the_process_turns_out_to_be_another_program() {
    let maps = fs::read_to_string("/proc/self/maps").unwrap();
    let linker = maps.split_whitespace().find(|word| word.contains("/ld-")).map(Path::new).unwrap();
    let project = Project::with_puppet(Flavour::Preview1, "");
    let mut host = Host::start(cold(project.program(linker).arg(BINARY), &project));
    assert_eq!(host.steps(json!([["version"]])), json!(["1.0.0"]));
    assert_contains(&host.finish(), IN_THE_HOST);
}
