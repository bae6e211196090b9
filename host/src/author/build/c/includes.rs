//! The files that a C build reads. A compiler lists them only when it succeeds, and only for one source at a time.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use crate::author::build::paths;

const FOLDER_FLAGS: [&str; 3] = ["-I", "-iquote", "-isystem"];

/// The sources, any file that a flag names, and all that those include. Conditions are not evaluated.
pub(super) fn reached(dir: &Path, sources: &[PathBuf], flags: &[String]) -> BTreeSet<PathBuf> {
    let named = flags.iter().map(|flag| FOLDER_FLAGS.iter().find_map(|start| flag.strip_prefix(start)).unwrap_or(flag));
    let named = named.map(str::trim).filter(|path| !path.is_empty()).map(|path| paths::follow(dir, path));
    let (folders, mut pending): (Vec<_>, Vec<_>) = named.partition(|path| path.is_dir());
    pending.extend(sources.iter().map(|source| paths::follow(&dir.join(source), ".")));
    let mut files = BTreeSet::new();
    while let Some(file) = pending.pop() {
        if file.is_file() && files.insert(file.clone()) {
            let text = fs::read(&file).unwrap_or_default();
            for name in String::from_utf8_lossy(&text).lines().filter_map(included) {
                let places = file.parent().into_iter().chain(folders.iter().map(PathBuf::as_path));
                pending.extend(places.map(|folder| paths::follow(folder, name)));
            }
        }
    }
    files
}

fn included(line: &str) -> Option<&str> {
    let directive = line.trim_start_matches(['\u{feff}', ' ', '\t']).strip_prefix('#')?.trim_start();
    let name = directive.strip_prefix("include").or_else(|| directive.strip_prefix("embed"))?;
    name.trim_start().strip_prefix(['"', '<'])?.split(['"', '>']).next()
}
