//! Builds the projects in this repository as a user would.

use std::fs;
use std::path::Path;

use super::{Finished, Project, shared_folder};

/// Runs `executa-wasm build` on `folder`, and gives the module that it wrote there.
pub fn build_in_place(folder: &Path, module: &str) -> Vec<u8> {
    let project = Project::new();
    Finished::of(project.command().arg("build").arg(folder).env("CARGO_TARGET_DIR", shared_folder("projects"))).ok();
    fs::read(folder.join(module)).unwrap()
}
