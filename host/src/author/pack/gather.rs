//! Gathers the modules and their data, with a config that names their places in the archive.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};

use super::code::Code;
use super::contents::Contents;
use super::{data, permissions};
use crate::author::releasable;
use crate::config::{self, Config};

const MODULES_FOLDER: &str = "modules";

/// `code`, if any is wanted, is given the very bytes that are packed.
pub fn contents(
    config: &Config,
    out: &Path,
    mut code: Option<&mut Code>,
    warnings: &mut Vec<String>,
) -> Result<Contents> {
    let source = fs::read(&config.target)?;
    let mut shipped: toml::Table = encoding_rs::UTF_8.decode(&source).0.parse()?;
    let mut contents = Contents::default();
    let places = data::Layout::plan(config, out)?;
    for module in &config.modules {
        let artifact = releasable::module(config, module)?;
        let path = format!("{MODULES_FOLDER}/{}.wasm", module.name);
        contents.add_file(&path, artifact.bytes().to_vec(), &module.path)?;
        if let Some(code) = &mut code {
            code.add(module, &artifact, warnings);
        }

        let table = shipped
            .get_mut("modules")
            .and_then(|modules| modules.get_mut(&module.name)?.as_table_mut())
            .context("the config changed while it was being packed; pack again")?;
        table.insert("path".into(), path.into());
        permissions::spell_out(config, module, artifact.manifest.as_ref(), table, warnings);
        let mounts = table.get_mut("mounts").and_then(toml::Value::as_array_mut);
        for (entry, mount) in mounts.into_iter().flatten().zip(&module.mounts) {
            if let Some(path) = places.add(mount, &mut contents)? {
                entry["host"] = path.into();
            }
        }
    }
    contents.add_file(config::FILE_NAME, shipped.to_string().into_bytes(), &config.target)?;
    Ok(contents)
}
