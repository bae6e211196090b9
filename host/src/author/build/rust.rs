//! Rust, with cargo.

use std::collections::BTreeSet;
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
pub(super) const CARGO: Toolchain = Toolchain { name: "cargo", programs: &["cargo"], install: INSTALL_RUST };
pub(super) const RUSTC: Toolchain = Toolchain { name: "rustc", programs: &["rustc"], install: INSTALL_RUST };
const STANDARD_LIBRARY: Toolchain =
    Toolchain { name: "Rust's wasm32-wasip1 target", programs: &[], install: "rustup target add wasm32-wasip1" };

/// Settings of the release profile that make a module smaller and faster, each
/// as its key, its variable and its value. The project's own settings win.
const PROFILE: [(&str, &str, &str); 3] = [
    ("lto", "CARGO_PROFILE_RELEASE_LTO", "true"),
    ("codegen-units", "CARGO_PROFILE_RELEASE_CODEGEN_UNITS", "1"),
    // The symbols are taken out of the module afterwards.
    ("strip", STRIP_VARIABLE, "false"),
];
const STRIP_VARIABLE: &str = "CARGO_PROFILE_RELEASE_STRIP";
const SDK_PACKAGES: [&str; 2] = ["executa", "executa-macros"];
const SIMD: &str = "-Ctarget-feature=+simd128";
/// The host checks for a deadline on every turn of a loop. Unrolling saves up to two thirds of a tight loop's time,
/// for about a sixth more code.
const UNROLL: &[&str] = &[
    // Also loops that have bounds checks...
    "-Cllvm-args=-unroll-runtime-multi-exit",
    // ...and those whose length LLVM cannot tell, such as a search through bytes, if they stay this small.
    "-Cllvm-args=-unroll-count=4",
    "-Cllvm-args=-unroll-threshold=64",
    // With a count given, this limits the loops that are unrolled whole. It is LLVM's usual threshold.
    "-Cllvm-args=-pragma-unroll-threshold=300",
];

pub(super) fn compile(job: &Job, project: &Project) -> Result<Compiled> {
    let mut cargo = CARGO.command(job)?;
    let (library, workspace) = thread::scope(|scope| {
        let workspace = scope.spawn(|| Workspace::read(job));
        (library(job), workspace.join().unwrap_or_else(|cause| panic::resume_unwind(cause)))
    });
    let (library, unroll) = library?;
    if !library.is_dir() {
        return Err(STANDARD_LIBRARY.missing());
    }
    // Unlike RUSTFLAGS, this variable adds to the project's `build.rustflags`.
    let own_flags = env::var("CARGO_BUILD_RUSTFLAGS").unwrap_or_default();
    cargo.env("CARGO_BUILD_RUSTFLAGS", format!("{SIMD} {} {own_flags}", unroll.join(" ")));

    cargo.args(["build", "--release", "--target", TARGET, "--message-format=json-render-diagnostics"]);
    cargo.args(project.entry.as_ref().map(|program| format!("--bin={program}")));
    let debug_info = tune(&workspace?, project, &mut cargo)?;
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
fn library(job: &Job) -> Result<(PathBuf, &'static [&'static str])> {
    let ask = |flags: &[&str]| {
        job.query(RUSTC.command(job)?.args(flags).args(["--print", "target-libdir", "--target", TARGET]))
    };
    ask(UNROLL).map(|folder| (folder.into(), UNROLL)).or_else(|_| Ok((ask(&[])?.into(), &[][..])))
}

fn tune(workspace: &Workspace, project: &Project, cargo: &mut Command) -> Result<DebugInfo> {
    let root = workspace.workspace_root.join("Cargo.toml");
    let unreadable = || format!("cannot read {}", root.display());
    let manifest: toml::Table = fs::read_to_string(&root).with_context(unreadable)?.parse().with_context(unreadable)?;
    project.note_used([root.with_file_name("Cargo.lock"), root]);
    let release = manifest.get("profile").and_then(|profile| profile.get("release"));
    let is_set = |key| release.and_then(|release| release.get(key)).is_some();
    let chooses_strip = is_set("strip") || env::var_os(STRIP_VARIABLE).is_some();
    for (_, variable, value) in PROFILE.iter().filter(|(key, ..)| !is_set(key)) {
        default_env(cargo, variable, value);
    }
    // Lines for the libraries too would add a fifth to each compile.
    for package in workspace.local_packages().filter(|_| !chooses_strip && !is_set("debug")) {
        cargo.arg("--config").arg(format!("profile.release.package.{package:?}.debug='line-tables-only'"));
    }
    Ok(if chooses_strip { DebugInfo::AsCompiled } else { DebugInfo::Removed })
}

fn default_env(command: &mut Command, variable: &str, value: &str) {
    if env::var_os(variable).is_none() {
        command.env(variable, value);
    }
}

/// From `cargo metadata`.
#[derive(Deserialize)]
struct Workspace {
    workspace_root: PathBuf,
    packages: Vec<Package>,
}

#[derive(Deserialize)]
struct Package {
    name: String,
    /// Of a dependency that is on this machine.
    path: Option<PathBuf>,
    #[serde(default)]
    dependencies: Vec<Package>,
}

impl Workspace {
    fn read(job: &Job) -> Result<Self> {
        let metadata = job.query(CARGO.command(job)?.args(["metadata", "--no-deps", "--format-version=1"]))?;
        serde_json::from_str(&metadata).context("cannot read `cargo metadata`")
    }

    /// The names of those that the author wrote.
    fn local_packages(&self) -> impl Iterator<Item = &str> {
        let by_path = self.packages.iter().flat_map(|member| &member.dependencies).filter(|it| it.path.is_some());
        let names = BTreeSet::from_iter(self.packages.iter().chain(by_path).map(|package| package.name.as_str()));
        names.into_iter().filter(|name| !SDK_PACKAGES.contains(name))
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
