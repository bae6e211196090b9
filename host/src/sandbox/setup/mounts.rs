//! The folders behind one instance's mounts.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use super::landmark::Landmark;
use crate::config::{ModuleConfig, Mount};
use crate::grants::{ChosenFolders, MountError, MountRules};
use crate::sandbox::end::NoFolders;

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
        Ok(both.filter_map(|((host, stand_in), mount)| Some((stand_in.clone().unwrap_or(host?), mount))).collect())
    }

    /// A setting's folder that has been removed or replaced.
    pub fn lost(&self) -> Option<&Path> {
        self.chosen.get()?.iter().find(|folder| folder.is_lost()).map(Landmark::path)
    }
}
