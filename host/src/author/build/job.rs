//! One run of `build`: where it works, and how it runs a toolchain.

use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::thread;

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;

use super::step::Step;
use crate::config::Places;

pub(super) struct Job {
    /// The project's folder, as an absolute path.
    pub(super) dir: PathBuf,
    /// An empty folder that is removed with the job.
    pub(super) scratch: PathBuf,
    /// The host's cache folder, which may not exist yet.
    pub(super) cache: PathBuf,
    /// The module's name.
    pub(super) name: String,
    _scratch: TempDir,
}

impl Job {
    pub(super) fn new(dir: PathBuf, name: String) -> Result<Self> {
        let scratch = TempDir::with_prefix("executa-wasm-").context("cannot create a temporary folder")?;
        let cache = Places::from_environment().cache;
        Ok(Self { dir, name, cache, scratch: std::path::absolute(scratch.path())?, _scratch: scratch })
    }

    /// Runs `command` as a step of the build, showing all that it prints.
    pub(super) fn run(&self, label: &str, command: &mut Command) -> Result<()> {
        let step = Step::begin(label);
        let (output, writer) = io::pipe()?;
        let mut child = spawn(command.stdout(writer.try_clone()?).stderr(writer))?;
        // The pipe only ends once the command has given up its copies too.
        command.stdout(Stdio::null()).stderr(Stdio::null());
        relay(output, &step)?;
        succeeded(command, child.wait()?)
    }

    /// Like [`Self::run`], but returns the command's stdout instead of showing it.
    pub(super) fn capture(&self, label: &str, command: &mut Command) -> Result<String> {
        let step = Step::begin(label);
        let mut child = spawn(command.stdout(Stdio::piped()).stderr(Stdio::piped()))?;
        let stderr = child.stderr.take();
        let output = thread::scope(|scope| {
            scope.spawn(|| stderr.map(|stderr| relay(stderr, &step)));
            child.wait_with_output()
        })?;
        succeeded(command, output.status)?;
        Ok(String::from_utf8_lossy(&output.stdout).into_owned())
    }

    /// Asks a toolchain a quick question, and returns its trimmed stdout.
    pub(super) fn query(&self, command: &mut Command) -> Result<String> {
        let output = spawn(command.stdout(Stdio::piped()).stderr(Stdio::piped()))?.wait_with_output()?;
        ensure!(
            output.status.success(),
            "{} failed ({}):\n{}",
            program_name(command),
            output.status,
            String::from_utf8_lossy(&output.stderr).trim_end()
        );
        Ok(String::from_utf8_lossy(&output.stdout).trim().to_owned())
    }

    pub(super) fn warn(&self, text: &str) {
        note!("warning: {text}");
    }
}

fn spawn(command: &mut Command) -> Result<Child> {
    let child = command.stdin(Stdio::null()).spawn();
    child.with_context(|| format!("cannot start {}", command.get_program().display()))
}

fn relay(output: impl Read, step: &Step) -> io::Result<()> {
    for line in BufReader::new(output).split(b'\n') {
        step.show(String::from_utf8_lossy(&line?).trim_end());
    }
    Ok(())
}

fn succeeded(command: &Command, status: ExitStatus) -> Result<()> {
    ensure!(status.success(), "{} failed ({status}); its messages are above", program_name(command));
    Ok(())
}

fn program_name(command: &Command) -> String {
    let program = Path::new(command.get_program());
    program.file_stem().unwrap_or_default().display().to_string()
}
