//! A folder of Python source as a package: its name, its requirements and what it installs.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::Result;

use super::name::{checked_name, normalize};
use super::requirement::Requirement;
use super::requirements_file::RequirementsFile;
use crate::author::build::python::pyproject::PyProject;

#[derive(Default)]
pub(super) struct Project {
    pub(super) folder: PathBuf,
    pub(super) pyproject: PyProject,
    /// As its author spells it. A folder of scripts has none.
    pub(super) name: Option<String>,
    pub(super) version: Option<String>,
    pub(super) summary: Option<String>,
    /// Those of an extra have a marker that says so.
    pub(super) requirements: Vec<Requirement>,
    /// By group, and then by name.
    pub(super) entry_points: BTreeMap<String, BTreeMap<String, String>>,
    pub(super) import_roots: Vec<PathBuf>,
    /// Only its build backend knows its name or its requirements.
    pub(super) is_computed: bool,
}

impl Project {
    /// The normalised name, or an empty one.
    pub(super) fn key(&self) -> String {
        normalize(self.name.as_deref().unwrap_or_default())
    }

    pub(super) fn require(&mut self, requirement: Requirement, extra: Option<&str>) -> Result<()> {
        self.requirements.push(match extra {
            Some(extra) => requirement.only_if(&format!("extra == '{}'", checked_name(extra)?)),
            None => requirement,
        });
        Ok(())
    }

    pub(super) fn require_from_file(&mut self, file: &str, extra: Option<&str>) -> Result<()> {
        let file = RequirementsFile::read(&self.folder.join(file), &self.folder)?;
        file.requirements.into_iter().try_for_each(|requirement| self.require(requirement, extra))
    }
}
