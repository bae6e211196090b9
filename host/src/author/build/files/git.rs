//! Which files git would track, told alike with a repository and without one.

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::fs;
use std::ops::Bound;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use ignore::gitignore::{Gitignore, GitignoreBuilder};

/// The rules in force at one point of a walk. The user's global ones never are: they differ between machines.
pub(super) struct Ignores {
    /// The outermost first.
    rules: Vec<Gitignore>,
    repository: Option<PathBuf>,
    /// Whether the rules above ignore the walk's start.
    pub(super) start_is_ignored: bool,
    committed: OnceCell<BTreeSet<PathBuf>>,
}

impl Ignores {
    /// The rules that the folders above `start` make for it.
    pub(super) fn above(start: &Path) -> Self {
        let repository = repository(start);
        let mut ignores = Self {
            rules: Vec::new(),
            repository: repository.clone(),
            start_is_ignored: false,
            committed: OnceCell::new(),
        };
        let Some(repository) = repository else { return ignores };
        ignores.rules.push(read_rules(&repository, ".git/info/exclude"));
        let way_down: Vec<_> = start.ancestors().take_while(|folder| *folder != repository).collect();
        for path in way_down.into_iter().rev() {
            ignores.enter(path.parent().unwrap_or(path));
            ignores.start_is_ignored |= ignores.matches(path, path.is_dir());
        }
        ignores
    }

    /// Where the whole folder is ignored, the repository around it is not its own.
    pub(super) fn for_project(folder: &Path) -> Self {
        Some(Self::above(folder)).filter(|above| !above.start_is_ignored).unwrap_or_else(Self::none)
    }

    pub(super) fn none() -> Self {
        Self { rules: Vec::new(), repository: None, start_is_ignored: false, committed: OnceCell::new() }
    }

    /// Then no `git` is run, and an ignored file never counts as committed.
    pub(super) fn without_index(self) -> Self {
        Self { repository: None, ..self }
    }

    pub(super) fn enter(&mut self, folder: &Path) {
        self.rules.push(read_rules(folder, ".gitignore"));
    }

    pub(super) fn leave(&mut self) {
        self.rules.pop();
    }

    pub(super) fn matches(&self, path: &Path, is_folder: bool) -> bool {
        let mut verdicts = self.rules.iter().rev().map(|rules| rules.matched(path, is_folder));
        verdicts.find(|verdict| !verdict.is_none()).is_some_and(|verdict| verdict.is_ignore())
    }

    /// Whether git tracks this file, or one in this folder, in spite of any rule.
    pub(super) fn is_committed(&self, path: &Path) -> bool {
        let committed = self.committed.get_or_init(|| self.repository.as_deref().map(index).unwrap_or_default());
        let mut from_here = committed.range::<Path, _>((Bound::Included(path), Bound::Unbounded));
        from_here.next().is_some_and(|file| file.starts_with(path))
    }
}

/// The root of the repository that holds `path`. One for the user's dotfiles says nothing about a project.
pub(super) fn repository(path: &Path) -> Option<PathBuf> {
    let root = path.ancestors().find(|folder| folder.join(".git").exists())?;
    let home = dirs::home_dir().and_then(|home| home.canonicalize().ok());
    home.is_none_or(|home| home != root).then(|| root.to_owned())
}

fn read_rules(folder: &Path, file: &str) -> Gitignore {
    let path = folder.join(file);
    let Some(bytes) = path.is_file().then(|| fs::read(path).ok()).flatten() else { return Gitignore::empty() };
    let mut rules = GitignoreBuilder::new(folder);
    for line in encoding_rs::UTF_8.decode(&bytes).0.lines() {
        // Git too passes over a line that is no pattern.
        let _ = rules.add_line(None, line);
    }
    rules.build().unwrap_or_else(|_| Gitignore::empty())
}

/// Empty where git is not installed.
fn index(repository: &Path) -> BTreeSet<PathBuf> {
    let mut git = Command::new("git");
    // A repository's own config may name a program to run as the monitor.
    git.arg("-C").arg(repository).args(["-c", "core.fsmonitor=false", "ls-files", "-z"]).stdin(Stdio::null());
    let listed = git.output().map(|output| output.stdout).unwrap_or_default();
    String::from_utf8_lossy(&listed).split_terminator('\0').map(|file| repository.join(file)).collect()
}
