//! Finding a language's tools, and saying how to install those that are missing.

use std::env;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Result, anyhow};

use super::job::Job;

/// Where projects keep tools of their own, which win over those on `PATH`.
const PROJECT_BINS: [&str; 3] = [".venv/bin", ".venv/Scripts", "node_modules/.bin"];

pub(super) struct Toolchain {
    pub(super) name: &'static str,
    /// The names that its program goes by, the preferred one first.
    pub(super) programs: &'static [&'static str],
    /// The command that installs it.
    pub(super) install: &'static str,
}

impl Toolchain {
    pub(super) fn find(&self, job: &Job) -> Result<PathBuf> {
        find(job, self.programs).ok_or_else(|| self.missing())
    }

    /// A command that runs the toolchain in the project's folder.
    pub(super) fn command(&self, job: &Job) -> Result<Command> {
        Ok(in_project(job, self.find(job)?))
    }

    pub(super) fn missing(&self) -> anyhow::Error {
        let Self { name, install, .. } = self;
        anyhow!("this project needs {name}, which was not found. Install it with:\n\n    {install}\n")
    }
}

/// `program` is a name, or a path from the project's folder.
pub(super) fn command_named(job: &Job, program: &str) -> Option<Command> {
    Some(in_project(job, find(job, &[program])?))
}

fn find(job: &Job, programs: &[&str]) -> Option<PathBuf> {
    let own = env::join_paths(PROJECT_BINS.map(|bin| job.dir.join(bin))).ok();
    [own, env::var_os("PATH")]
        .iter()
        .flatten()
        .find_map(|folders| programs.iter().find_map(|program| which::which_in(program, Some(folders), &job.dir).ok()))
}

fn in_project(job: &Job, program: PathBuf) -> Command {
    let mut command = Command::new(program);
    command.current_dir(&job.dir);
    command
}
