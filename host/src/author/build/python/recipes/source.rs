//! Fetches, checks and lays out the code that a recipe compiles.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use flate2::read::GzDecoder;
use serde_json::Value;
use sha2::{Digest, Sha256};
use toml::toml;

use super::recipe::{Edit, Sha256Hex};
use super::task::{Release, Task};
use crate::author::build::python::pyproject::{items, read_toml};
use crate::author::build::rust::CARGO;
use crate::author::build::step::Step;
use crate::author::build::trees;

#[derive(Debug, thiserror::Error)]
#[error(
    "the source of {release} has the SHA-256 {found}, and the recipe pins {pinned}; \
     check the index or mirror that serves it, or correct the recipe"
)]
pub(super) struct WrongDigest {
    release: String,
    found: String,
    pinned: String,
}

/// Gives a folder with the package's source, the other sources within it, and the recipe's files and edits over those.
pub(super) fn lay_out(task: &Task<'_>) -> Result<PathBuf> {
    let recipe = &task.page.recipe;
    let folder = match &task.release {
        Some(release) => from_index(task, release)?,
        None => task.new_folder()?,
    };
    for (place, source) in &recipe.sources {
        let name = source.pypi.iter().chain(&source.crate_name).next().context("a source has no name")?;
        let release = Release { name, version: &source.version, sha256: &source.sha256 };
        let whole = if source.pypi.is_some() { from_index(task, &release)? } else { from_crate(task, &release)? };
        let part = source.folder.as_ref().map_or("", |part| part.0.as_str());
        ensure!(whole.join(part).is_dir(), "{name} has no folder {part:?}; correct `folder` in the recipe");
        copy(&trees::read(&whole.join(part))?, &folder.join(place.0.as_str()))?;
    }
    copy(&task.page.files, &folder)?;
    recipe.edits.iter().try_for_each(|edit| apply(edit, &folder))?;
    Ok(folder)
}

pub(super) fn copy(files: &trees::Tree, folder: &Path) -> Result<()> {
    Ok(trees::write(folder, files.iter().map(|(path, content)| (path.as_str(), content)))?)
}

fn from_index(task: &Task<'_>, release: &Release<'_>) -> Result<PathBuf> {
    let Release { name, version, .. } = release;
    let _step = Step::begin(&format!("Fetching the source of {name} {version}"));
    let index = &task.installed.context("a recipe for the standard library takes its sources from crates")?.index;
    let archive = index.source_archive(task.job, name, version)?;
    check(release, &format!("{:x}", Sha256::digest(&archive)))?;
    let folder = task.new_folder()?;
    let unpacked = tar::Archive::new(GzDecoder::new(&archive[..])).unpack(&folder);
    unpacked.with_context(|| format!("cannot unpack the source of {name} {version}, which must be a .tar.gz"))?;
    let top = fs::read_dir(&folder)?.flatten().map(|entry| entry.path()).find(|path| path.is_dir());
    top.with_context(|| format!("the source of {name} {version} has no folder"))
}

/// Cargo knows the author's mirrors, and checks a crate against the digest that it writes into the lock.
fn from_crate(task: &Task<'_>, release: &Release<'_>) -> Result<PathBuf> {
    let Release { name, version, .. } = *release;
    let mut cargo = CARGO.command(task.job)?;
    let _step = Step::begin(&format!("Fetching the crate {name} {version}"));
    let (project, exactly) = (task.new_folder()?, format!("={}", version.split('+').next().unwrap_or_default()));
    let manifest = toml! {
        package = { name = "sources", edition = "2021" }
        lib = { path = "none.rs" }
        workspace = {}
        dependencies = { source = { package = name, version = exactly, default-features = false } }
    };
    fs::write(project.join("Cargo.toml"), manifest.to_string())?;
    let metadata = task.job.query(cargo.current_dir(&project).args(["metadata", "--quiet", "--format-version=1"]))?;

    let lock = read_toml(&project.join("Cargo.lock"))?.unwrap_or_default();
    let locked = items(lock.get("package")).find(|it| it.get("name").and_then(toml::Value::as_str) == Some(name));
    check(release, locked.and_then(|package| package.get("checksum")?.as_str()).unwrap_or("of no archive"))?;
    let metadata: Value = serde_json::from_str(&metadata)?;
    let package = metadata["packages"].as_array().and_then(|all| all.iter().find(|package| package["name"] == name));
    let folder = package.and_then(|package| Path::new(package["manifest_path"].as_str()?).parent());
    Ok(folder.with_context(|| format!("Cargo does not say where {name} is"))?.into())
}

fn check(Release { name, version, sha256: Sha256Hex(pinned) }: &Release<'_>, found: &str) -> Result<(), WrongDigest> {
    if found == pinned {
        return Ok(());
    }
    Err(WrongDigest { release: format!("{name} {version}"), found: found.into(), pinned: pinned.clone() })
}

fn apply(Edit { file, into, from, to }: &Edit, folder: &Path) -> Result<()> {
    let (name, target) = (file.0.as_str(), into.as_ref().unwrap_or(file).0.as_str());
    let text = fs::read_to_string(folder.join(name)).with_context(|| format!("cannot read {name} for an edit"))?;
    ensure!(text.contains(from), "{name} lacks {from:?}, which the recipe replaces; correct that edit");
    Ok(trees::write(folder, [(target, text.replace(from, to))].into_iter())?)
}
