//! The Python files of a build, and which of them import which.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::source::Source;
use crate::author::build::paths;

#[derive(Default)]
pub(super) struct Sources {
    by_path: BTreeMap<PathBuf, Source>,
    /// Each file's path as a module and as a file, by the last name of the former.
    by_name: HashMap<OsString, Vec<(PathBuf, PathBuf)>>,
}

impl Sources {
    /// Reads those Python files that are new.
    pub(super) fn update(&mut self, files: &BTreeMap<PathBuf, Vec<u8>>) {
        for (path, bytes) in files.iter().filter(|(path, _)| paths::has_extension(path, &["py"])) {
            self.add(path, bytes);
        }
    }

    pub(super) fn add(&mut self, path: &Path, bytes: &[u8]) {
        self.by_path.entry(path.to_owned()).or_insert_with(|| {
            let source = Source::read(path, bytes);
            let module = source.module_path();
            let name = module.file_name().unwrap_or_default().to_owned();
            self.by_name.entry(name).or_default().push((module, path.to_owned()));
            source
        });
    }

    pub(super) fn get(&self, path: &Path) -> Option<&Source> {
        self.by_path.get(path)
    }

    pub(super) fn all(&self) -> impl Iterator<Item = &Source> {
        self.by_path.values()
    }

    /// The files that `import` finds if any folder may be on the path.
    pub(super) fn imported_by<'a>(&'a self, import: &Path) -> impl Iterator<Item = &'a Source> {
        let namesakes = import.file_name().and_then(|name| self.by_name.get(name)).into_iter().flatten();
        namesakes.filter(move |(module, _)| module.ends_with(import)).map(|(_, file)| &self.by_path[file])
    }

    /// `first`, and all that those import, directly or not.
    pub(super) fn used_by<'a>(&'a self, first: impl IntoIterator<Item = &'a Source>) -> Vec<&'a Source> {
        let (mut pending, mut seen, mut used) = (Vec::from_iter(first), BTreeSet::new(), Vec::new());
        while let Some(source) = pending.pop() {
            if seen.insert(&source.path) {
                pending.extend(source.imports.iter().flat_map(|import| self.imported_by(import)));
                used.push(source);
            }
        }
        used
    }
}
