//! A project's copy of an SDK: how it compares with this program's, and `upgrade`, which replaces it.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use sha2::{Digest, Sha256};

use super::language::Language;
use super::{UsageError, starters};
use crate::artifact::replace_file;
use crate::config::Config;

/// A line for each file that an SDK has ever had: the language, the path, and the digest of each of its versions.
const KNOWN: &str = include_str!("known.txt");
const LANGUAGES: [Language; 4] = [Language::Rust, Language::Go, Language::Python, Language::Js];
const DIGEST_BYTES: usize = 6;

pub(super) struct Copy {
    dir: PathBuf,
    /// By their paths, with this program's version where it still has one.
    files: BTreeMap<&'static str, (State, Option<&'static [u8]>)>,
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    Current,
    Older,
    Missing,
    /// By the author, or by a later version of this program.
    Changed,
}

/// With `force`, files that the author changed are replaced too, and kept as `FILE.orig`.
pub fn upgrade(dir: &Path, force: bool) -> Result<()> {
    let modules = Config::load(dir).map(|config| config.modules).unwrap_or_default();
    let others = modules.iter().map(|module| module.source.dir.clone().unwrap_or_else(|| dir.join(&module.name)));
    let dirs =
        BTreeSet::from_iter([dir.to_owned()].into_iter().chain(others).filter_map(|dir| dir.canonicalize().ok()));
    let copies = Vec::from_iter(dirs.iter().filter_map(|dir| Copy::in_project(dir)));
    if copies.is_empty() {
        let cause = anyhow!("{} has no copy of an SDK; name a project that `executa-wasm new` made", dir.display());
        return Err(UsageError(cause).into());
    }
    let changed =
        String::from_iter(copies.iter().flat_map(Copy::changed).map(|file| format!("\n    {}", file.display())));
    ensure!(
        force || changed.is_empty(),
        "nothing was written, as these files are not as this or any earlier version wrote them:{changed}\n\
         Undo your changes, or pass --force, which keeps each as FILE.orig"
    );
    copies.iter().try_for_each(Copy::replace)
}

impl Copy {
    pub(super) fn in_project(dir: &Path) -> Option<Self> {
        let is_one =
            |copy: &Self| copy.files.values().any(|&(state, _)| matches!(state, State::Current | State::Older));
        LANGUAGES.iter().map(|&language| Self::of(dir, language)).find(is_one)
    }

    fn of(dir: &Path, language: Language) -> Self {
        let ours = BTreeMap::from_iter(starters::files(language));
        let compare = |(path, digests): (&'static str, &str)| {
            let current = ours.get(path).copied();
            let state = match fs::read(dir.join(path)).map(|bytes| digest(&bytes)) {
                Ok(found) if current.is_some_and(|current| digest(current) == found) => State::Current,
                Ok(found) if digests.contains(&found) => State::Older,
                Err(_) if !dir.join(path).exists() => State::Missing,
                _ => State::Changed,
            };
            (path, (state, current))
        };
        Self { dir: dir.to_owned(), files: known(language).map(compare).collect() }
    }

    pub(super) fn is_older(&self) -> bool {
        self.files.values().any(|&(state, _)| state == State::Older)
    }

    fn changed(&self) -> impl Iterator<Item = PathBuf> {
        self.files.iter().filter(|(_, (state, _))| *state == State::Changed).map(|(path, _)| self.dir.join(path))
    }

    /// If it is cut short, each file is still of a known version, and a second run finishes it.
    fn replace(&self) -> Result<()> {
        let mut count = 0;
        for (path, &(state, current)) in &self.files {
            let path = self.dir.join(path);
            let outcome = match (state, current) {
                (State::Current, _) | (State::Missing, None) => continue,
                (State::Changed, _) => {
                    keep_aside(&path).and_then(|()| current.map_or(Ok(()), |it| replace_file(&path, it)))
                }
                (_, Some(bytes)) => {
                    fs::create_dir_all(path.parent().unwrap_or(&path)).and_then(|()| replace_file(&path, bytes))
                }
                (_, None) => fs::remove_file(&path),
            };
            outcome.with_context(|| format!("cannot replace {}", path.display()))?;
            count += 1;
        }
        match count {
            0 => note!("The SDK in {} is up to date", self.dir.display()),
            _ => note!(
                "Upgraded the SDK in {}: {count} of its files changed. Next: executa-wasm test",
                self.dir.display()
            ),
        }
        Ok(())
    }
}

/// Never over an earlier one.
fn keep_aside(file: &Path) -> std::io::Result<()> {
    let mut aside = file.with_added_extension("orig");
    while aside.symlink_metadata().is_ok() {
        aside.add_extension("orig");
    }
    fs::rename(file, &aside)?;
    note!("Kept your version as {}", aside.display());
    Ok(())
}

/// Each path, and its digests.
fn known(language: Language) -> impl Iterator<Item = (&'static str, &'static str)> {
    KNOWN.lines().filter_map(move |line| line.strip_prefix(language.key())?.strip_prefix(' ')?.split_once(' '))
}

/// Git and editors may change a file's line ends and its byte order mark, and that is no edit.
fn digest(bytes: &[u8]) -> String {
    let text = encoding_rs::UTF_8.decode(bytes).0.replace("\r\n", "\n");
    hex::encode(&Sha256::digest(text.trim_end())[..DIGEST_BYTES])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_file_of_every_sdk_is_known() {
        let mut lacking = String::new();
        for language in LANGUAGES {
            for (path, bytes) in starters::files(language).into_iter().filter(|(path, _)| starters::is_sdk(path)) {
                if !known(language).any(|(known, digests)| known == path && digests.contains(&digest(bytes))) {
                    lacking += &format!("\n{} {path} {}", language.key(), digest(bytes));
                }
            }
        }
        assert!(lacking.is_empty(), "add each digest to its file's line in known.txt, and remove none:{lacking}");
    }
}
