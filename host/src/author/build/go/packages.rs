//! What `go list` says of packages.

use std::ffi::OsStr;
use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};
use serde::Deserialize;

use super::tool::Go;

const FIELDS: &str = "-json=Dir,ImportPath,Name,Standard,GoFiles,EmbedFiles";

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
pub(super) struct Package {
    pub(super) dir: PathBuf,
    pub(super) import_path: String,
    pub(super) name: String,
    pub(super) standard: bool,
    pub(super) go_files: Vec<String>,
    pub(super) embed_files: Vec<String>,
    /// Neither Go's, nor downloaded, nor vendored.
    #[serde(skip)]
    pub(super) is_local: bool,
}

pub(super) fn list(go: &Go<'_>, arguments: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Result<Vec<Package>> {
    let listed = go.query(go.command("list").args(["-e", FIELDS]).args(arguments))?;
    let packages = serde_json::Deserializer::from_str(&listed).into_iter().map(|package| {
        let package: Package = package.context("cannot read `go list`")?;
        let is_vendored = package.dir.ends_with(format!("vendor/{}", package.import_path));
        let is_local = !package.standard && !is_vendored && !go.is_downloaded(&package.dir);
        // Go spells a folder as `PWD` does, links and all, and the project's is canonical.
        let real = is_local.then(|| package.dir.canonicalize().ok()).flatten();
        Ok(Package { is_local, dir: real.unwrap_or(package.dir), ..package })
    });
    packages.collect()
}

impl Package {
    pub(super) fn files(&self) -> impl Iterator<Item = PathBuf> {
        self.go_files.iter().chain(&self.embed_files).map(|file| self.dir.join(file))
    }

    /// Each file's name and text. The compiler reports one that cannot be read.
    pub(super) fn sources(&self) -> impl Iterator<Item = (&str, String)> {
        self.go_files.iter().map(|file| (&**file, fs::read_to_string(self.dir.join(file)).unwrap_or_default()))
    }
}
