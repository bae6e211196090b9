//! Go, with the standard toolchain and an overlay on its library.

mod entry;
mod needs;
mod overlay;
mod packages;
mod parts;
mod program;
mod search;
mod source;
mod tool;

use std::path::PathBuf;

use anyhow::Result;

use self::overlay::Overlay;
use self::packages::Package;
use self::program::Program;
use self::tool::Go;
use super::compiled::Compiled;
use super::job::Job;
use super::project::Project;
use super::settings::{Needs, Start};
use super::symbols::DebugInfo;

pub(super) fn compile(job: &Job, project: &Project) -> Result<(Compiled, Start)> {
    let finder = Go::open(job, &project.dir)?;
    let choice = entry::choose(&finder, project)?;
    // A program in another module may ask for another version of Go.
    let go = if choice.program.folder == project.dir { finder } else { Go::open(job, &choice.program.folder)? };
    let program = choice.program.without_foreign_helpers(&go);
    let packages = program.packages(&go)?;
    project.note_used(packages.iter().filter(|package| package.is_local).flat_map(Package::files));
    let wasm = build(job, go, &program, &packages)?;

    let found = needs::find(project, &packages);
    let compiled = Compiled::by_compiler(job, project, &wasm, DebugInfo::AsCompiled)?;
    let has_files = compiled.needs.has_files;
    let needs = Needs { has_files, env: choice.variables, ..found.needs };
    Ok((Compiled { needs, names_manifest_file: found.names_manifest_file, ..compiled }, choice.start))
}

fn build(job: &Job, go: Go<'_>, program: &Program, packages: &[Package]) -> Result<PathBuf> {
    let output = job.scratch.join("module.wasm");
    let mut overlay = Overlay::new(job, go, packages)?;
    loop {
        let mut build = overlay.build_command()?;
        build.arg("-o").arg(&output).args(program.build_flags()).args(program.targets());
        match job.run("Compiling with go", &mut build) {
            Ok(()) => return Ok(output),
            Err(_) if overlay.drop_what_fails_to_compile()? => {}
            Err(error) => return Err(error),
        }
    }
}
