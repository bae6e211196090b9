//! What a folder of Python source says about itself, read without running it.

use std::path::Path;

use anyhow::{Context, Result};

use super::name::checked_name;
use super::project::Project;
use super::requirement::Requirement;
use super::{layout, poetry, setup_cfg, version};
use crate::author::build::python::pyproject::{PyProject, requirement_list, strings};

/// The files that make a folder a package that can be installed.
pub(super) const DESCRIPTIONS: [&str; 3] = ["pyproject.toml", "setup.cfg", "setup.py"];

/// `folder` is canonical.
pub(super) fn read(folder: &Path) -> Result<Project> {
    let mut project = of_pyproject(folder, PyProject::read(folder)?.unwrap_or_default())?;
    if project.name.is_none() {
        setup_cfg::read(&mut project)?;
        project.is_computed |= project.name.is_none() && folder.join("setup.py").is_file();
    }
    if project.import_roots.is_empty() {
        project.import_roots = layout::import_roots(&project);
    }
    project.version = version::find(&project);
    Ok(project)
}

/// By `pyproject` alone.
pub(super) fn of_pyproject(folder: &Path, pyproject: PyProject) -> Result<Project> {
    let path = pyproject.path.clone();
    let mut project = Project { folder: folder.into(), pyproject, ..Project::default() };
    read_pyproject(&mut project).with_context(|| format!("cannot use {}", path.display()))?;
    Ok(project)
}

fn read_pyproject(project: &mut Project) -> Result<()> {
    let file = project.pyproject.clone();
    let field = |key| file.text(&format!("project.{key}")).or(file.text(&format!("tool.poetry.{key}")));
    [project.name, project.version, project.summary] =
        ["name", "version", "description"].map(|key| field(key).map(Into::into));
    // A script runs whatever its name is, and a dependency with no name is refused later.
    project.name.take_if(|name| checked_name(name).is_err());

    let extras = file.entries("project.optional-dependencies").map(|(extra, list)| (Some(extra.as_str()), list));
    for (extra, list) in file.get("project.dependencies").map(|list| (None, list)).into_iter().chain(extras) {
        for text in requirement_list(list)? {
            project.require(Requirement::parse(text, &project.folder)?, extra)?;
        }
    }
    poetry::add_requirements(project)?;
    read_dynamic_requirements(project, &file)?;

    let groups = file.entries("project.entry-points").chain(file.entries("tool.poetry.plugins"));
    let groups = groups.map(|(group, points)| (group.as_str(), points));
    for (group, points) in groups.chain(file.get("project.gui-scripts").map(|points| ("gui_scripts", points))) {
        let points = points.as_table().into_iter().flatten();
        let points = points.filter_map(|(name, target)| Some((name.clone(), target.as_str()?.to_owned())));
        project.entry_points.entry(group.into()).or_default().extend(points);
    }
    project.entry_points.entry("console_scripts".into()).or_default().extend(file.scripts());
    Ok(())
}

fn read_dynamic_requirements(project: &mut Project, file: &PyProject) -> Result<()> {
    let is_dynamic = |field| strings(file.get("project.dynamic")).any(|name| name == field);
    let hatch = "tool.hatch.metadata.hooks.requirements_txt";
    if is_dynamic("dependencies") {
        let keys =
            ["tool.setuptools.dynamic.dependencies.file", &format!("{hatch}.files"), &format!("{hatch}.filename")];
        let files = Vec::from_iter(keys.iter().flat_map(|key| strings(file.get(key))));
        project.is_computed = files.is_empty() && file.get("tool.poetry").is_none();
        files.into_iter().try_for_each(|name| project.require_from_file(name, None))?;
    }
    if is_dynamic("optional-dependencies") {
        let of_hatch = file.entries(&format!("{hatch}.optional-dependencies"));
        for (extra, files) in file.entries("tool.setuptools.dynamic.optional-dependencies").chain(of_hatch) {
            for name in strings(files.get("file").or(Some(files))) {
                project.require_from_file(name, Some(extra))?;
            }
        }
    }
    Ok(())
}
