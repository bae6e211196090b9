//! The files that `build` writes. None replaces a file of another kind, and none is
//! touched when it would not change, since a running host swaps on every write.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use crate::artifact::{Artifact, replace_file};
use crate::author::json_file::JsonFile;
use crate::author::listing::{self, Listing};
use crate::config::ModuleConfig;
use crate::protocol::Json;

pub(super) fn check_module_path(module: &ModuleConfig) -> Result<()> {
    let path = &module.path;
    let is_named_so = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("wasm"));
    ensure!(
        is_named_so || !path.exists() || Artifact::read(path).is_ok(),
        "the build would replace {}, which is not a module; end `path` under {} in .wasm",
        path.display(),
        module.table()
    );
    Ok(())
}

/// Gives what the file then holds: the old module, with any signature, if nothing changed.
pub(super) fn write_module(path: &Path, old: Option<Artifact>, sealed: Artifact) -> Result<Artifact> {
    match old {
        Some(old) if old.is_same_build(&sealed) => Ok(old),
        _ => write(path, sealed.bytes()).map(|()| sealed),
    }
}

pub(super) fn write_first_config(path: &Path, text: &str) -> Result<()> {
    let written = File::create_new(path).and_then(|mut file| file.write_all(text.as_bytes()));
    written.with_context(|| format!("cannot write {}", path.display()))?;
    note!("Wrote {}, which the project lacked", path.display());
    Ok(())
}

pub(super) fn manifest_path(folder: &Path) -> Result<PathBuf> {
    if folder.join(listing::FILE_NAME).exists() {
        return Ok(Listing::read(folder)?.manifest_path());
    }
    Ok(folder.join(listing::DEFAULT_MANIFEST_FILE))
}

/// For a manifest's file that the program may read, and that is therefore never replaced.
pub(super) fn compare_manifest(path: &Path, manifest: &Json) {
    let old = JsonFile::read(path).ok().map(|file| file.value);
    if old.is_some_and(|old| old["tools"].is_array() && manifest.decode::<Value>() != Some(old)) {
        note!(
            "warning: {} differs from the module's manifest, and was left alone as the source names it",
            path.display()
        );
    }
}

pub fn write_manifest(path: &Path, manifest: &Json) -> Result<()> {
    match path.exists().then(|| JsonFile::read(path).map(|file| file.value)).transpose() {
        Ok(Some(old)) if manifest.decode::<Value>().as_ref() == Some(&old) => return Ok(()),
        Ok(Some(old)) if old["tools"].is_array() => {}
        Ok(None) => {}
        // Anna gives the same name to an App's manifest and to an archive's.
        Ok(Some(_)) | Err(_) => {
            note!(
                "warning: {} is not a tool's manifest, so it was left alone. \
                 Delete it, or set \"manifest_file\" in executa.json to another name",
                path.display()
            );
            return Ok(());
        }
    }
    write(path, format!("{}\n", manifest.pretty()).as_bytes())
}

pub fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    let written = fs::create_dir_all(path.parent().unwrap_or(path)).and_then(|()| replace_file(path, bytes));
    written.with_context(|| format!("cannot write {}", path.display()))
}
