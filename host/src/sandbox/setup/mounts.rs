//! The folders behind one instance's mounts.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::{fs, io};

use walkdir::WalkDir;

use super::landmark::Landmark;
use crate::config::{ModuleConfig, Mount};
use crate::grants::{ChosenFolders, MountError, MountRules};
use crate::sandbox::end::NoFolders;

/// Of a writable setting's folder, where an instance may change nothing that lasts.
const MAX_COPIED_BYTES: u64 = 64 << 20;
const ENTRY_BYTES: u64 = 4096;

/// Whose instance it is, and so what it may open.
#[derive(Clone)]
pub struct Tenant {
    pub rules: Arc<MountRules>,
    pub folders: ChosenFolders,
}

pub struct Mounts {
    /// `None` where the host itself has named the folders.
    tenant: Option<Tenant>,
    /// By their mounts' places in the config.
    stand_ins: Vec<Option<PathBuf>>,
    /// The folders that settings name, as they were when they were opened.
    chosen: OnceLock<Vec<Landmark>>,
}

impl Mounts {
    pub fn new(tenant: Option<Tenant>, stand_ins: Vec<Option<PathBuf>>) -> Self {
        Self { tenant, stand_ins, chosen: OnceLock::new() }
    }

    /// The mounts that the instance gets, each with its folder. This waits on their file systems.
    pub fn open<'a>(&self, config: &'a ModuleConfig) -> wasmtime::Result<Vec<(PathBuf, &'a Mount)>> {
        let Some(Tenant { rules, folders }) = &self.tenant else {
            return Ok(config.mounts.iter().filter_map(|mount| Some((mount.host()?.into(), mount))).collect());
        };
        // The session itself looks at a landmark, and a network drive could stall it.
        let watched = (0..config.mounts.len()).filter_map(|at| folders.get(at));
        self.chosen
            .get_or_init(|| watched.filter(|path| rules.is_on_the_states_disk(path)).map(Landmark::of).collect());
        let hosts = rules.open(config, folders).map_err(|error| match error {
            MountError::Config(why) => wasmtime::Error::new(NoFolders(why)),
            MountError::Setting(setting) => wasmtime::Error::new(setting),
        })?;
        let both = hosts.into_iter().zip(&self.stand_ins).zip(&config.mounts);
        let open = |((host, stand_in), mount): ((Option<PathBuf>, &Option<PathBuf>), &'a Mount)| {
            let host = host?;
            let copied = stand_in.as_ref().filter(|_| mount.setting().is_some()).map_or(Ok(()), |it| copy(&host, it));
            let failed = |error| NoFolders(format!("{} cannot be copied for a test: {error}", host.display())).into();
            Some(copied.map_err(failed).map(|()| (stand_in.clone().unwrap_or(host), mount)))
        };
        both.filter_map(open).collect()
    }

    /// A setting's folder that has been removed or replaced.
    pub fn lost(&self) -> Option<&Path> {
        self.chosen.get()?.iter().find(|folder| folder.is_lost()).map(Landmark::path)
    }
}

/// Its folders and plain files.
fn copy(from: &Path, to: &Path) -> io::Result<()> {
    let mut bytes = 0;
    for entry in WalkDir::new(from).min_depth(1) {
        let entry = entry?;
        bytes += entry.metadata()?.len().max(ENTRY_BYTES);
        if bytes > MAX_COPIED_BYTES {
            return Err(io::Error::other(format!("it has over {} MiB; name a smaller one", MAX_COPIED_BYTES >> 20)));
        }
        let copy = to.join(entry.path().strip_prefix(from).map_err(io::Error::other)?);
        if entry.file_type().is_dir() {
            fs::create_dir(copy)?;
        } else if entry.file_type().is_file() {
            fs::copy(entry.path(), copy)?;
        }
    }
    Ok(())
}
