//! What a language hands back.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::files::Selection;
use super::job::Job;
use super::project::Project;
use super::settings::Needs;
use super::symbols::{self, DebugInfo};
use crate::artifact;

pub(super) struct Compiled {
    /// The unsealed module.
    pub(super) wasm: PathBuf,
    pub(super) needs: Needs,
    /// The program may read the manifest's file, which is then as much its source as our output.
    pub(super) names_manifest_file: bool,
    /// A compiler's module with all its debug information.
    pub(super) symbols: Option<Vec<u8>>,
}

impl Compiled {
    /// A compiler's module holds all the code, so it gets only the files that `include` names.
    pub(super) fn by_compiler(job: &Job, project: &Project, output: &Path, debug_info: DebugInfo) -> Result<Self> {
        let as_compiled = fs::read(output).with_context(|| format!("cannot read {}", output.display()))?;
        let stripped = (debug_info == DebugInfo::Removed).then(|| symbols::stripped(&as_compiled)).flatten();
        let code = stripped.as_deref().unwrap_or(&as_compiled);
        let (has_files, wasm) = (!project.include.is_empty(), job.scratch.join("unsealed.wasm"));
        if has_files {
            let app = Selection::new(project)?.finish(std::iter::empty())?;
            fs::write(&wasm, artifact::files::with_app(code, &app.places.of(&project.dir), &app.files)?)?;
        } else {
            fs::write(&wasm, code)?;
        }
        let needs = Needs { has_files, ..Needs::default() };
        Ok(Self { wasm, needs, names_manifest_file: false, symbols: Some(as_compiled) })
    }
}
