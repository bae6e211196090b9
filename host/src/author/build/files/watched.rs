//! The files of a folder whose change may change what is built from it.

use std::path::{Path, PathBuf};

use super::git::Ignores;
use super::globs::Glob;
use super::kinds;
use super::walk::{self, Rules};
use crate::author::build::paths;

/// Vim tries whether it can write to a folder with a file of this name.
const VIMS_PROBE: &str = "4913";

/// What `dir` and `include` hold, by the rules for a module's files. A build reports whatever cannot be read.
pub(in crate::author::build) fn in_project(dir: &Path, include: &[String], exclude: &[String]) -> Vec<PathBuf> {
    let excluded = Vec::from_iter(exclude.iter().filter_map(|pattern| Glob::to_exclude(dir, pattern).ok()));
    let rules =
        Rules { excluded: &excluded, wanted: &|file| !kinds::is_output(file), takes_hidden: false, link_bound: None };
    let ignores = Ignores::for_project(dir);
    let own = walk::from_chosen(dir, &Rules { link_bound: Some(dir), ..rules }, Some(ignores.without_index()));
    let included = include.iter().filter_map(|pattern| Glob::to_include(dir, pattern).ok()).map(|glob| {
        let wanted = |file: &Path| glob.matches(file) && !kinds::is_output(file);
        walk::from_chosen(&glob.base, &Rules { wanted: &wanted, takes_hidden: glob.names_hidden, ..rules }, None)
    });
    [own].into_iter().chain(included).flatten().flat_map(|found| found.files).map(|(file, _)| file).collect()
}

/// Editors and running programs write these beside the sources.
pub(in crate::author::build) fn is_litter(file: &Path) -> bool {
    let name = paths::name(file);
    name == VIMS_PROBE
        || name.starts_with('#')
        || name.ends_with('~')
        || paths::has_extension(file, &["log", "swp", "tmp"])
}
