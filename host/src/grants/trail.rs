//! The places that decide where a path leads.

use std::fs;
use std::path::{Component, Path, PathBuf};

/// More links than any operating system follows in one path.
const MAX_LINKS: usize = 64;

/// Each link on the way, then the path's real end.
pub fn trail(path: &Path) -> Vec<PathBuf> {
    let mut trail = Vec::new();
    let end = follow(PathBuf::new(), path, &mut trail);
    trail.push(end);
    trail
}

/// Whether someone who can write in `folder` decides where `path` leads.
pub(super) fn passes_through(path: &Path, folder: &Path) -> bool {
    trail(path).iter().any(|step| is_inside(step, folder))
}

pub(super) fn is_inside(path: &Path, folder: &Path) -> bool {
    path.starts_with(folder) && path != folder
}

/// Unlike `canonicalize`, also works for a path that does not exist yet.
fn follow(mut real: PathBuf, path: &Path, trail: &mut Vec<PathBuf>) -> PathBuf {
    for component in path.components() {
        let next = real.join(component);
        match (component, fs::read_link(&next)) {
            (Component::ParentDir, _) => {
                // Whoever can replace this folder with a link decides what its parent is.
                trail.push(real.clone());
                real.pop();
            }
            (Component::Normal(_), Ok(target)) if trail.len() < MAX_LINKS => {
                trail.push(next);
                real = follow(real, &target, trail);
            }
            // Settles letter case and Windows' several spellings of a drive.
            (Component::Normal(_), _) => real = next.canonicalize().unwrap_or(next),
            _ => real = next,
        }
    }
    real
}
