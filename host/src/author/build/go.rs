//! Go, with the standard toolchain.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;
use serde_json::json;

use super::job::Job;
use super::toolchain::Toolchain;

const GO: Toolchain = Toolchain {
    name: "a Go that can build for wasip1",
    programs: &["go"],
    install: if cfg!(windows) {
        "winget install GoLang.Go"
    } else if cfg!(target_os = "macos") {
        "brew install go"
    } else {
        "sudo snap install go --classic    # or download it from https://go.dev/dl/"
    },
};

/// WASI has no signals, and Go waits for one by spinning, which starves stdin.
/// These statements of `os/signal` are dropped: `Notify` starting that wait, and
/// `Stop` waiting for it to have started.
const SIGNAL_WAITS: [&str; 2] = ["\tgo watchSignalLoop()\n", "\tsignalWaitUntilIdle()\n"];
const SIGNAL_SOURCE: &str = "src/os/signal/signal.go";

pub(super) fn compile(job: &Job, entry: Option<&str>) -> Result<PathBuf> {
    let platforms = job.query(GO.command(job)?.args(["tool", "dist", "list"]))?;
    if !platforms.lines().any(|platform| platform == "wasip1/wasm") {
        return Err(GO.missing());
    }

    let package = entry.map_or_else(|| main_package(job), |entry| Ok(format!("./{entry}")))?;
    let imports = job.query(go(job)?.args(["list", "-e", "-deps", &package]))?;
    let mut build = go(job)?;
    build.arg("build");
    if imports.lines().any(|import| import == "os/signal") {
        mute_signals(job, &mut build)?;
    }
    let output = job.scratch.join("module.wasm");
    // Without paths and version control stamps, the same source gives the same module.
    build.args(["-trimpath", "-buildvcs=false", "-ldflags=-s -w", "-o"]).arg(&output).arg(package);
    job.run("Compiling with go", &mut build)?;
    Ok(output)
}

fn go(job: &Job) -> Result<Command> {
    let mut go = GO.command(job)?;
    go.env("GOOS", "wasip1").env("GOARCH", "wasm");
    Ok(go)
}

/// The project's root package if it is a program, else its only one or the module's namesake.
fn main_package(job: &Job) -> Result<String> {
    let programs = |pattern| {
        let format = r#"{{if eq .Name "main"}}{{.ImportPath}}{{end}}"#;
        job.query(go(job)?.args(["list", "-e", "-f", format, pattern]))
    };
    if !programs(".")?.is_empty() {
        return Ok(".".to_owned());
    }
    let programs = programs("./...")?;
    let programs: Vec<_> = programs.split_whitespace().collect();
    let namesake = programs.iter().find(|path| path.rsplit('/').next() == Some(&job.name));
    match (namesake, programs.as_slice()) {
        (Some(&program), _) | (None, &[program]) => Ok(program.to_owned()),
        (None, []) => bail!("this Go module has no program; an Executa needs a `package main`"),
        (None, several) => bail!(
            "this Go module has several programs ({}); name the folder of one with `--entry`, or with `entry` in the config",
            several.join(", "),
        ),
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "UPPERCASE")]
struct Folders {
    goroot: PathBuf,
    gomodcache: PathBuf,
}

/// Has `build` compile `os/signal` without [`SIGNAL_WAITS`], leaving the installed Go as it is.
fn mute_signals(job: &Job, build: &mut Command) -> Result<()> {
    let folders = job.query(go(job)?.args(["env", "-json", "GOROOT", "GOMODCACHE"]))?;
    let Folders { mut goroot, gomodcache } = serde_json::from_str(&folders).context("cannot read `go env`")?;
    if goroot.starts_with(&gomodcache) {
        // Go refuses overlays inside the module cache, where it keeps the toolchains that it downloads.
        let alias = job.scratch.join("go");
        link_folder(&goroot, &alias)
            .with_context(|| format!("cannot link to {}; install that version of Go instead", goroot.display()))?;
        let mut aliased = Command::new(alias.join("bin/go"));
        aliased.current_dir(&job.dir).args(build.get_args());
        aliased.envs(build.get_envs().filter_map(|(name, value)| Some((name, value?))));
        aliased.env("GOROOT", &alias).env("GOTOOLCHAIN", "local");
        (*build, goroot) = (aliased, alias);
    }

    let original = goroot.join(SIGNAL_SOURCE);
    let mut source = fs::read_to_string(&original).with_context(|| format!("cannot read {}", original.display()))?;
    for statement in SIGNAL_WAITS {
        ensure!(
            source.contains(statement),
            "this version of Go has an os/signal that executa-wasm cannot adapt to WASI; \
             move the code that imports it to a file marked `//go:build !wasip1`"
        );
        source = source.replace(statement, "\n");
    }
    let (patched, overlay) = (job.scratch.join("signal.go"), job.scratch.join("overlay.json"));
    fs::write(&patched, source)?;
    fs::write(&overlay, json!({"Replace": {original.to_string_lossy(): patched.to_string_lossy()}}).to_string())?;
    build.arg("-overlay").arg(overlay);
    Ok(())
}

fn link_folder(original: &Path, link: &Path) -> std::io::Result<()> {
    #[cfg(unix)]
    return std::os::unix::fs::symlink(original, link);
    #[cfg(windows)]
    return std::os::windows::fs::symlink_dir(original, link);
}
