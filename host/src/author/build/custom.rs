//! Any other compiler, by the command that the config gives.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use tempfile::TempPath;

use super::job::Job;
use super::project::Project;
use super::{c, paths, toolchain};
use crate::artifact::Artifact;
use crate::author::UsageError;
use crate::config::BuildCommand;
use crate::log::clean;

pub(super) fn compile(job: &Job, project: &Project, build: &BuildCommand) -> Result<PathBuf> {
    let (output, shown) = (paths::follow(&job.dir, &build.output), clean(&build.output));
    let is_the_module = |path: &PathBuf| *path == output || same_file::is_same_file(path, &output).unwrap_or(false);
    if project.outputs.iter().any(is_the_module) {
        let cause = "`output` under `build` is the module's own `path`, which a command that fails could spoil";
        return Err(UsageError(anyhow::anyhow!("{cause}; have the command write another file")).into());
    }
    let mut command = match build.program.as_str() {
        "zig" => c::ZIG.command(job)?,
        program => toolchain::command_named(job, program).with_context(|| {
            let hint = if program.contains(' ') { ". No shell splits it, so make each word an item" } else { "" };
            format!("`{}`, from `build` in the config, is not in the project or on PATH{hint}", clean(program))
        })?,
    };
    let folder = output.parent().unwrap_or(&job.dir);
    fs::create_dir_all(folder).with_context(|| format!("cannot create {}", folder.display()))?;

    let earlier = set_aside(&output, folder).with_context(|| format!("cannot move the earlier {shown} aside"))?;
    let ran = job.run(&format!("Compiling with {}", clean(&build.program)), command.args(&build.arguments));
    let is_written = output.exists();
    if let Some(earlier) = earlier.filter(|_| !is_written) {
        earlier.persist(&output).with_context(|| format!("cannot put the earlier {shown} back"))?;
    }
    ran?;
    ensure!(is_written, "the command succeeded, but wrote no {shown}; correct `command` or `output` under `build`");
    Artifact::read(&output).with_context(|| format!("the command succeeded, but {shown} is unusable"))?;
    Ok(output)
}

/// An earlier run's module would pass for this run's. Any other file stays, as it may be the author's.
fn set_aside(output: &Path, folder: &Path) -> Result<Option<TempPath>> {
    if Artifact::read(output).is_err() {
        return Ok(None);
    }
    let aside = tempfile::NamedTempFile::new_in(folder)?.into_temp_path();
    fs::rename(output, &aside)?;
    Ok(Some(aside))
}
