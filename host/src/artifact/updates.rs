//! What `update` keeps for one module in the state folder. docs/architecture.md lists the files.
//!
//! Each change is one rename or one appended line, and the files make sense between any two, so a kill loses nothing.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use serde::{Deserialize, Serialize};
use tempfile::{NamedTempFile, TempPath};

use super::{Artifact, peek_manifest};
use crate::config::{Config, ModuleConfig, Places, create_private};
use crate::lock;

const INSTALLED_VERSION: &str = "installed-version";

pub struct Updates {
    folder: PathBuf,
    /// Those that could not be written down hold as long as this process.
    unsaved: Mutex<Vec<Rollback>>,
}

/// Where a version's file came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Provenance {
    Installed,
    LatestUpdate,
    EarlierUpdate,
}

/// An update that is never to run again.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Rollback {
    pub version: String,
    pub digest: String,
    pub reason: String,
}

impl Updates {
    /// `None` for a module with no `update`.
    pub fn of(places: &Places, config: &Config, module: &ModuleConfig) -> Option<Self> {
        module.update.as_ref().map(|_| Self { folder: places.module(config, module), unsaved: Mutex::default() })
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// Holds files that are not in their places yet.
    pub fn incoming(&self) -> PathBuf {
        self.folder.join("incoming")
    }

    pub fn latest(&self) -> PathBuf {
        self.folder.join("update.wasm")
    }

    /// The downloads that there are, the newer first. Nothing has verified them.
    pub fn downloads(&self) -> impl Iterator<Item = (PathBuf, Provenance)> {
        let both = [(self.latest(), Provenance::LatestUpdate), (self.previous(), Provenance::EarlierUpdate)];
        both.into_iter().filter(|(path, _)| path.exists())
    }

    /// Whether a verified download is to be preferred to the `installed` version.
    pub fn would_serve(&self, kept: &Artifact, installed: Option<&semver::Version>) -> bool {
        let is_newer = kept.version().is_some_and(|it| installed.is_none_or(|own| it.cmp_precedence(own).is_gt()));
        is_newer && !self.is_rolled_back(&kept.digest)
    }

    /// Makes `download` the latest. The one that it replaces stays if it is the version to return to, `serving`.
    pub fn keep(&self, download: TempPath, serving: Option<semver::Version>) -> io::Result<()> {
        let latest = self.latest();
        if serving.is_some() && peek_manifest(&latest).ok().flatten().and_then(|it| it.number()) == serving {
            fs::rename(&latest, self.previous())?;
        }
        Ok(download.persist(latest)?)
    }

    pub fn rollbacks_file(&self) -> PathBuf {
        self.folder.join("rollbacks.jsonl")
    }

    /// In the order in which they were made.
    pub fn rollbacks(&self) -> Vec<Rollback> {
        let text = fs::read(self.rollbacks_file()).unwrap_or_default();
        let saved = text.split(|&byte| byte == b'\n').filter_map(|line| serde_json::from_slice(line).ok());
        saved.chain(lock(&self.unsaved).iter().cloned()).collect()
    }

    pub fn is_rolled_back(&self, digest: &str) -> bool {
        self.rollbacks().iter().any(|rollback| rollback.digest == digest)
    }

    pub fn roll_back(&self, rollback: Rollback) -> io::Result<()> {
        let append = || {
            create_private(&self.folder)?;
            let mut file = File::options().append(true).create(true).open(self.rollbacks_file())?;
            // The first newline ends any line that a crash cut short.
            file.write_all(format!("\n{}\n", serde_json::to_string(&rollback)?).as_bytes())?;
            file.sync_all()
        };
        append().inspect_err(|_| lock(&self.unsaved).push(rollback))
    }

    /// The installed file's version when it was last readable.
    pub fn installed_version(&self) -> Option<semver::Version> {
        fs::read_to_string(self.folder.join(INSTALLED_VERSION)).ok()?.parse().ok()
    }

    pub fn note_installed_version(&self, version: &semver::Version) -> io::Result<()> {
        if self.installed_version().as_ref() == Some(version) {
            return Ok(());
        }
        self.write(INSTALLED_VERSION, version.to_string().as_bytes())
    }

    /// Replaces a small file of this folder. It does not wait for the disk.
    pub fn write(&self, name: &str, bytes: &[u8]) -> io::Result<()> {
        create_private(&self.incoming())?;
        let mut file = NamedTempFile::new_in(self.incoming())?;
        file.write_all(bytes)?;
        Ok(file.persist(self.folder.join(name)).map(drop)?)
    }

    fn previous(&self) -> PathBuf {
        self.folder.join("previous.wasm")
    }
}
