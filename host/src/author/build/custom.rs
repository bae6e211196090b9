//! Any other compiler, by the command that the config gives.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};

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

    let earlier = folder.join(format!(".{}.earlier", paths::name(&output)));
    // It would pass for this run's module. Any other file stays, as it may be the author's.
    if Artifact::read(&output).is_ok() {
        fs::rename(&output, &earlier).with_context(|| format!("cannot move the earlier {shown} aside"))?;
    }
    let ran = job.run(&format!("Compiling with {}", clean(&build.program)), command.args(&build.arguments));
    let is_written = output.exists();
    // This also tidies up after a build that was interrupted.
    let _ = if is_written { fs::remove_file(&earlier) } else { fs::rename(&earlier, &output) };
    ran?;
    ensure!(is_written, "the command succeeded, but wrote no {shown}; correct `command` or `output` under `build`");
    Artifact::read(&output).with_context(|| format!("the command succeeded, but {shown} is unusable"))?;
    Ok(output)
}
