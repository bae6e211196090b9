//! What a language hands back.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};

use super::files::Selection;
use super::job::Job;
use super::project::Project;
use super::settings::Needs;
use crate::artifact;

pub(super) struct Compiled {
    /// The unsealed module.
    pub(super) wasm: PathBuf,
    pub(super) needs: Needs,
    /// The program may read the manifest's file, which is then as much its source as our output.
    pub(super) names_manifest_file: bool,
}

impl Compiled {
    /// A compiler's module holds all the code, so it gets only the files that `include` names.
    pub(super) fn by_compiler(job: &Job, project: &Project, mut wasm: PathBuf) -> Result<Self> {
        let has_files = !project.include.is_empty();
        if has_files {
            let app = Selection::new(project)?.finish(std::iter::empty())?;
            let code = fs::read(&wasm).with_context(|| format!("cannot read {}", wasm.display()))?;
            wasm = job.scratch.join("with-files.wasm");
            fs::write(&wasm, artifact::files::with_app(&code, &app.places.of(&project.dir), &app.files)?)?;
        }
        Ok(Self { wasm, needs: Needs { has_files, ..Needs::default() }, names_manifest_file: false })
    }
}
