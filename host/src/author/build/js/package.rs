//! A package.json, and the packages that Node.js finds from its folder.

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::Value;

use crate::author::json_file::JsonFile;

pub(super) const FILE_NAME: &str = "package.json";
pub(super) const NODE_MODULES: &str = "node_modules";
const DEPENDENCY_LISTS: [&str; 4] = ["dependencies", "devDependencies", "optionalDependencies", "peerDependencies"];

pub(super) struct Package {
    pub(super) folder: PathBuf,
    /// Null where the folder has no package.json.
    pub(super) fields: Value,
}

impl Package {
    pub(super) fn read(folder: &Path) -> Result<Self> {
        let path = folder.join(FILE_NAME);
        let fields = if path.exists() { JsonFile::read(&path)?.value } else { Value::Null };
        Ok(Self { folder: folder.to_owned(), fields })
    }

    /// The one that `file` belongs to.
    pub(super) fn around(file: &Path) -> Result<Option<Self>> {
        file.ancestors().skip(1).find(|folder| folder.join(FILE_NAME).is_file()).map(Self::read).transpose()
    }

    /// Each name that it needs in order to run, with its version or path.
    pub(super) fn dependencies(&self) -> impl Iterator<Item = (&str, &str)> {
        texts(&self.fields["dependencies"])
    }

    pub(super) fn lists(&self, name: &str) -> bool {
        DEPENDENCY_LISTS.iter().any(|list| self.fields[list][name].is_string())
    }

    /// Each command that it installs, with its file.
    pub(super) fn commands(&self) -> Vec<(&str, &str)> {
        let name = self.fields["name"].as_str().and_then(|name| name.rsplit('/').next()).unwrap_or_default();
        let bin = &self.fields["bin"];
        bin.as_str().map_or_else(|| texts(bin).collect(), |file| vec![(name, file)])
    }
}

/// The real folder of the package `name`, as a file in `folder` would import it.
pub(super) fn installed(folder: &Path, name: &str) -> Option<PathBuf> {
    let mut candidates = folder.ancestors().map(|folder| folder.join(NODE_MODULES).join(name));
    candidates.find(|folder| folder.join(FILE_NAME).is_file())?.canonicalize().ok()
}

pub(super) fn is_in_node_modules(path: &Path) -> bool {
    path.iter().any(|name| name == NODE_MODULES)
}

/// The package that an import names, unless it is a path or of another kind.
pub(super) fn name_in(specifier: &str) -> Option<&str> {
    let parts = if specifier.starts_with('@') { 2 } else { 1 };
    let name = specifier.match_indices('/').nth(parts - 1).map_or(specifier, |(end, _)| &specifier[..end]);
    let is_name = !name.is_empty() && !name.starts_with(['.', '#', '~']) && !name.starts_with("@/");
    (is_name && !name.contains([':', '\\'])).then_some(name)
}

fn texts(object: &Value) -> impl Iterator<Item = (&str, &str)> {
    object.as_object().into_iter().flatten().filter_map(|(name, value)| Some((name.as_str(), value.as_str()?)))
}
