//! The mounted folders, which travel in the archive's `data/`.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use walkdir::WalkDir;

use super::archive::with_slashes;
use super::contents::Contents;
use crate::author::releasable;
use crate::config::{Config, Mount};

pub const FOLDER: &str = "data";

/// Mounts keep their places relative to one another, so no guest sees more than it did here.
pub struct Layout<'a> {
    config: &'a Config,
    /// The project's folder that becomes `data/`.
    base: PathBuf,
}

impl<'a> Layout<'a> {
    pub fn plan(config: &'a Config, out: &Path) -> Result<Self> {
        let out = crate::grants::trail(&std::path::absolute(out)?).pop().unwrap_or_default();
        let mut base = config.folder().join(FOLDER);
        for module in &config.modules {
            for mount in &module.mounts {
                let Some(folder) = releasable::mount(config, mount).with_context(|| module.table())? else {
                    continue;
                };
                ensure!(
                    !out.starts_with(&folder),
                    "the archives would be written into the mount {}; give another --out",
                    folder.display()
                );
                if !folder.starts_with(&base) {
                    base = config.folder().to_owned();
                }
            }
        }
        Ok(Self { config, base })
    }

    /// Adds a mount's files, and gives its path in the archive, unless the user's machine supplies it.
    pub fn add(&self, mount: &Mount, contents: &mut Contents) -> Result<Option<String>> {
        let Some(root) = releasable::mount(self.config, mount)? else {
            return Ok(None);
        };
        let place = |path: &Path| with_slashes(&Path::new(FOLDER).join(path.strip_prefix(&self.base)?));
        // Links become copies, since a zip file on Windows cannot hold one.
        for entry in WalkDir::new(&root).follow_links(true) {
            let entry = entry.with_context(|| format!("cannot read the mount {}", root.display()))?;
            let (source, path) = (entry.path(), place(entry.path())?);
            ensure!(
                !entry.path_is_symlink() || source.canonicalize()?.starts_with(&root),
                "{} links out of its mount, to what exists only on this machine; copy that in",
                source.display()
            );
            if entry.file_type().is_dir() {
                contents.add_folder(&path);
            } else if !contents.has(&path) {
                ensure!(entry.file_type().is_file(), "{} is not a regular file; remove it", source.display());
                contents.ensure_room_for(entry.metadata()?.len())?;
                let bytes = fs::read(source).with_context(|| format!("cannot read {}", source.display()))?;
                contents.add_file(&path, bytes, source)?;
            }
        }
        place(&root).map(Some)
    }
}
