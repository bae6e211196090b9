//! One recipe, to be followed for one version.

use std::path::PathBuf;

use anyhow::Result;
use tempfile::TempDir;

use super::book::Page;
use super::recipe::{Module, Sha256Hex};
use crate::author::build::job::Job;
use crate::author::build::python::packages::Installed;

pub(super) struct Task<'a> {
    pub(super) job: &'a Job,
    pub(super) name: &'a str,
    pub(super) page: &'a Page,
    /// Unless it is for the standard library.
    pub(super) release: Option<Release<'a>>,
    pub(super) installed: Option<&'a Installed>,
}

#[derive(Debug)]
pub(super) struct Release<'a> {
    pub(super) name: &'a str,
    pub(super) version: &'a str,
    pub(super) sha256: &'a Sha256Hex,
}

impl Task<'_> {
    pub(super) fn label(&self, module: &Module, compiler: &str) -> String {
        let subject = match &self.release {
            Some(Release { name, version, .. }) => format!("{} of {name} {version}", module.name),
            None => self.name.to_owned(),
        };
        format!("Compiling {subject} with {compiler}, which later builds reuse")
    }

    pub(super) fn flags(&self, module: &Module) -> Vec<String> {
        let version = self.release.as_ref().map_or("", |release| release.version);
        module.flags.iter().map(|flag| flag.replace("{version}", version)).collect()
    }

    /// It goes when the build ends.
    pub(super) fn new_folder(&self) -> Result<PathBuf> {
        Ok(TempDir::new_in(&self.job.scratch)?.keep())
    }
}
