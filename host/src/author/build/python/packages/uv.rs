//! Running uv, on a project of our own making so that the author's is never written to.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use anyhow::{Context, Result};
use pep440_rs::Version;
use tempfile::TempDir;
use toml::{Table, toml};

use super::cache;
use super::settings::Settings;
use crate::author::build::job::Job;
use crate::author::build::toolchain::Toolchain;

/// The oldest that is used as it is found, and the one that is installed otherwise.
const UV_VERSION: &str = "0.13.15";
const UV: Toolchain = Toolchain { name: "uv", programs: &["uv"], install: "pip install uv==0.13.15" };

pub(super) const PIP: Toolchain = Toolchain {
    name: "pip",
    programs: &["pip3", "pip"],
    install: if cfg!(windows) { "py -m ensurepip --upgrade" } else { "python3 -m ensurepip --upgrade" },
};
const PYTHON: Toolchain = Toolchain {
    name: "Python",
    programs: if cfg!(windows) { &["python"] } else { &["python3", "python"] },
    install: "uv python install",
};

/// These would turn off a source or a check, or point uv at another project.
const UNSET: [&str; 13] = [
    "UV_COMPILE_BYTECODE",
    "UV_CONFIG_FILE",
    "UV_EXCLUDE",
    "UV_ISOLATED",
    "UV_NO_CONFIG",
    "UV_NO_SOURCES",
    "UV_NO_SOURCES_PACKAGE",
    "UV_NO_VERIFY_HASHES",
    "UV_OVERRIDE",
    "UV_PROJECT",
    "UV_PYTHON",
    "UV_REQUIRE_HASHES",
    "UV_WORKING_DIR",
];

pub(super) struct Uv<'a> {
    program: PathBuf,
    /// uv needs one to start, and builds source distributions with it.
    python: Option<PathBuf>,
    settings: &'a Settings,
    folder: TempDir,
}

impl<'a> Uv<'a> {
    pub(super) fn new(job: &Job, settings: &'a Settings) -> Result<Self> {
        #[cfg_attr(not(unix), expect(unused_mut))]
        let mut builder = tempfile::Builder::new();
        // An index's URL may hold a password.
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        Ok(Self {
            program: program(job)?,
            python: PYTHON.find(job).ok(),
            settings,
            folder: builder.tempdir_in(&job.scratch)?,
        })
    }

    /// Where uv runs.
    pub(super) fn folder(&self) -> &Path {
        self.folder.path()
    }

    /// Writes the `pyproject.toml` that the next commands read. `options` is its `[tool.uv]`.
    pub(super) fn write_project(&self, dependencies: &[String], mut options: Table) -> Result<()> {
        // Or else uv would look for a workspace in the folders above.
        options.insert("workspace".into(), Table::new().into());
        let dependencies = dependencies.to_vec();
        let project = toml! {
            [project]
            name = "your-project"
            version = "0"
            dependencies = dependencies
            [tool]
            uv = options
        };
        Ok(fs::write(self.folder().join("pyproject.toml"), project.to_string())?)
    }

    /// `uv pip SUBCOMMAND`.
    pub(super) fn pip(&self, subcommand: &str) -> Command {
        let mut command = self.command(&["pip", subcommand, "--no-python-downloads"]);
        if let Some(python) = &self.python {
            command.arg("--python").arg(python);
        }
        command
    }

    pub(super) fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(&self.program);
        command.current_dir(self.folder()).args(arguments).args(["--quiet", "--color=never"]);
        for name in UNSET {
            command.env_remove(name);
        }
        let connection = self.settings.connection.iter().filter(|(name, _)| env::var_os(name).is_none());
        command.envs(connection.chain(&self.settings.overriding).cloned());
        command
    }
}

/// Gives uv's complaint if it fails, for a caller that has other ways to try.
pub(super) fn attempt(command: &mut Command) -> Result<Result<(), String>> {
    let output = command.stdin(Stdio::null()).output().context("cannot start uv")?;
    let complaint = String::from_utf8_lossy(&output.stderr);
    Ok(if output.status.success() { Ok(()) } else { Err(complaint.trim().trim_start_matches("error: ").into()) })
}

fn program(job: &Job) -> Result<PathBuf> {
    let found = UV.find(job).ok();
    let version = |program: &PathBuf| {
        let answer = job.query(Command::new(program).arg("--version")).ok()?;
        answer.split_whitespace().nth(1)?.parse::<Version>().ok()
    };
    match found {
        Some(found) if version(&found) >= UV_VERSION.parse().ok() => Ok(found),
        _ => install(job).with_context(|| {
            format!(
                "this project's packages need uv {UV_VERSION} or later, and pip could not fetch it (`{}`)",
                UV.install
            )
        }),
    }
}

fn install(job: &Job) -> Result<PathBuf> {
    let inputs = format!("uv {UV_VERSION} {} {}", env::consts::OS, env::consts::ARCH);
    let (folder, program) = cache::entry(job, &inputs, |folder| {
        let mut pip = PIP.command(job)?;
        pip.env("PIP_ROOT_USER_ACTION", "ignore").env("PIP_REQUIRE_VIRTUALENV", "false").env("PIP_USER", "false");
        pip.args(["install", "--quiet", "--disable-pip-version-check", "--no-compile", "--no-warn-conflicts"]);
        pip.args(["--only-binary", ":all:", "--target"]).arg(folder).arg(format!("uv=={UV_VERSION}"));
        job.run("Fetching uv with pip", &mut pip)?;
        let programs = ["bin", "Scripts"].map(|scripts| format!("{scripts}/uv{}", env::consts::EXE_SUFFIX));
        programs.into_iter().find(|program| folder.join(program).is_file()).context("pip installed no uv program")
    })?;
    Ok(folder.join(program))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_version_that_is_installed_is_the_one_that_is_tested() {
        assert!(UV.install.ends_with(&format!("=={UV_VERSION}")));
        let makefile = include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/../make/python.mk"));
        assert!(makefile.contains(&format!("UV_VERSION := {UV_VERSION}\n")));
    }
}
