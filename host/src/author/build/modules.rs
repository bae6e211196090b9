//! Which of a config's modules are built here, and from what.

use std::fs;
use std::path::Path;

use anyhow::{Result, bail};

use super::discovery;
use crate::author::naming;
use crate::config::{self, Config, ModuleConfig};

/// The places in the config's folder, with `NAME` for a module's, where its program is an `entry` as it stands.
const ENTRIES: [&str; 6] = ["cmd/NAME", "NAME.py", "NAME.js", "NAME.mjs", "NAME.ts", "NAME.go"];

/// Each with the `dir` or `entry` that its name implies.
pub(super) fn with_sources(config: &Config) -> Result<Vec<ModuleConfig>> {
    let (folder, folders_name) = (config.folder(), naming::for_folder(config.folder())?);
    let namesake = config.modules.iter().find(|module| module.name == folders_name || folder.ends_with(&module.name));
    let with_source = |module: &ModuleConfig| {
        let (source, mut module) = (&module.source, module.clone());
        let is_told = source.dir.is_some() || source.entry.is_some() || source.build.is_some();
        if is_told || config.modules.len() == 1 || namesake.is_some_and(|namesake| namesake.name == module.name) {
            return Some(module);
        }
        let own_folder = folder.join(&module.name);
        // A folder with a config is a project of its own, whose module is only used here.
        if own_folder.is_dir() && !own_folder.join(config::FILE_NAME).exists() && discovery::has_source(&own_folder) {
            module.source.dir = Some(own_folder);
        } else {
            module.source.entry = Some(entry_named(folder, &module.name)?);
        }
        Some(module)
    };
    Ok(config.modules.iter().filter_map(|module| with_source(module)).collect())
}

/// Those that `build` is asked for.
pub(super) fn chosen(config: &Config, name: Option<&str>, has_entry: bool) -> Result<Vec<ModuleConfig>> {
    let mut modules = with_sources(config)?;
    if let Some(name) = name {
        let named = config.module(name).map_err(anyhow::Error::msg)?;
        modules.retain(|module| module.name == name);
        modules.extend(modules.is_empty().then(|| named.clone()));
    }
    match modules.len() {
        0 => bail!(
            "{} has several modules; name the one that this folder builds [modules.{}], or give each a `dir`",
            config.target.display(),
            naming::for_folder(config.folder())?
        ),
        2.. if has_entry => {
            bail!(
                "`--entry` cannot serve several modules; give each an `entry` in the config, or pick one with `--module`"
            )
        }
        _ => Ok(modules),
    }
}

fn entry_named(folder: &Path, name: &str) -> Option<String> {
    let mut entries = ENTRIES.iter().map(|entry| entry.replace("NAME", name));
    is_cargo_program(folder, name)
        .then(|| name.to_owned())
        .or_else(|| entries.find(|entry| folder.join(entry).exists()))
}

fn is_cargo_program(folder: &Path, name: &str) -> bool {
    let Some(cargo) =
        fs::read_to_string(folder.join("Cargo.toml")).ok().and_then(|text| text.parse::<toml::Table>().ok())
    else {
        return false;
    };
    let listed = cargo.get("bin").and_then(toml::Value::as_array).into_iter().flatten();
    let mut targets = listed.chain(cargo.get("package").filter(|_| folder.join("src/main.rs").exists()));
    let by_place = folder.join("src/bin").join(name);
    targets.any(|target| target.get("name").and_then(toml::Value::as_str) == Some(name))
        || by_place.is_dir()
        || by_place.with_added_extension("rs").is_file()
}
