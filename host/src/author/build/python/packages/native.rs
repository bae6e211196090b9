//! The installed packages that have compiled code, and what pulled each in.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::path::Path;
use std::{fmt, fs};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::name::{is_name_character, normalize};
use super::resolution::Resolved;

#[derive(Serialize, Deserialize)]
pub(in super::super) struct Native {
    pub(in super::super) name: String,
    pub(in super::super) version: String,
    pub(in super::super) is_from_index: bool,
    /// The top-level modules that lost code.
    pub(in super::super) modules: Vec<String>,
    /// The package that requires it, the one that requires that, and so on to one that the project lists.
    required_by: Vec<String>,
}

/// `pruned` is what [`super::prune::prune`] gave, and `listed` has the project's requirements.
pub(super) fn describe(
    site: &Path,
    pruned: &BTreeMap<String, String>,
    packages: &[Resolved],
    listed: &[String],
) -> Result<Vec<Native>> {
    let parents = parents(site, listed)?;
    let native = packages.iter().map(|Resolved { name, version, url, .. }| {
        let modules = pruned.iter().filter(|(_, distribution)| normalize(distribution) == *name);
        let chain = std::iter::successors(parents.get(name), |parent| parents.get(*parent));
        Native {
            name: name.clone(),
            version: version.clone(),
            is_from_index: url.is_none(),
            modules: modules.map(|(module, _)| module.clone()).collect(),
            required_by: chain.cloned().collect(),
        }
    });
    Ok(native.filter(|native| !native.modules.is_empty()).collect())
}

/// For each package that the project does not list, the next on a shortest way to one that it does.
fn parents(site: &Path, listed: &[String]) -> Result<BTreeMap<String, String>> {
    let name_in = |text: &str| normalize(text.trim().split(|c| !is_name_character(c)).next().unwrap_or_default());
    let mut requires = BTreeMap::new();
    for entry in fs::read_dir(site)? {
        let Ok(bytes) = fs::read(entry?.path().join("METADATA")) else { continue };
        let text = String::from_utf8_lossy(&bytes);
        let values = |field| text.lines().filter_map(move |line| line.strip_prefix(field));
        let required = Vec::from_iter(values("Requires-Dist:").map(name_in));
        requires.extend(values("Name:").next().map(|name| (name_in(name), required)));
    }
    let mut pending = VecDeque::from_iter(listed.iter().map(|requirement| name_in(requirement)));
    let (mut seen, mut parents) = (BTreeSet::from_iter(pending.clone()), BTreeMap::new());
    while let Some(parent) = pending.pop_front() {
        for child in requires.remove(&parent).into_iter().flatten().filter(|child| seen.insert(child.clone())) {
            parents.insert(child.clone(), parent.clone());
            pending.push_back(child);
        }
    }
    Ok(parents)
}

impl fmt::Display for Native {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let chain = String::from_iter(self.required_by.iter().map(|name| format!("{name}, for ")));
        write!(formatter, "{} {} (required by {chain}the project)", self.name, self.version)
    }
}
