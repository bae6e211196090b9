//! One walk through a folder, which sorts what it meets into files to take and things left out.

use std::fs::{self, Metadata};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::git::Ignores;
use super::globs::Glob;
use super::kinds::{self, Reason};

pub(super) struct Rules<'a> {
    pub(super) excluded: &'a [Glob],
    /// Other files are passed over in silence.
    pub(super) wanted: &'a dyn Fn(&Path) -> bool,
    pub(super) takes_hidden: bool,
    /// The folder that a link may lead into. With `None`, it may lead anywhere.
    pub(super) link_bound: Option<&'a Path>,
}

#[derive(Default)]
pub(super) struct Found {
    /// With their sizes.
    pub(super) files: Vec<(PathBuf, u64)>,
    pub(super) left_out: Vec<(PathBuf, Reason)>,
    /// Each link that was followed, and where it led.
    pub(super) links: Vec<(PathBuf, PathBuf)>,
}

struct Walk<'a> {
    rules: &'a Rules<'a>,
    ignores: Option<Ignores>,
    /// The real paths of the folders that the walk is in.
    trail: Vec<PathBuf>,
    found: Found,
}

/// `start` itself is taken whatever its name, unless it is excluded.
pub(super) fn from_chosen(start: &Path, rules: &Rules<'_>, ignores: Option<Ignores>) -> Result<Found> {
    let mut walk = Walk { rules, ignores, trail: Vec::new(), found: Found::default() };
    if let (Ok(real), Ok(metadata)) = (start.canonicalize(), start.metadata()) {
        match walk.fault(start, &metadata) {
            Some(reason) => walk.found.left_out.push((start.to_owned(), reason)),
            None => walk.take(start, real, &metadata, false)?,
        }
    }
    Ok(walk.found)
}

/// `start` has to pass the rules like all that is below it.
pub(super) fn from_guessed(start: &Path, rules: &Rules<'_>, ignores: Ignores) -> Result<Found> {
    let is_ignored = ignores.start_is_ignored;
    let mut walk = Walk { rules, ignores: Some(ignores), trail: Vec::new(), found: Found::default() };
    walk.visit(start, start.to_owned(), is_ignored)?;
    Ok(walk.found)
}

impl Walk<'_> {
    fn visit(&mut self, path: &Path, mut real: PathBuf, in_ignored: bool) -> Result<()> {
        let unreadable = || format!("cannot read {}", path.display());
        if kinds::is_hidden(path) && (!self.rules.takes_hidden || path.ends_with(".git")) {
            return self.leave_out(path, Reason::Hidden);
        }
        let mut metadata = path.symlink_metadata().with_context(unreadable)?;
        let is_link = metadata.is_symlink();
        if is_link {
            let Ok(target) = path.canonicalize() else { return self.leave_out(path, Reason::Link) };
            (metadata, real) = (target.metadata().with_context(unreadable)?, target);
        }
        if metadata.is_dir() && kinds::is_cache_folder(path) {
            return self.leave_out(path, Reason::Cache);
        }
        let is_ignored = in_ignored || self.ignores.as_ref().is_some_and(|it| it.matches(path, metadata.is_dir()));
        let fault = self.fault(path, &metadata).or_else(|| is_link.then(|| self.link_fault(&real)).flatten());
        if let Some(reason) = fault {
            return self.leave_out(path, reason);
        }
        if is_ignored && !self.ignores.as_ref().is_some_and(|ignores| ignores.is_committed(path)) {
            return self.leave_out(path, Reason::Ignored);
        }
        if is_link {
            self.found.links.push((path.to_owned(), real.clone()));
        }
        self.take(path, real, &metadata, is_ignored)
    }

    fn take(&mut self, path: &Path, real: PathBuf, metadata: &Metadata, is_ignored: bool) -> Result<()> {
        if metadata.is_file() {
            self.found.files.extend((self.rules.wanted)(path).then(|| (path.to_owned(), metadata.len())));
            return Ok(());
        }
        let names = fs::read_dir(path).and_then(|entries| entries.map(|entry| Ok(entry?.file_name())).collect());
        let names: Vec<_> =
            names.with_context(|| format!("cannot read {}; allow that, or list it under `exclude`", path.display()))?;
        self.trail.push(real.clone());
        self.ignores.iter_mut().for_each(|ignores| ignores.enter(path));
        for name in names {
            self.visit(&path.join(&name), real.join(&name), is_ignored)?;
        }
        self.ignores.iter_mut().for_each(Ignores::leave);
        self.trail.pop();
        Ok(())
    }

    fn fault(&self, path: &Path, metadata: &Metadata) -> Option<Reason> {
        let name = path.file_name().and_then(|name| name.to_str());
        // The name of the folder that a walk starts in may never reach the module.
        let needs_name = !self.trail.is_empty() || metadata.is_file();
        if self.rules.excluded.iter().any(|glob| glob.matches(path)) {
            Some(Reason::Excluded)
        } else if !metadata.is_file() && !metadata.is_dir() {
            Some(Reason::Special)
        } else {
            (needs_name && name.is_none()).then_some(Reason::Name)
        }
    }

    fn link_fault(&self, target: &Path) -> Option<Reason> {
        if self.trail.iter().any(|folder| folder.starts_with(target)) {
            return Some(Reason::Link);
        }
        let Ok(way) = target.strip_prefix(self.rules.link_bound?) else { return Some(Reason::Link) };
        if target.is_file() && kinds::is_named_like_a_secret(target) {
            Some(Reason::Secret)
        } else {
            way.ancestors().any(kinds::is_hidden).then_some(Reason::Hidden)
        }
    }

    fn leave_out(&mut self, path: &Path, reason: Reason) -> Result<()> {
        self.found.left_out.extend((self.rules.wanted)(path).then(|| (path.to_owned(), reason)));
        Ok(())
    }
}
