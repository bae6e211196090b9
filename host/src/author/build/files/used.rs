//! Adds what a program is found to use beyond its project's own files.

use std::path::Path;

use anyhow::Result;

use super::git::Ignores;
use super::kinds::{self, Reason};
use super::{Choice, Selection, walk};

impl Selection<'_> {
    /// Adds `target`, which the source spells by way of the folder `turn`, or else says how to.
    pub(in crate::author::build) fn add_used_path(&mut self, target: &Path, turn: &Path) -> Result<()> {
        let is_new = !target.starts_with(&self.project.dir) && self.why_left_out(target).is_none();
        if is_new && !self.add_neighbour(target)? && !self.holds(target) {
            let shown = self.project.show(target);
            note!(
                "warning: the source uses {shown}, which is outside the project and its git repository. \
                 If the tool needs it, put this in the config: include = [{shown:?}]"
            );
        }
        if self.holds(target) { self.reach(turn) } else { Ok(()) }
    }

    /// Adds something outside the project that its source seems to use. Gives `false` if that is not safe to do.
    fn add_neighbour(&mut self, path: &Path) -> Result<bool> {
        let Some(repository) = self.repository.clone() else { return Ok(false) };
        let is_plain = |way: &Path| !way.ancestors().skip(1).any(kinds::is_hidden);
        let is_inside = path.parent().and_then(|folder| folder.canonicalize().ok()).is_some_and(|folder| {
            folder.join(path.file_name().unwrap_or_default()).strip_prefix(&repository).is_ok_and(is_plain)
        });
        if is_inside {
            let found = walk::from_guessed(path, &self.rules(&|_| true, Some(&repository)), Ignores::above(path))?;
            self.add(path, found, Choice::Broad)?;
        }
        Ok(is_inside)
    }

    /// Adds a file that the program imports, wherever it is, unless the rules leave it out.
    pub(in crate::author::build) fn add_imported(&mut self, file: &Path) -> Result<()> {
        let is_ours = !Ignores::above(&self.project.dir).start_is_ignored;
        let ignores = if is_ours { Ignores::above(file) } else { Ignores::none() };
        let found = walk::from_guessed(file, &self.rules(&|_| true, None), ignores)?;
        self.add(file, found, Choice::Broad)
    }

    /// Adds a folder that a compiler wrote, which git usually ignores.
    pub(in crate::author::build) fn add_generated(&mut self, folder: &Path) -> Result<()> {
        let found = walk::from_chosen(folder, &self.rules(&|_| true, Some(folder)), None)?;
        self.add(folder, found, Choice::Broad)
    }

    pub(in crate::author::build) fn is_ignored(&self, path: &Path) -> bool {
        path.ancestors().find_map(|path| self.left_out.get(path)) == Some(&Reason::Ignored)
    }
}
