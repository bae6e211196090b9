//! One program, as `go build` is told of it.

use std::path::PathBuf;

use anyhow::Result;

use super::packages::{self, Package};
use super::source;
use super::tool::Go;

#[derive(Clone, Default)]
pub(super) struct Program {
    pub(super) folder: PathBuf,
    /// None where it is the folder's whole package. The first has `main`.
    pub(super) files: Vec<String>,
    /// The files with no `main` in a folder of several programs. It may need any of them.
    pub(super) helpers: Vec<String>,
    /// From the native command, each with its value.
    pub(super) flags: Vec<(String, String)>,
}

impl Program {
    /// The package, or one program for each of its files with a `main` if there are several.
    pub(super) fn all_in(package: &Package) -> Vec<Self> {
        if package.name != "main" {
            return Vec::new();
        }
        let (mains, helpers): (Vec<_>, Vec<_>) = package.sources().partition(|(_, text)| source::declares_main(text));
        let whole = Self { folder: package.dir.clone(), ..Self::default() };
        if mains.len() < 2 {
            return vec![whole];
        }
        let helpers = Vec::from_iter(helpers.iter().map(|(file, _)| file.to_string()));
        let alone = |file: &str| Self { files: vec![file.to_owned()], helpers: helpers.clone(), ..whole.clone() };
        mains.iter().map(|(file, _)| alone(file)).collect()
    }

    /// What an entry names it by.
    pub(super) fn path(&self) -> PathBuf {
        self.files.first().map_or(self.folder.clone(), |file| self.folder.join(file))
    }

    /// For a `go` that runs in the program's folder.
    pub(super) fn targets(&self) -> Vec<String> {
        let files = Vec::from_iter(self.files.iter().chain(&self.helpers).map(|file| format!("./{file}")));
        if files.is_empty() { vec![".".to_owned()] } else { files }
    }

    pub(super) fn build_flags(&self) -> Vec<String> {
        let linker = format!("-ldflags=-s -w {}", self.flag("ldflags").unwrap_or_default());
        self.tags().into_iter().chain([linker.trim_end().to_owned()]).collect()
    }

    fn tags(&self) -> Option<String> {
        self.flag("tags").map(|tags| format!("-tags={tags}"))
    }

    fn flag(&self, name: &str) -> Option<&str> {
        self.flags.iter().rfind(|(flag, _)| flag == name).map(|(_, value)| value.as_str())
    }

    /// Its own, and all that it imports.
    pub(super) fn packages(&self, go: &Go<'_>) -> Result<Vec<Package>> {
        let flags = ["-deps".to_owned()].into_iter().chain(self.tags());
        packages::list(&go.at(&self.folder), flags.chain(self.targets()))
    }

    /// Without the helpers that the compiler objects to, which belong to the folder's other programs.
    pub(super) fn without_foreign_helpers(mut self, go: &Go<'_>) -> Self {
        while !self.helpers.is_empty() {
            let mut compile = go.command("list");
            compile.args(["-e", "-export", "-gcflags=-e", "-f", "{{.Error}}"]).args(self.tags()).args(self.targets());
            // Some versions of Go fail here, and others print the errors.
            let errors = go.query(&mut compile).unwrap_or_else(|error| error.to_string());
            let is_named = |file: &str| ['/', '\\'].iter().any(|slash| errors.contains(&format!("{slash}{file}:")));
            if self.helpers.extract_if(.., |file| is_named(file)).count() == 0 {
                break;
            }
        }
        self
    }
}
