//! `rollback`: bars a module's last update, so that the version before it serves.

use anyhow::{Context, Result, anyhow, bail};

use super::UsageError;
use crate::artifact::{Artifact, Rollback, Updates};
use crate::config::{Config, ModuleConfig, Places};

/// A module that has been updated.
struct Updated<'a> {
    module: &'a ModuleConfig,
    updates: Updates,
    /// The downloads that a start would take, the first for choice. Never empty.
    downloads: Vec<Artifact>,
}

/// Says what it has done.
pub fn roll_back(config: &Config, name: Option<&str>) -> Result<String> {
    let modules = match name {
        Some(name) => vec![config.module(name).map_err(|why| UsageError(anyhow!(why)))?],
        None => config.modules.iter().map(|module| &**module).collect(),
    };
    if modules.iter().all(|module| module.update.is_none()) {
        bail!(
            "only what `update` has fetched can be rolled back, and there is no `update` here; put the older file back"
        );
    }
    let places = Places::from_environment();
    let updated = Vec::from_iter(modules.into_iter().filter_map(|module| Updated::find(config, module, &places)));
    match &updated[..] {
        [] => bail!(
            "there is no update to roll back, as the installed version serves. The state folder is {}; \
             if the host uses another, set EXECUTA_WASM_STATE_DIR or ANNA_WORKSPACE_DIR as Anna does",
            places.state.display()
        ),
        [only] => only.roll_back(config),
        several => {
            let names = Vec::from_iter(several.iter().map(|it| it.module.name.as_str())).join(", ");
            bail!(UsageError(anyhow!("several modules have been updated; pick one of {names} with --module")))
        }
    }
}

impl<'a> Updated<'a> {
    fn find(config: &Config, module: &'a ModuleConfig, places: &Places) -> Option<Self> {
        let updates = Updates::of(places, config, module)?;
        let installed = Artifact::read_trusted(&module.path, config, module).ok().and_then(|it| it.version());
        let kept = updates.downloads().filter_map(|(path, _)| Artifact::read_trusted(&path, config, module).ok());
        let downloads = Vec::from_iter(kept.filter(|kept| updates.would_serve(kept, installed.as_ref())));
        (!downloads.is_empty()).then_some(Self { module, updates, downloads })
    }

    fn roll_back(&self, config: &Config) -> Result<String> {
        let ModuleConfig { name, path, .. } = self.module;
        let (from, digest) = (number(&self.downloads[0]), self.downloads[0].digest.clone());
        let to = match self.downloads.get(1) {
            Some(earlier) => number(earlier),
            None => number(&Artifact::read_trusted(path, config, self.module).with_context(|| {
                format!("{from} stays, as there is nothing to return to; install the tool again. {}", path.display())
            })?),
        };
        let rollback = Rollback { version: from.clone(), digest, reason: "`rollback` was run".into() };
        let unwritable = || format!("cannot write {}", self.updates.rollbacks_file().display());
        self.updates.roll_back(rollback).with_context(unwritable)?;
        Ok(format!("Rolled module \"{name}\" back from {from} to {to}. A running host follows by itself."))
    }
}

fn number(artifact: &Artifact) -> String {
    artifact.version().map_or("the installed file".into(), |version| version.to_string())
}
