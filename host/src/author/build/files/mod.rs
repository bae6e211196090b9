//! The files that go into a module, and their places under `/app`. docs/commands.md gives the rules.

mod git;
mod globs;
mod kinds;
mod report;
mod used;
mod walk;
pub(super) mod watched;

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use indicatif::HumanBytes;

use self::git::Ignores;
use self::globs::Glob;
use self::kinds::Reason;
use self::walk::{Found, Rules};
use super::paths;
use super::project::Project;
use super::settings::APP;
use crate::artifact::MAX_MODULE_BYTES;
use crate::author::language::JS_EXTENSIONS;
use crate::author::pack::private_keys;
use crate::author::{UsageError, cases};
use crate::log::is_trace_file;
use crate::protocol::RelativePath;

/// Stands for a folder that a program only climbs through, so that its name stays out of the module.
const UNNAMED_FOLDER: &str = "_";

/// The files chosen so far, by their absolute paths.
pub(super) struct Selection<'a> {
    project: &'a Project,
    repository: Option<PathBuf>,
    excluded: Vec<Glob>,
    files: BTreeMap<PathBuf, Vec<u8>>,
    bytes: u64,
    left_out: BTreeMap<PathBuf, Reason>,
    /// What was taken from outside the project, as the report names it.
    from_outside: Vec<String>,
    /// The innermost folder that holds all that is needed.
    top: PathBuf,
}

/// All of `/app`.
pub(super) struct App {
    pub(super) files: BTreeMap<RelativePath, Vec<u8>>,
    /// Those whose paths not every system allows, such as `aux.py`.
    pub(super) unportable: BTreeMap<String, Vec<u8>>,
    pub(super) places: Places,
}

/// Where the author's paths are within `/app`.
pub(super) struct Places {
    top: PathBuf,
    unnamed_folders: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum Choice {
    /// Keys and outputs are left out.
    Broad,
    /// These very files are wanted, so a key only gets a warning.
    Exact,
}

impl<'a> Selection<'a> {
    /// Starts with what `include` names.
    pub(super) fn new(project: &'a Project) -> Result<Self> {
        let excluded = project.exclude.iter().map(|pattern| Glob::to_exclude(&project.dir, pattern));
        let mut selection = Self {
            project,
            repository: git::repository(&project.dir),
            excluded: excluded.collect::<Result<_>>().map_err(UsageError)?,
            files: BTreeMap::new(),
            bytes: 0,
            left_out: BTreeMap::new(),
            from_outside: Vec::new(),
            top: project.dir.clone(),
        };
        project.include.iter().try_for_each(|pattern| selection.add_included(pattern))?;
        Ok(selection)
    }

    pub(super) fn files(&self) -> &BTreeMap<PathBuf, Vec<u8>> {
        &self.files
    }

    /// Why `path`, or a folder that holds it, was left out.
    pub(super) fn why_left_out(&self, path: &Path) -> Option<&'static str> {
        path.ancestors().find_map(|path| self.left_out.get(path)).map(|reason| reason.label())
    }

    /// Adds what git would track in the project's folder or in that of a local dependency.
    pub(super) fn add_folder(&mut self, folder: &Path) -> Result<()> {
        let ignores = Ignores::for_project(folder);
        let bound = git::repository(folder).unwrap_or_else(|| folder.to_owned());
        let found = walk::from_chosen(folder, &self.rules(&|_| true, Some(&bound)), Some(ignores))?;
        self.add(folder, found, Choice::Broad)
    }

    /// Adds the project's files that `wanted` accepts, whatever git says of them and wherever their links lead.
    pub(super) fn add_regardless(&mut self, wanted: &dyn Fn(&Path) -> bool) -> Result<()> {
        let dir = &self.project.dir;
        let found = walk::from_chosen(dir, &self.rules(wanted, None), None)?;
        self.add(dir, found, Choice::Exact)
    }

    /// Adds those files for publishing, such as `manifest.json`, whose names the program has in its source.
    pub(super) fn add_named_outputs(&mut self, is_named: impl Fn(&str) -> bool) -> Result<()> {
        let outputs = self.left_out.iter().filter(|(path, why)| **why == Reason::Output && is_named(paths::name(path)));
        for path in outputs.map(|(path, _)| path.clone()).collect::<Vec<_>>() {
            self.read(path, Choice::Broad)?;
        }
        Ok(())
    }

