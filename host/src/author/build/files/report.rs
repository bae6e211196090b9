//! What `build` says about the files.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use indicatif::HumanBytes;

use super::kinds::Reason;
use crate::author::build::project::Project;

/// For each reason; the rest are counted.
const MAX_NAMED: usize = 8;

pub(super) fn taken(count: usize, bytes: u64) {
    note!("Took {count} file{} ({})", if count == 1 { "" } else { "s" }, HumanBytes(bytes));
}

pub(super) fn loose(names: Vec<String>) {
    if !names.is_empty() {
        note!(
            "Every user of the module can read these too, unless `exclude` in the config names them: {}",
            list(names)
        );
    }
}

pub(super) fn left_out<'a>(project: &Project, left_out: impl Iterator<Item = (&'a PathBuf, &'a Reason)>) {
    let mut groups = BTreeMap::<Reason, Vec<&Path>>::new();
    for (path, reason) in left_out {
        groups.entry(*reason).or_default().push(path);
    }
    if !groups.is_empty() {
        note!("Left out these; `include` in the config takes any that the tool needs:");
    }
    for (reason, mut paths) in groups {
        paths.sort_by_key(|path| (!path.starts_with(&project.dir), path.iter().count()));
        note!("  {}: {}", reason.label(), list(paths.iter().map(|path| project.show(path)).collect()));
    }
}

pub(super) fn list(mut names: Vec<String>) -> String {
    let more = names.len().saturating_sub(MAX_NAMED);
    names.truncate(MAX_NAMED);
    names.join(", ") + &if more > 0 { format!(" and {more} more") } else { String::new() }
}
