//! Refuses mounts through which a guest could change what runs, or read another's state.

use std::path::{Component, Path, PathBuf};
use std::{env, fs};

use crate::config::{Config, ConfigError, ModuleConfig, Mount, Places};

/// More links than any operating system follows in one path.
const MAX_LINKS: usize = 64;

/// Every place that decides where a path leads: each link on the way, then its real end.
pub fn trail(path: &Path) -> Vec<PathBuf> {
    let mut trail = Vec::new();
    let end = follow(PathBuf::new(), path, &mut trail);
    trail.push(end);
    trail
}

pub fn check_mounts(config: &Config, places: &Places) -> Result<(), ConfigError> {
    for module in &config.modules {
        for mount in &module.mounts {
            check(config, places, mount).map_err(|why| refused(config, module, mount, &why))?;
        }
    }
    Ok(())
}

fn check(config: &Config, places: &Places, mount: &Mount) -> Result<(), String> {
    let real = mount
        .host
        .canonicalize()
        .map_err(|error| format!("cannot be opened: {error}; create the folder or correct `host`"))?;
    if !real.is_dir() {
        return Err("is a file, and only folders can be mounted; mount the folder that holds it".into());
    }
    for (name, folder) in [("cache", &places.cache), ("state", &places.state)] {
        if passes_through(folder, &real) || trail(folder).last().is_some_and(|end| real.starts_with(end)) {
            return Err(format!("overlaps the host's {name} folder {}; mount a narrower folder", folder.display()));
        }
    }
    let writable = config.modules.iter().flat_map(|module| &module.mounts).filter(|other| other.write);
    for other in writable.filter_map(|other| other.host.canonicalize().ok()) {
        // Its guest could put a link where this mount is, and so choose what is mounted next time.
        if trail(&mount.host).iter().any(|step| is_inside(step, &other)) {
            return Err(format!("lies inside the writable mount {}; move one of them", other.display()));
        }
    }
    let modules = config.modules.iter().map(|module| ("a module", module.path.clone()));
    let executable = env::current_exe().ok().map(|path| ("the executable", path));
    let mut protected = [("the config", config.target.clone())].into_iter().chain(executable).chain(modules);
    match protected.find(|(_, path)| mount.write && passes_through(path, &real)) {
        Some((name, path)) => {
            Err(format!("is writable and holds {name}, {}; mount a subfolder or set write = false", path.display()))
        }
        None => Ok(()),
    }
}

fn passes_through(path: &Path, folder: &Path) -> bool {
    trail(path).iter().any(|step| is_inside(step, folder))
}

fn is_inside(path: &Path, folder: &Path) -> bool {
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

fn refused(config: &Config, module: &ModuleConfig, mount: &Mount, why: &str) -> ConfigError {
    let message = format!("the mount {} {why}", mount.host.display());
    ConfigError::Mount { file: config.target.clone(), table: module.table(), message }
}
