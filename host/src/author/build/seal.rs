//! Asks a module for its manifest, and seals that into it.

use std::path::Path;

use anyhow::{Context, Result};

use super::step::Step;
use super::{outputs, symbols};
use crate::agent::{self, Until};
use crate::artifact::{self, Artifact};
use crate::author::naming;
use crate::config::{Config, ModuleConfig};
use crate::log;
use crate::protocol::{Manifest, manifest_rules};
use crate::sandbox::Haste;

/// `seal`: for a module from any compiler, in place.
pub fn seal(file: &Path) -> Result<()> {
    let bare = Config::load(file)?;
    let old = Artifact::read(file).with_context(|| format!("cannot seal {}", file.display()))?;
    // The config beside it may hold what the module needs to start, such as `args`.
    let beside = Config::load(bare.folder()).map(|config| config.modules).unwrap_or_default();
    let is_this = |module: &ModuleConfig| same_file::is_same_file(&module.path, file).unwrap_or(false);
    let module = beside.iter().find(|module| is_this(module)).unwrap_or(&bare.modules[0]);
    let manifest = ask_manifest(module, Haste::IfLarge, &Until::Answered)?;
    let sealed = Artifact::parse(artifact::seal(old.bytes(), &manifest.json.to_bytes())?)?;
    let sealed = outputs::write_module(&module.path, Some(old), sealed)?;
    if sealed.files().is_none() {
        symbols::keep_unless_kept(&sealed, &std::env::current_dir()?);
    }
    let tools = Vec::from_iter(manifest.tools.iter().map(|tool| tool.name.as_str()));
    note!("Sealed {}, with the tools {}", naming::shell_word(file), log::clean(&tools.join(", ")));
    Ok(())
}

/// Anna loads a manifest that breaks her rules as well, so only one that the host cannot serve is refused.
pub(super) fn ask_manifest(module: &ModuleConfig, haste: Haste, until: &Until) -> Result<Manifest> {
    let step = Step::begin("Asking the module for its manifest");
    let manifest = agent::ask_manifest(module, haste, until);
    drop(step);
    let manifest = manifest.context("the module did not answer `describe`, so nothing was written")?.to_bytes();
    let findings =
        manifest_rules::findings(&serde_json::from_slice(&manifest).context("cannot read the module's manifest")?);
    for finding in &findings {
        note!("warning: {}", log::clean(&finding.to_string()));
    }
    let manifest = Manifest::parse(&manifest).context("the manifest is unusable, so nothing was written")?;
    if findings.iter().any(|finding| finding.is_failure()) {
        note!("warning: the manifest breaks Anna's rules. It is sealed as it is, and `executa-wasm check` fails it");
    }
    Ok(manifest)
}