    /// Keeps the names of the folders between `path` and the project.
    pub(super) fn reach(&mut self, path: &Path) -> Result<()> {
        while !path.starts_with(&self.top) {
            if !self.top.pop() {
                bail!("{} is not on the project's drive; move it there", path.display());
            }
        }
        Ok(())
    }

    /// Whether `path` is a chosen file, or a folder that holds one.
    pub(super) fn holds(&self, path: &Path) -> bool {
        self.files.range(path.to_owned()..).next().is_some_and(|(file, _)| file.starts_with(path))
    }

    /// Names the files that the author may not expect in the module.
    pub(super) fn report_loose(&self, is_loose: impl Fn(&Path) -> bool) {
        let loose = self.files.iter().filter(|(path, bytes)| !bytes.is_empty() && is_loose(path));
        report::loose(loose.map(|(path, _)| self.project.show(path)).collect());
    }

    pub(super) fn report_left_out(&self) {
        let is_obvious = |path: &Path| [".git", crate::config::FILE_NAME].contains(&paths::name(path));
        let left_out = self.left_out.iter().filter(|(path, _)| !self.holds(path) && !is_obvious(path));
        report::left_out(self.project, left_out);
    }

    /// Reports the choice, and places it so that from each file a program can climb as many folders as `climbs` says.
    pub(super) fn finish<'p>(mut self, climbs: impl Iterator<Item = (&'p Path, usize)>) -> Result<App> {
        let room = |file: &Path| file.iter().count().saturating_sub(self.top.iter().count());
        let unnamed_folders = climbs.map(|(file, steps)| steps.saturating_sub(room(file))).max().unwrap_or(0);
        let places = Places { top: self.top.clone(), unnamed_folders };
        let is_unportable = |path: &PathBuf, _: &mut _| RelativePath::portable(&places.of(path)).is_err();
        let is_code = |path: &Path| paths::has_extension(path, &["py"]) || paths::has_extension(path, &JS_EXTENSIONS);
        let mut unportable = BTreeMap::new();
        for (path, bytes) in self.files.extract_if(.., is_unportable) {
            self.bytes -= bytes.len() as u64;
            unportable.insert(places.of(&path), bytes);
            self.left_out.extend((!is_code(&path)).then_some((path, Reason::Name)));
        }

        report::taken(self.files.len(), self.bytes);
        if !self.from_outside.is_empty() {
            self.from_outside.sort();
            self.from_outside.dedup_by(|path, folder| path == folder || path.starts_with(&format!("{folder}/")));
            note!("  from outside the project: {}", self.from_outside.join(", "));
        }
        self.report_left_out();
        let files = self.files.into_iter().map(|(path, bytes)| Ok((RelativePath::portable(&places.of(&path))?, bytes)));
        Ok(App { files: files.collect::<Result<_>>()?, unportable, places })
    }

    /// For a module that has no `/app`.
    pub(super) fn finish_empty(self) -> App {
        App {
            files: BTreeMap::new(),
            unportable: BTreeMap::new(),
            places: Places { top: self.top, unnamed_folders: 0 },
        }
    }

    fn add_included(&mut self, pattern: &str) -> Result<()> {
        let glob = Glob::to_include(&self.project.dir, pattern).map_err(UsageError)?;
        let bound = self.repository.clone().unwrap_or_else(|| self.project.dir.clone());
        let wanted = |path: &Path| glob.matches(path);
        let rules = Rules { takes_hidden: glob.names_hidden, ..self.rules(&wanted, Some(&bound)) };
        let found = walk::from_chosen(&glob.base, &rules, None)?;
        if found.files.is_empty() {
            note!("warning: {pattern:?} under `include` takes no file; a pattern starts at the project's folder");
        }
        self.add(&glob.base, found, if glob.base.is_file() { Choice::Exact } else { Choice::Broad })
    }

    fn rules<'r>(&'r self, wanted: &'r dyn Fn(&Path) -> bool, link_bound: Option<&'r Path>) -> Rules<'r> {
        Rules { excluded: &self.excluded, wanted, takes_hidden: false, link_bound }
    }

    fn add(&mut self, start: &Path, mut found: Found, choice: Choice) -> Result<()> {
        let project = self.project;
        let is_rewritten = |path: &Path| project.outputs.iter().any(|output| output == path) || is_trace_file(path);
        found.files.retain(|(path, _)| !self.files.contains_key(path) && !is_rewritten(path));
        let is_output =
            |path: &Path| kinds::is_output(path) || cases::holds_cases(path) || path == project.manifest_path;
        let outputs = found.files.extract_if(.., |(path, _)| choice == Choice::Broad && is_output(path));
        found.left_out.extend(outputs.map(|(path, _)| (path, Reason::Output)));
        let keepers = found.left_out.iter().map(|(path, _)| path).filter(|path| kinds::keeps_a_folder(path));
        let keepers: Vec<_> = keepers.cloned().collect();
        self.left_out.extend(found.left_out.into_iter().filter(|(path, _)| !is_rewritten(path)));
        self.ensure_room(&mut found.files)?;

        let before = self.files.len();
        found.files.into_iter().try_for_each(|(path, _)| self.read(path, choice))?;
        // A program may count on a folder such as `logs` being there.
        let of_empty = keepers.into_iter().filter(|keeper| keeper.parent().is_some_and(|folder| !self.holds(folder)));
        for keeper in of_empty.collect::<Vec<_>>() {
            self.insert(keeper, Vec::new())?;
        }
        if self.files.len() > before && !start.starts_with(&project.dir) {
            self.from_outside.push(project.show(start));
        }
        for (link, target) in found.links {
            if self.holds(&link) && !target.starts_with(&project.dir) {
                self.from_outside.push(format!("{} (by the link {})", project.show(&target), project.show(&link)));
            }
        }
        Ok(())
    }

    fn ensure_room(&self, files: &mut [(PathBuf, u64)]) -> Result<()> {
        let total = files.iter().fold(self.bytes, |total, (_, size)| total.saturating_add(*size));
        if total <= MAX_MODULE_BYTES {
            return Ok(());
        }
        files.sort_by_key(|(_, size)| Reverse(*size));
        let largest = files.iter().map(|(path, size)| format!("{} ({})", self.project.show(path), HumanBytes(*size)));
        bail!(
            "the project's files come to {}, and a module may be {}. List what the tool does not need under `exclude` \
             in the config, and give it large data by `mounts`. The largest are {}",
            HumanBytes(total),
            HumanBytes(MAX_MODULE_BYTES),
            report::list(largest.collect())
        )
    }

    fn read(&mut self, path: PathBuf, choice: Choice) -> Result<()> {
        let shown = || self.project.show(&path);
        let is_named_so = kinds::is_named_like_a_secret(&path);
        let bytes = if is_named_so && choice == Choice::Broad { Ok(Vec::new()) } else { fs::read(&path) };
        let bytes =
            bytes.with_context(|| format!("cannot read {}; allow that, or list it under `exclude`", shown()))?;
        if is_named_so || private_keys::found_in(&path, &bytes) || kinds::logs_in_to_an_index(&path, &bytes) {
            if choice == Choice::Broad {
                self.left_out.insert(path, Reason::Secret);
                return Ok(());
            }
            note!("warning: {} seems to hold a key or a credential, which every user of the module can read", shown());
        }
        self.insert(path, bytes)
    }

    fn insert(&mut self, path: PathBuf, bytes: Vec<u8>) -> Result<()> {
        self.reach(path.parent().unwrap_or(&path))?;
        self.bytes += bytes.len() as u64;
        self.project.note_used([path.clone()]);
        self.files.insert(path, bytes);
        Ok(())
    }
}

impl Places {
    /// The folder that holds all the files, and its path in the guest.
    pub(super) fn origin(&self) -> (&Path, String) {
        (&self.top, format!("{APP}/{}", self.of(&self.top)).trim_end_matches('/').to_owned())
    }

    /// Empty for `/app` itself.
    pub(super) fn of(&self, path: &Path) -> String {
        let names = path.iter().skip(self.top.iter().count()).map(|name| name.to_string_lossy());
        std::iter::repeat_n(UNNAMED_FOLDER.into(), self.unnamed_folders).chain(names).collect::<Vec<_>>().join("/")
    }
}
