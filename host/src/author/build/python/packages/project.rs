//! What a folder of Python source says about itself, read without running it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use toml::Value;

use super::requirement::{Requirement, checked_name, normalize};
use super::requirements_file::RequirementsFile;
use super::{layout, poetry, setup_cfg, version};
use crate::author::build::python::pyproject::PyProject;

/// The files that make a folder a package that can be installed.
pub(super) const DESCRIPTIONS: [&str; 3] = ["pyproject.toml", "setup.cfg", "setup.py"];

#[derive(Default)]
pub(super) struct Project {
    pub(super) folder: PathBuf,
    pub(super) pyproject: PyProject,
    /// As its author spells it. A folder of scripts has none.
    pub(super) name: Option<String>,
    pub(super) version: Option<String>,
    pub(super) summary: Option<String>,
    /// Those of an extra have a marker that says so.
    pub(super) requirements: Vec<Requirement>,
    /// By group, and then by name.
    pub(super) entry_points: BTreeMap<String, BTreeMap<String, String>>,
    pub(super) import_roots: Vec<PathBuf>,
    /// Only its build backend knows its name or its requirements.
    pub(super) is_computed: bool,
}

impl Project {
    /// `folder` is canonical.
    pub(super) fn read(folder: &Path) -> Result<Self> {
        let mut project = Self::described(folder, PyProject::read(folder)?.unwrap_or_default())?;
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
    pub(super) fn described(folder: &Path, pyproject: PyProject) -> Result<Self> {
        let path = pyproject.path.clone();
        let mut project = Self { folder: folder.into(), pyproject, ..Self::default() };
        project.read_pyproject().with_context(|| format!("cannot use {}", path.display()))?;
        Ok(project)
    }

    /// The normalised name, or an empty one.
    pub(super) fn key(&self) -> String {
        normalize(self.name.as_deref().unwrap_or_default())
    }

    pub(super) fn require(&mut self, requirement: Requirement, extra: Option<&str>) -> Result<()> {
        self.requirements.push(match extra {
            Some(extra) => requirement.only_if(&format!("extra == '{}'", checked_name(extra)?)),
            None => requirement,
        });
        Ok(())
    }

    pub(super) fn require_from_file(&mut self, file: &str, extra: Option<&str>) -> Result<()> {
        let file = RequirementsFile::read(&self.folder.join(file), &self.folder)?;
        file.requirements.into_iter().try_for_each(|requirement| self.require(requirement, extra))
    }

    fn read_pyproject(&mut self) -> Result<()> {
        let file = self.pyproject.clone();
        let field = |key| file.text(&format!("project.{key}")).or(file.text(&format!("tool.poetry.{key}")));
        [self.name, self.version, self.summary] =
            ["name", "version", "description"].map(|key| field(key).map(Into::into));
        // A script runs whatever its name is, and a dependency with no name is refused later.
        self.name.take_if(|name| checked_name(name).is_err());

        let extras = file.entries("project.optional-dependencies").map(|(extra, list)| (Some(extra.as_str()), list));
        for (extra, list) in file.get("project.dependencies").map(|list| (None, list)).into_iter().chain(extras) {
            for text in requirement_list(list)? {
                self.require(Requirement::parse(text, &self.folder)?, extra)?;
            }
        }
        poetry::add_requirements(self)?;
        self.read_dynamic_requirements(&file)?;

        let groups = file.entries("project.entry-points").chain(file.entries("tool.poetry.plugins"));
        let groups = groups.map(|(group, points)| (group.as_str(), points));
        for (group, points) in groups.chain(file.get("project.gui-scripts").map(|points| ("gui_scripts", points))) {
            let points = points.as_table().into_iter().flatten();
            let points = points.filter_map(|(name, target)| Some((name.clone(), target.as_str()?.to_owned())));
            self.entry_points.entry(group.into()).or_default().extend(points);
        }
        self.entry_points.entry("console_scripts".into()).or_default().extend(file.scripts());
        Ok(())
    }

    fn read_dynamic_requirements(&mut self, file: &PyProject) -> Result<()> {
        let is_dynamic = |field| strings(file.get("project.dynamic")).any(|name| name == field);
        let hatch = "tool.hatch.metadata.hooks.requirements_txt";
        if is_dynamic("dependencies") {
            let keys =
                ["tool.setuptools.dynamic.dependencies.file", &format!("{hatch}.files"), &format!("{hatch}.filename")];
            let files = Vec::from_iter(keys.iter().flat_map(|key| strings(file.get(key))));
            self.is_computed = files.is_empty() && file.get("tool.poetry").is_none();
            files.into_iter().try_for_each(|name| self.require_from_file(name, None))?;
        }
        if is_dynamic("optional-dependencies") {
            let of_hatch = file.entries(&format!("{hatch}.optional-dependencies"));
            for (extra, files) in file.entries("tool.setuptools.dynamic.optional-dependencies").chain(of_hatch) {
                for name in strings(files.get("file").or(Some(files))) {
                    self.require_from_file(name, Some(extra))?;
                }
            }
        }
        Ok(())
    }
}

pub(super) fn requirement_list(list: &Value) -> Result<Vec<&str>> {
    let Some(values) = list.as_array() else { bail!("dependencies are a list such as [\"requests>=2\"], not {list}") };
    ensure!(values.iter().all(Value::is_str), "each dependency is a string such as \"requests>=2\": {list}");
    Ok(strings(Some(list)).collect())
}

/// The items of a list, or the one value that stands for a list of one.
pub(super) fn items(value: Option<&Value>) -> impl Iterator<Item = &Value> {
    value.into_iter().flat_map(|value| value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice))
}

pub(super) fn strings(value: Option<&Value>) -> impl Iterator<Item = &str> {
    items(value).filter_map(Value::as_str)
}
