//! Refuses mounts through which a guest could change what runs, or read another's state.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::{env, io};

use super::settings::{BadSetting, ChosenFolders};
use super::trail::{is_inside, passes_through, trail};
use crate::config::{Config, ConfigError, Folder, ModuleConfig, Mount, Places};
use crate::lock;

/// What the mounts of one config's modules must keep clear of.
pub struct MountRules {
    config: Arc<Config>,
    places: Places,
    /// The real folders that settings have opened for writing, where a guest may have left a link.
    written: Mutex<BTreeSet<PathBuf>>,
}

#[derive(Debug, thiserror::Error)]
pub enum MountError {
    #[error("{0}")]
    Config(String),
    #[error(transparent)]
    Setting(BadSetting),
}

enum Flaw {
    Unopenable(io::Error),
    File,
    Overlaps(&'static str, PathBuf),
    InsideWritable(PathBuf),
    Holds(&'static str, PathBuf),
    /// The link, in a folder that a guest could write to.
    Linked(PathBuf),
}

impl MountRules {
    /// Fails if a mount that the config names is refused as things stand.
    pub fn new(config: Arc<Config>, places: Places) -> Result<Arc<Self>, ConfigError> {
        let rules = Self { config, places, written: Mutex::default() };
        for module in &rules.config.modules {
            for mount in module.mounts.iter().filter(|mount| mount.setting().is_none()) {
                rules.configured(mount).map_err(|message| ConfigError::Mount {
                    file: rules.config.target.clone(),
                    table: module.table(),
                    message,
                })?;
            }
        }
        Ok(rules.into())
    }

    /// The folder behind each of a new instance's mounts, or `None` for one that it goes without.
    /// It waits for as long as their file systems do.
    pub fn open(&self, module: &ModuleConfig, chosen: &ChosenFolders) -> Result<Vec<Option<PathBuf>>, MountError> {
        let with_choices = || module.mounts.iter().enumerate().map(|(index, mount)| (mount, chosen.get(index)));
        let writable = Vec::from_iter(chosen.writable().iter().filter_map(|path| path.canonicalize().ok()));
        let open = |(mount, choice): (&Mount, Option<&Path>)| match (mount.setting(), choice) {
            (Some(_), None) => Ok(None),
            (Some(name), Some(path)) => self.chosen(path, mount.write, &writable).map(Some).map_err(|flaw| {
                MountError::Setting(BadSetting::new(
                    name,
                    format!("names {}, which {}", path.display(), flaw.for_user()),
                ))
            }),
            // It may have appeared since the start.
            (None, _) if mount.optional => self.configured(mount).map_err(MountError::Config),
            (None, _) => Ok(mount.host().map(Into::into)),
        };
        let folders: Vec<_> = with_choices().map(open).collect::<Result<_, _>>()?;
        let opened = module.mounts.iter().zip(&folders).filter(|(mount, _)| mount.write && mount.setting().is_some());
        lock(&self.written).extend(opened.filter_map(|(_, real)| real.clone()));
        Ok(folders)
    }

    /// Whether a look at `path` can hang no sooner than one at the state folder.
    pub fn is_on_the_states_disk(&self, path: &Path) -> bool {
        #[cfg(unix)]
        let device = |path: &Path| path.metadata().ok().as_ref().map(std::os::unix::fs::MetadataExt::dev);
        #[cfg(not(unix))]
        let device = |path: &Path| path.canonicalize().ok()?.ancestors().last().map(Path::to_owned);
        device(path).is_some_and(|it| Some(it) == device(&self.places.state))
    }

    fn configured(&self, mount: &Mount) -> Result<Option<PathBuf>, String> {
        let (written, or_optional) = (&mount.folder, "or add optional = true");
        let path = match written {
            Folder::Expanded { path: Err(unset), .. } if !mount.optional => {
                return Err(format!("the mount {written} needs {unset}, which is not set; set it, {or_optional}"));
            }
            _ => mount.host(),
        };
        match path.map(|path| (path, self.check(path, mount.write, &[]))) {
            None => Ok(None),
            Some((_, Err(Flaw::Unopenable(error)))) if mount.optional && is_missing(&error) => Ok(None),
            Some((path, Err(flaw))) => Err(format!("the mount {} {}", path.display(), flaw.for_author())),
            Some((_, Ok(real))) => Ok(Some(real)),
        }
    }

    /// `writable` has the real folders that the same call opens for writing.
    fn chosen(&self, path: &Path, write: bool, writable: &[PathBuf]) -> Result<PathBuf, Flaw> {
        let real = self.check(path, write, writable)?;
        // As where macOS has yet to be given leave.
        real.read_dir().map_err(Flaw::Unopenable)?;
        // Unlike the config's own, this folder was not known when the others were judged.
        if let Some(other) = self.hosts(|_| write).find(|other| passes_through(other, &real)) {
            return Err(Flaw::Holds("another of its folders", other.into()));
        }
        let links = Vec::from_iter(trail(path).into_iter().filter(|step| step.is_symlink()));
        let written = lock(&self.written);
        let planted = links.into_iter().find(|link| written.iter().any(|folder| is_inside(link, folder)));
        planted.map_or(Ok(real), |link| Err(Flaw::Linked(link)))
    }

    /// Gives the real folder.
    fn check(&self, path: &Path, write: bool, also_writable: &[PathBuf]) -> Result<PathBuf, Flaw> {
        let real = path.canonicalize().map_err(Flaw::Unopenable)?;
        if !real.is_dir() {
            return Err(Flaw::File);
        }
        for (name, folder) in [("cache", &self.places.cache), ("state", &self.places.state)] {
            if passes_through(folder, &real) || trail(folder).last().is_some_and(|end| real.starts_with(end)) {
                return Err(Flaw::Overlaps(name, folder.clone()));
            }
        }
        let writable = self.hosts(|mount| mount.write).filter_map(|other| other.canonicalize().ok());
        // Its guest could put a link where this mount is, and so choose what is mounted next time.
        if let Some(other) = writable.chain(also_writable.iter().cloned()).find(|other| passes_through(path, other)) {
            return Err(Flaw::InsideWritable(other));
        }
        let modules = self.config.modules.iter().map(|module| ("a module", module.path.clone()));
        let executable = env::current_exe().ok().map(|path| ("the executable", path));
        let mut protected = [("the config", self.config.target.clone())].into_iter().chain(executable).chain(modules);
        match protected.find(|(_, path)| write && passes_through(path, &real)) {
            Some((name, path)) => Err(Flaw::Holds(name, path)),
            None => Ok(real),
        }
    }

    /// The folders of those mounts of any module that the config names and `is_wanted` picks.
    fn hosts(&self, is_wanted: impl Fn(&&Mount) -> bool) -> impl Iterator<Item = &Path> {
        self.config.mounts().filter(is_wanted).filter_map(Mount::host)
    }
}

impl Flaw {
    fn for_author(&self) -> String {
        match self {
            Self::Unopenable(error) => {
                format!("cannot be opened: {error}; create the folder, correct `host`, or add optional = true")
            }
            Self::File => "is a file, and only folders can be mounted; mount the folder that holds it".into(),
            Self::Overlaps(name, folder) => {
                format!("overlaps the host's {name} folder {}; mount a narrower folder", folder.display())
            }
            Self::InsideWritable(other) | Self::Linked(other) => {
                format!("lies inside the writable mount {}; move one of them", other.display())
            }
            Self::Holds(name, path) => {
                format!("is writable and holds {name}, {}; mount a subfolder or set write = false", path.display())
            }
        }
    }

    /// For someone who has never seen the config.
    fn for_user(&self) -> String {
        match self {
            Self::Unopenable(error) if is_missing(error) => "does not exist. Create it or choose another folder".into(),
            Self::Unopenable(error) => format!("cannot be opened ({error}). Choose another folder"),
            Self::File => "is a file. Choose the folder that holds it".into(),
            Self::Overlaps(name, folder) => format!(
                "overlaps the {name} folder {}, where tools keep their own files. Choose a narrower or another folder",
                folder.display()
            ),
            Self::InsideWritable(other) => {
                format!("lies inside {}, a folder that the tool may change. Choose one outside it", other.display())
            }
            Self::Holds(name, path) => {
                format!("would let the tool change {name}, {}. Choose a narrower or another folder", path.display())
            }
            Self::Linked(link) => format!(
                "leads through the link {}, which the tool could have made. Choose the folder by its real path",
                link.display()
            ),
        }
    }
}

fn is_missing(error: &io::Error) -> bool {
    matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory)
}
