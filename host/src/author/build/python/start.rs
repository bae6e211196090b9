//! One way to start a Python program, and the files and folders that it stands for.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use super::source::Source;
use super::sources::Sources;
use crate::author::build::paths;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Start {
    Script(PathBuf),
    /// As by `python -m`.
    Module(String),
    Function {
        module: String,
        attribute: String,
    },
}

impl Start {
    /// A file, a package's folder, a module, or a function of a file or a module.
    pub(super) fn parse(project: &Path, written: &str, sources: &Sources) -> Result<Self> {
        // An entry point may end in the extras that it needs.
        let plain = written.split_once(" [").map_or(written, |(plain, _)| plain).trim();
        let (place, attribute) = match plain.rsplit_once(':') {
            Some((place, attribute)) if is_dotted(attribute.trim()) => (place.trim(), Some(attribute.trim())),
            _ => (plain, None),
        };
        let path = paths::follow(project, place);
        let is_path = paths::has_extension(&path, &["py"]) || !is_dotted(place);
        match attribute {
            None if is_path || path.is_file() && !path.with_extension("py").exists() => Self::at(&path, sources),
            None if path.join("__main__.py").is_file() => Self::at(&path, sources),
            None => Ok(Self::Module(place.to_owned())),
            Some(_) if is_path && !path.exists() => bail!("there is no {place}"),
            Some(attribute) => {
                let module = if is_path { module_name(&path) } else { place.to_owned() };
                Ok(Self::Function { module, attribute: attribute.to_owned() })
            }
        }
    }

    /// Runs a file or a folder, as part of its package where it could not run otherwise.
    pub(super) fn at(path: &Path, sources: &Sources) -> Result<Self> {
        let file = if path.is_dir() { path.join("__main__.py") } else { path.to_owned() };
        if !file.is_file() {
            bail!("there is no file {}", file.display());
        }
        let folder = file.parent().unwrap_or(path);
        let is_relative = sources.get(&file).is_some_and(Source::has_relative_import);
        Ok(if file.ends_with("__main__.py") && (is_relative || is_package(folder)) {
            Self::Module(module_name(folder))
        } else if is_relative && is_package(folder) {
            Self::Module(module_name(&file))
        } else {
            Self::Script(file)
        })
    }

    /// The files that starting it may run, the innermost last.
    pub(super) fn files<'a>(&self, sources: &'a Sources) -> Vec<&'a Source> {
        let import: PathBuf = match self {
            Self::Script(path) => return Vec::from_iter(sources.get(path)),
            Self::Module(module) => module.split('.').chain(["__main__"]).collect(),
            Self::Function { module, .. } => module.split('.').collect(),
        };
        let ways: Vec<_> = import.ancestors().filter(|way| *way != Path::new("")).collect();
        ways.into_iter().rev().flat_map(|way| sources.imported_by(way)).collect()
    }

    /// The folders from which its module can be imported, the outermost first.
    pub(super) fn roots(&self, sources: &Sources) -> Vec<PathBuf> {
        let (Self::Module(module) | Self::Function { module, .. }) = self else { return Vec::new() };
        let import: PathBuf = module.split('.').collect();
        let roots_of = |import: &Path| -> Vec<_> {
            let root =
                |source: &Source| source.module_path().ancestors().nth(import.iter().count()).map(Path::to_owned);
            sources.imported_by(import).filter_map(root).collect()
        };
        let mut roots = [roots_of(&import), roots_of(&import.join("__main__"))].concat();
        roots.sort_by_key(|root| root.iter().count());
        roots
    }
}

fn is_dotted(text: &str) -> bool {
    text.split('.').all(|name| !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || c == '_'))
}

fn is_package(folder: &Path) -> bool {
    folder.join("__init__.py").is_file()
}

/// The name of a file or a package within the packages around it.
fn module_name(path: &Path) -> String {
    let path = if path.is_dir() { path.to_owned() } else { path.with_extension("") };
    let packages = path.ancestors().skip(1).take_while(|folder| is_package(folder) && is_dotted(paths::name(folder)));
    let mut names: Vec<_> = [&*path].into_iter().chain(packages).map(paths::name).collect();
    names.reverse();
    names.join(".")
}
