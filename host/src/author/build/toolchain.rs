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
        let own = env::join_paths(PROJECT_BINS.map(|bin| job.dir.join(bin))).ok();
        let found = [own, env::var_os("PATH")].iter().flatten().find_map(|folders| {
            let mut programs = self.programs.iter();
            programs.find_map(|program| which::which_in(program, Some(folders), &job.dir).ok())
        });
        found.ok_or_else(|| self.missing())
    }

    /// A command that runs the toolchain in the project's folder.
    pub(super) fn command(&self, job: &Job) -> Result<Command> {
        let mut command = Command::new(self.find(job)?);
        command.current_dir(&job.dir);
        Ok(command)
    }

    pub(super) fn missing(&self) -> anyhow::Error {
        let Self { name, install, .. } = self;
        anyhow!("this project needs {name}, which was not found. Install it with:\n\n    {install}\n")
    }
}
