//! The project behind one module: its folder and compiler, and what the config says of its source.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use super::launch::Launch;
use super::paths;
use crate::author::language::Language;
use crate::config::BuildCommand;
use crate::log::clean;

pub(super) struct Project {
    /// Canonical.
    pub(super) dir: PathBuf,
    pub(super) compiler: Compiler,
    pub(super) launch: Launch,
    /// From `--entry` or the config.
    pub(super) entry: Option<String>,
    pub(super) include: Vec<String>,
    pub(super) exclude: Vec<String>,
    /// The files that this build replaces, which can never be part of it.
    pub(super) outputs: Vec<PathBuf>,
    /// The protocol manifest that Anna's CLI publishes.
    pub(super) manifest_path: PathBuf,
    /// The config has no key that came after version 0.1.0, so what that version built must stay as it was.
    pub(super) has_early_config: bool,
    /// There is no config yet, so the project has never been built.
    pub(super) is_first: bool,
    /// The files that the build has been seen to use so far, wherever they are.
    pub(super) used: Mutex<BTreeSet<PathBuf>>,
}

pub(super) enum Compiler {
    For(Language),
    Custom(BuildCommand),
}

impl Project {
    pub(super) fn note_used(&self, files: impl IntoIterator<Item = PathBuf>) {
        crate::lock(&self.used).extend(files);
    }

    /// A path as messages give it.
    pub(super) fn show(&self, path: &Path) -> String {
        clean(&paths::way(&self.dir, path))
    }
}
