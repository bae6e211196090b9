//! Links objects as a shared module, the form in which componentize-py takes an extension.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;

use super::recipe::Module;
use crate::author::build::job::Job;
use crate::author::build::python::interpreter::entry_of;

/// libc and CPython supply what is undefined, and nothing but the entry is visible to them.
pub(super) const FLAGS: [&str; 4] =
    ["-shared", "--experimental-pic", "--unresolved-symbols=import-dynamic", "--no-export-dynamic"];
const OUTPUT: &str = "extension.so";

/// `linker` is a `wasm-ld`, and runs in `folder`.
pub(super) fn link(
    job: &Job,
    mut linker: Command,
    module: &Module,
    folder: &Path,
    inputs: &[PathBuf],
) -> Result<Vec<u8>> {
    // The functions that replace others are found by their names.
    let strip = if module.replaces.is_some() { "--strip-debug" } else { "--strip-all" };
    linker.current_dir(folder).args(FLAGS).args([strip, "--export", &entry_of(&module.name), "-o", OUTPUT]);
    job.query(linker.args(inputs))?;
    Ok(fs::read(folder.join(OUTPUT))?)
}
