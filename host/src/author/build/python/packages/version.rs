//! A project's version, also where its build backend would read it from a file.

use std::path::Path;

use pep440_rs::Version;

use super::layout;
use super::project::Project;
use crate::author::build::python::pyproject::{read_text, strings};

const VARIABLES: [&str; 3] = ["__version__", "VERSION", "version"];
/// Where a package that only imports its version usually keeps it.
const VERSION_MODULES: [&str; 4] = ["_version.py", "__version__.py", "version.py", "__about__.py"];
/// Keys that name a Python file with the version in it.
const FILE_KEYS: [&str; 5] = [
    "tool.hatch.version.path",
    "tool.pdm.version.path",
    "tool.hatch.build.hooks.vcs.version-file",
    "tool.setuptools_scm.version_file",
    "tool.setuptools_scm.write_to",
];
const FALLBACK_KEYS: [&str; 3] = [
    "tool.setuptools_scm.fallback_version",
    "tool.hatch.version.fallback-version",
    "tool.pdm.version.fallback_version",
];

/// In its normal form.
pub(super) fn find(project: &Project) -> Option<String> {
    let (file, folder) = (&project.pyproject, &project.folder);
    project.name.as_ref()?;
    let found = (project.version.clone())
        .or_else(|| of_attribute(project, file.text("tool.setuptools.dynamic.version.attr")?))
        .or_else(|| of_plain_file(&folder.join(strings(file.get("tool.setuptools.dynamic.version.file")).next()?)))
        .or_else(|| FILE_KEYS.iter().find_map(|key| assigned(&folder.join(file.text(key)?), &VARIABLES)))
        .or_else(|| of_attribute(project, &format!("{}.__version__", layout::module_name(project))))
        .or_else(|| {
            text(&folder.join("PKG-INFO"))?.lines().find_map(|line| Some(line.strip_prefix("Version:")?.into()))
        })
        .or_else(|| FALLBACK_KEYS.iter().find_map(|key| file.text(key)).map(Into::into))?;
    found.trim().parse::<Version>().ok().map(|version| version.to_string())
}

/// From the likes of `package.module.__version__`.
pub(super) fn of_attribute(project: &Project, attribute: &str) -> Option<String> {
    let (module, variable) = attribute.rsplit_once('.')?;
    let module = module.replace('.', "/");
    let usual = [project.folder.clone(), project.folder.join("src")];
    project.import_roots.iter().chain(&usual).find_map(|root| {
        let package = root.join(&module);
        let own = [root.join(format!("{module}.py")), package.join("__init__.py")];
        let direct = own.iter().find_map(|path| assigned(path, &[variable]));
        direct.or_else(|| VERSION_MODULES.iter().find_map(|name| assigned(&package.join(name), &VARIABLES)))
    })
}

pub(super) fn of_plain_file(path: &Path) -> Option<String> {
    Some(text(path)?.trim().into())
}

/// The string that a line at the top level gives to one of `variables`.
fn assigned(path: &Path, variables: &[&str]) -> Option<String> {
    text(path)?.lines().find_map(|line| {
        let (targets, value) = line.split('#').next()?.rsplit_once('=')?;
        let target = targets.split([':', '=']).next()?.trim_end();
        let literal = value.trim().strip_prefix(['"', '\''])?.strip_suffix(['"', '\''])?;
        variables.contains(&target).then(|| literal.into())
    })
}

fn text(path: &Path) -> Option<String> {
    read_text(path).ok().flatten()
}
