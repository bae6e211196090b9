//! The files that Anna's CLI publishes with the archives: `executa.json` and the manifest.

use std::iter;
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use super::archive::with_slashes;
use crate::artifact::replace_file;
use crate::author::build::outputs;
use crate::author::json_file::JsonFile;
use crate::author::listing::{self, Distribution, Listing};
use crate::author::platform::Platform;
use crate::config::{Config, HOST_FOLDER};
use crate::protocol::Json;

pub struct Publication {
    /// Of the executable and the archives.
    pub name: String,
    pub version: String,
    listing: Listing,
    distribution: Distribution,
}

impl Publication {
    pub fn read(config: &Config, manifest: &Value, warnings: &mut Vec<String>) -> Result<Self> {
        let folder = config.folder();
        let own_name = manifest["name"].as_str().filter(|name| is_file_name(name));
        let own_name = own_name.unwrap_or(&config.modules[0].name);
        let listing = if folder.join(listing::FILE_NAME).exists() {
            Listing::read(folder)?
        } else {
            Listing::first(folder, own_name, manifest)?
        };
        ensure_replaceable(&listing.manifest_path())?;

        let mut distribution = listing.distribution()?;
        let profile = distribution.profile();
        let name = profile["executable_name"].as_str().or(listing.text("slug")).unwrap_or(own_name).to_owned();
        ensure!(
            is_file_name(&name),
            "{name:?} cannot name an executable; in {}, use letters, digits, `-`, `_` and `.` \
             for `slug` and `executable_name`",
            listing::FILE_NAME
        );
        for (key, default) in [("executable_name", json!(name)), ("supports_protocol", json!(true))] {
            if profile[key].is_null() {
                profile[key] = default;
            }
        }

        let version = manifest["version"].as_str().unwrap_or_default().to_owned();
        if listing.text("version") != Some(&version) {
            warnings.push(format!("the tool is version {version}; set `version` in {} to that", listing::FILE_NAME));
        }
        let remove = |why| format!("{why}; remove it from {}", listing::FILE_NAME);
        warnings.extend(listing.needless_requirement().map(remove));
        Ok(Self { name, version, listing, distribution })
    }

    pub fn entrypoint(&self, platform: Platform) -> String {
        format!("{HOST_FOLDER}/{}{}", self.name, platform.exe_suffix())
    }

    pub fn archive_name(&self, platform: Platform) -> String {
        format!("{}-{}-{platform}.{}", self.name, self.version, platform.archive_format())
    }

    /// Enters an archive in `binary_artifacts`.
    pub fn list(&mut self, platform: Platform, archive: &Path) -> Result<()> {
        let folder = archive.parent().unwrap_or(archive).canonicalize()?;
        let path = relative(&folder, &self.listing.folder)?.join(self.archive_name(platform));
        let entrypoint = self.entrypoint(platform);
        let artifacts = as_object(&mut self.distribution.profile()["binary_artifacts"]);
        let artifact = as_object(&mut artifacts[platform.key()]);
        artifact["path"] = with_slashes(&path)?.into();
        artifact["entrypoint"] = entrypoint.into();
        artifact["format"] = platform.archive_format().into();
        Ok(())
    }

    pub fn write(mut self, manifest: &Json, packed: &[Platform], warnings: &mut Vec<String>) -> Result<()> {
        let listed = self.distribution.profile()["binary_artifacts"].as_object().into_iter().flatten();
        for (key, _) in listed.filter(|(key, _)| packed.iter().all(|platform| platform.key() != *key)) {
            warnings.push(format!("`binary_artifacts` also lists {key}, which was not packed now; pack or remove it"));
        }
        if let Some(name) = self.distribution.inactive_profile() {
            warnings.push(format!("to publish these archives, set `distribution.active` to \"{name}\""));
        }
        let text = self.listing.file.text_with("distribution", &self.distribution.value)?;
        let path = self.listing.folder.join(listing::FILE_NAME);
        replace_file(&path, text.as_bytes()).with_context(|| format!("cannot write {}", path.display()))?;
        outputs::write_manifest(&self.listing.manifest_path(), manifest)
    }
}

/// Three files are called `manifest.json`, and an App's is written by hand.
fn ensure_replaceable(manifest: &Path) -> Result<()> {
    ensure!(
        !manifest.exists() || JsonFile::read(manifest)?.value["tools"].is_array(),
        "{} is not a tool's manifest; delete it, or name another file with `manifest_file` in {}",
        manifest.display(),
        listing::FILE_NAME
    );
    Ok(())
}

fn is_file_name(name: &str) -> bool {
    name.starts_with(char::is_alphanumeric) && name.chars().all(|c| c.is_alphanumeric() || "-_.".contains(c))
}

fn as_object(value: &mut Value) -> &mut Value {
    if !value.is_object() {
        *value = json!({});
    }
    value
}

/// The way from one real folder to another.
fn relative(to: &Path, from: &Path) -> Result<PathBuf> {
    let shared = iter::zip(to.components(), from.components()).take_while(|(a, b)| a == b).count();
    ensure!(shared > 0, "--out must be on the project's drive, as Anna's CLI takes only relative paths");
    let up = from.components().skip(shared).map(|_| Component::ParentDir);
    Ok(up.chain(to.components().skip(shared)).collect())
}
