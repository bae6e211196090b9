//! Paths on the author's machine, handled by their names alone.

use std::iter;
use std::path::{Component, Path, PathBuf};

/// `folder` joined with a path as a person wrote it, with either slash, and with each `..` taken by name.
pub(super) fn follow(folder: &Path, written: &str) -> PathBuf {
    let mut path = PathBuf::new();
    for part in folder.join(written.replace('\\', "/")).components() {
        match part {
            Component::ParentDir => _ = path.pop(),
            Component::CurDir => {}
            part => path.push(part),
        }
    }
    path
}

/// The way from `folder` to `path`, as a config spells it.
pub(super) fn way(folder: &Path, path: &Path) -> String {
    let shared = iter::zip(folder, path).take_while(|(a, b)| a == b).count();
    let up = folder.iter().skip(shared).map(|_| "..".into());
    let parts: Vec<_> = up.chain(path.iter().skip(shared).map(|name| name.to_string_lossy())).collect();
    if parts.is_empty() { ".".to_owned() } else { parts.join("/") }
}

/// The last name of a path, or nothing if that is not Unicode.
pub(super) fn name(path: &Path) -> &str {
    path.file_name().and_then(|name| name.to_str()).unwrap_or_default()
}

pub(super) fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|found| extensions.iter().any(|extension| found.eq_ignore_ascii_case(extension)))
}
