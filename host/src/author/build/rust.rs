//! Rust, with cargo.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, panic, thread};

use anyhow::{Context, Result, bail};
use serde::Deserialize;

use super::compiled::Compiled;
use super::job::Job;
use super::paths;
use super::project::Project;
use super::symbols::DebugInfo;
use super::toolchain::Toolchain;

const TARGET: &str = "wasm32-wasip1";

const INSTALL_RUST: &str = if cfg!(windows) {
    "winget install Rustlang.Rustup; rustup target add wasm32-wasip1"
} else {
    "curl --proto '=https' --tlsv1.2 -sSf https://sh.rustup.rs | sh -s -- -y --target wasm32-wasip1"
};
const CARGO: Toolchain = Toolchain { name: "cargo", programs: &["cargo"], install: INSTALL_RUST };
const RUSTC: Toolchain = Toolchain { name: "rustc", programs: &["rustc"], install: INSTALL_RUST };
const STANDARD_LIBRARY: Toolchain =
    Toolchain { name: "Rust's wasm32-wasip1 target", programs: &[], install: "rustup target add wasm32-wasip1" };

/// Settings of the release profile that make a module smaller and faster, each
/// as its key, its variable and its value. The project's own settings win.
const PROFILE: [(&str, &str, &str); 4] = [
    ("lto", "CARGO_PROFILE_RELEASE_LTO", "true"),
    ("codegen-units", "CARGO_PROFILE_RELEASE_CODEGEN_UNITS", "1"),
    // For the lines of a trap. They are taken out of the module afterwards.
    ("debug", "CARGO_PROFILE_RELEASE_DEBUG", "line-tables-only"),
    ("strip", STRIP_VARIABLE, "false"),
];
const STRIP_VARIABLE: &str = "CARGO_PROFILE_RELEASE_STRIP";
const SIMD: &str = "-Ctarget-feature=+simd128";
/// The host checks for a deadline on every turn of a loop. This lets LLVM unroll loops
/// that have bounds checks, which halves a tight loop's time for about 5 % more code.
const UNROLL: &str = "-Cllvm-args=-unroll-runtime-multi-exit";

pub(super) fn compile(job: &Job, project: &Project) -> Result<Compiled> {
    let mut cargo = CARGO.command(job)?;
    let (library, root) = thread::scope(|scope| {
        let root = scope
            .spawn(|| job.query(CARGO.command(job)?.args(["locate-project", "--workspace", "--message-format=plain"])));
        (library(job), root.join().unwrap_or_else(|cause| panic::resume_unwind(cause)))
    });
    let (library, unroll) = library?;
    if !library.is_dir() {
        return Err(STANDARD_LIBRARY.missing());
    }
    // Unlike RUSTFLAGS, this variable adds to the project's `build.rustflags`.
    let own_flags = env::var("CARGO_BUILD_RUSTFLAGS").unwrap_or_default();
    cargo.env("CARGO_BUILD_RUSTFLAGS", format!("{SIMD} {unroll} {own_flags}"));

    cargo.args(["build", "--release", "--target", TARGET, "--message-format=json-render-diagnostics"]);
    cargo.args(project.entry.as_ref().map(|program| format!("--bin={program}")));
    let debug_info = tune(&root?, project, &mut cargo)?;
    if io::stderr().is_terminal() && env::var_os("NO_COLOR").is_none() {
        default_env(&mut cargo, "CARGO_TERM_COLOR", "always");
    }
    let messages = job.capture("Compiling with cargo", &mut cargo)?;
    let program = choose_program(&messages, &job.name)?;
    project.note_used(listed_sources(&fs::read_to_string(program.with_extension("d")).unwrap_or_default()));
    Compiled::by_compiler(job, project, &program, debug_info)
}

/// Cargo lists a program's local sources as a rule for `make`.
fn listed_sources(rule: &str) -> Vec<PathBuf> {
    let sources = rule.lines().next().and_then(|rule| rule.split_once(": ")).unwrap_or_default().1;
    sources.replace("\\ ", "\0").split(' ').map(|file| paths::follow(Path::new(""), &file.replace('\0', " "))).collect()
}

/// The folder of the target's library, and [`UNROLL`] if this compiler takes it: LLVM's options are no stable interface.
fn library(job: &Job) -> Result<(PathBuf, &'static str)> {
    let ask = |flags: &[&str]| {
        job.query(RUSTC.command(job)?.args(flags).args(["--print", "target-libdir", "--target", TARGET]))
    };
    ask(&[UNROLL]).map(|folder| (folder.into(), UNROLL)).or_else(|_| Ok((ask(&[])?.into(), "")))
}

/// `root` is the workspace's Cargo.toml.
fn tune(root: &str, project: &Project, cargo: &mut Command) -> Result<DebugInfo> {
    let manifest = fs::read_to_string(root).with_context(|| format!("cannot read {root}"))?;
    let manifest: toml::Table = manifest.parse().with_context(|| format!("cannot read {root}"))?;
    let release = manifest.get("profile").and_then(|profile| profile.get("release"));
    project.note_used([root.into(), Path::new(root).with_file_name("Cargo.lock")]);
    let is_set = |key| release.and_then(|release| release.get(key)).is_some();
    let chooses_strip = is_set("strip") || env::var_os(STRIP_VARIABLE).is_some();
    for (key, variable, value) in PROFILE {
        if !is_set(key) && (key != "debug" || !chooses_strip) {
            default_env(cargo, variable, value);
        }
    }
    Ok(if chooses_strip { DebugInfo::AsCompiled } else { DebugInfo::Removed })
}

fn default_env(command: &mut Command, variable: &str, value: &str) {
    if env::var_os(variable).is_none() {
        command.env(variable, value);
    }
}

/// Cargo's report of a program that it built.
#[derive(Deserialize)]
struct Program {
    executable: PathBuf,
    target: Target,
}

#[derive(Deserialize)]
struct Target {
    name: String,
}

fn choose_program(messages: &str, module: &str) -> Result<PathBuf> {
    let programs: Vec<Program> = messages.lines().filter_map(|line| serde_json::from_str(line).ok()).collect();
    let namesake = programs.iter().find(|program| program.target.name == module);
    match (namesake, programs.as_slice()) {
        (Some(program), _) | (None, [program]) => Ok(program.executable.clone()),
        (None, []) => bail!("cargo built no program; an Executa is a binary crate, so add src/main.rs"),
        (None, several) => {
            let mut names: Vec<_> = several.iter().map(|program| program.target.name.as_str()).collect();
            names.sort_unstable();
            bail!(
                "cargo built several programs ({}); name one with `--entry`, or with `entry` in the config",
                names.join(", ")
            )
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const LIBRARY: &str = r#"{"target":{"name":"serde"},"executable":null}"#;
    const ONE: &str = r#"{"target":{"name":"one"},"executable":"one.wasm"}"#;
    const TWO: &str = r#"{"target":{"name":"two"},"executable":"two.wasm"}"#;

    #[test]
    fn the_only_program_or_the_modules_namesake_is_chosen() {
        let choose = |lines: &[&str], module| choose_program(&lines.join("\n"), module).map_err(|e| e.to_string());
        assert_eq!(choose(&[LIBRARY, ONE], "other"), Ok("one.wasm".into()));
        assert_eq!(choose(&[ONE, TWO], "two"), Ok("two.wasm".into()));
        assert!(choose(&[TWO, ONE], "other").unwrap_err().contains("(one, two)"));
        assert!(choose(&[LIBRARY], "serde").unwrap_err().contains("src/main.rs"));
    }
}
