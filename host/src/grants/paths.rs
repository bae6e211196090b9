//! Why a guest may not use a path, and the mount that would let it.

use std::path::Path;

use super::Refusal;
use crate::config::{Folder, ModuleConfig, Mount};

/// Libraries look here for what a system may or may not have, and do well without.
const SYSTEM_FOLDERS: [&str; 10] = ["bin", "dev", "etc", "lib", "lib64", "opt", "proc", "sbin", "sys", "usr"];
/// Loaders look for these in every folder up to the root.
const SEARCHED_NAMES: [&str; 2] = ["node_modules", "package.json"];

/// What a call does with its path.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum PathUse {
    /// Asks whether it is there, or what it is.
    Look,
    Read,
    List,
    Change,
}

/// For a path in none of the guest's folders, given from the root. `None` if it is not worth telling.
pub fn outside_refusal(config: &ModuleConfig, path: &str, used: PathUse) -> Option<Refusal> {
    let names = Vec::from_iter(path.split('/').filter(|name| !matches!(*name, "" | ".")));
    let (path, first) = (format!("/{}", names.join("/")), *names.first()?);
    if let Some(absent) = config.mounts.iter().find(|mount| Path::new(&path).starts_with(&mount.guest)) {
        return Some(absence(config, absent));
    }
    let leads_to_a_mount = config.mounts.iter().any(|mount| mount.guest.starts_with(&format!("{path}/")));
    // The runtimes look for their own folders, and libraries for `/.env` or `/.dockerenv`.
    let is_a_probe = leads_to_a_mount
        || first.starts_with('.')
        || is_pythons_own(first)
        || SYSTEM_FOLDERS.contains(&first)
        || names.iter().any(|name| SEARCHED_NAMES.contains(name));
    if used == PathUse::Look && is_a_probe {
        return None;
    }
    let is_a_folder = used == PathUse::List || used == PathUse::Look && names.len() == 1 && !first.contains('.');
    let folder = if is_a_folder { &names[..] } else { &names[..names.len() - 1] };
    let what = format!("{} {path:?}, which is outside its folders", used.verb());
    let is_plain = |name: &&str| *name != ".." && !name.contains(|c: char| c == '\\' || c.is_control());
    if folder.is_empty() || matches!(first, "dev" | "proc" | "sys") || !folder.iter().all(is_plain) {
        let name = &config.name;
        return Some(Refusal(format!("module \"{name}\" may not {what}: /home, /tmp, /app and its mounts")));
    }
    let guest = format!("/{}", folder.join("/"));
    let added = Mount::fixed(guest.clone().into(), guest, used == PathUse::Change);
    Some(with_mounts(config, &what, config.mounts.iter().cloned().chain([added])))
}

/// For a change within the read-only mount at `root`.
pub fn read_only_refusal(config: &ModuleConfig, root: &str, path: &str) -> Refusal {
    let mounts = config.mounts.iter().map(|mount| Mount { write: mount.write || mount.guest == root, ..mount.clone() });
    with_mounts(config, &format!("change {path:?} in {root}, which is read-only"), mounts)
}

/// For a path that leaves the folder at `root`, by a link or by `..`.
pub fn escape_refusal(config: &ModuleConfig, root: &str, path: &str) -> Refusal {
    let name = &config.name;
    Refusal(format!(
        "module \"{name}\" may not open {path:?} in {root}, which leads out of that folder; mount what it leads to"
    ))
}

pub fn special_file_refusal(config: &ModuleConfig, path: &str) -> Refusal {
    let name = &config.name;
    Refusal(format!("module \"{name}\" may not open {path:?}, which is a FIFO, a socket or a device"))
}

fn absence(config: &ModuleConfig, Mount { folder, guest, .. }: &Mount) -> Refusal {
    let why = match folder {
        Folder::Setting(name) => format!("the call has no value for the setting {name}"),
        _ => format!("the optional folder {folder} was missing when its instance started"),
    };
    Refusal(format!("module \"{}\" has no {guest}, as {why}", config.name))
}

/// Where Python's library and our runtime lay while its snapshot was made. Imports and tracebacks still look there.
fn is_pythons_own(folder: &str) -> bool {
    folder == "python" || folder.len() == 1 && folder.starts_with(|c: char| c.is_ascii_digit())
}

fn with_mounts(config: &ModuleConfig, what: &str, mounts: impl Iterator<Item = Mount>) -> Refusal {
    let tables = mounts.map(|mount| mount.to_string());
    Refusal::with_line(config, what, &format!("mounts = [{}]", Vec::from_iter(tables).join(", ")))
}

impl PathUse {
    fn verb(self) -> &'static str {
        match self {
            Self::Look => "see",
            Self::Read => "open",
            Self::List => "list",
            Self::Change => "change",
        }
    }
}
