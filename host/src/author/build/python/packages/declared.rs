//! All that the project being built says about its packages, from whichever files it has.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::backend;
use super::description::{self, DESCRIPTIONS};
use super::lock::Lock;
use super::marker::GUEST;
use super::name::normalize;
use super::pip_options::PipOptions;
use super::project::Project;
use super::requirement::{Requirement, Source, applicable, parse_extras};
use super::requirements_file::{self, RequirementsFile};
use super::settings::Settings;
use super::uv::PIP;
use super::workspace::{Mapping, Workspace};
use crate::author::build::job::Job;
use crate::author::build::launch::Additions;
use crate::author::build::python::pyproject::{PyProject, requirement_list, strings};

pub(super) struct Declared {
    pub(super) project: Project,
    pub(super) workspace: Workspace,
    pub(super) lock: Lock,
    /// The file that `requirements` come from, in the first place.
    pub(super) file: PathBuf,
    pub(super) requirements: Vec<Requirement>,
    pub(super) constraints: Vec<Requirement>,
    pub(super) overrides: Vec<Requirement>,
    pub(super) excluded: BTreeSet<String>,
    /// Those of `requirements.txt`, by name.
    pub(super) hashes: BTreeMap<String, Vec<String>>,
    options: PipOptions,
    /// What the entry's file says of itself.
    script: Project,
}

impl Declared {
    /// `entry` is the file that the program starts in.
    pub(super) fn read(job: &Job, entry: Option<&Path>, additions: &Additions) -> Result<Self> {
        let project = project_of(&job.dir, entry)?;
        let folder = project.folder.clone();
        let script =
            entry.map(|file| description::of_pyproject(file.parent().unwrap_or(file), PyProject::of_script(file)?));
        let workspace = Workspace::of(&project);
        let listed = folder.join(requirements_file::FILE_NAME);
        let has_list = listed.is_file();
        let mut list = if has_list { RequirementsFile::read(&listed, &folder)? } else { RequirementsFile::default() };
        for (line, base) in &additions.lines {
            list.add_line(line, base).with_context(|| format!("correct {line:?} in `command` of executa.json"))?;
        }
        if project.name.is_some() && !additions.extras.is_empty() {
            let extras = parse_extras(&additions.extras.join(",")).context("correct `--extra` in executa.json")?;
            list.requirements.push(Requirement { extras, ..Requirement::named(&project.key()) });
        }
        for path in PipOptions::of_machine(PIP.find(job).ok().as_deref(), &folder)?.constraints {
            list.add_constraints(&path, &folder).context("cannot use pip's `constraint` setting")?;
        }
        list.constraints.extend(of_workspace(&workspace, "tool.uv.constraint-dependencies")?);
        // A line for another platform still keeps its name from the default index.
        let located = list.requirements.iter().filter(|requirement| requirement.source.is_some());
        list.constraints
            .extend(located.map(|requirement| Requirement { marker: String::new(), ..requirement.clone() }));

        let mut declared = Self {
            lock: Lock::read(&workspace.root)?,
            file: if has_list { listed } else { project.pyproject.path.clone() },
            requirements: applicable(&list.requirements, "")?,
            constraints: applicable(&list.constraints, "")?,
            overrides: of_workspace(&workspace, "tool.uv.override-dependencies")?,
            excluded: strings(workspace.file.get("tool.uv.exclude-dependencies")).map(normalize).collect(),
            hashes: list.hashes,
            options: list.options,
            script: script.transpose()?.unwrap_or_default(),
            project,
            workspace,
        };
        declared.add_own_requirements(job, has_list)?;
        Ok(declared)
    }

    pub(super) fn settings(&self, job: &Job) -> Result<Settings> {
        let of_machine = PipOptions::of_machine(PIP.find(job).ok().as_deref(), &self.project.folder)?;
        Settings::new(&self.workspace.root, &self.project.pyproject, &self.script.pyproject, &self.options, &of_machine)
    }

    /// The nearest first.
    pub(super) fn mappings(&self) -> impl Iterator<Item = (String, Mapping)> {
        let of_script = Workspace::of_only(&self.script).mappings(&self.script);
        of_script.into_iter().chain(self.workspace.mappings(&self.project))
    }

    fn add_own_requirements(&mut self, job: &Job, has_list: bool) -> Result<()> {
        // A `main.py` with no lock is a script, which pip serves from `requirements.txt` alone.
        let is_script = self.project.folder.join("main.py").is_file() && self.lock.file_name.is_empty();
        let installs_itself = self.requirements.iter().any(|requirement| match &requirement.source {
            Some(Source::Folder(path)) => path.canonicalize().is_ok_and(|path| path == self.project.folder),
            _ => false,
        });
        if self.project.is_computed && (installs_itself || !(is_script || has_list)) {
            let settings = self.settings(job)?;
            backend::complete(job, &mut self.project, &settings)?;
        }

        let mapped = BTreeSet::from_iter(self.mappings().map(|(name, _)| name));
        let listed = BTreeSet::from_iter(self.requirements.iter().map(|requirement| requirement.name.clone()));
        let is_wanted = |requirement: &&Requirement| !(is_script && has_list) || mapped.contains(&requirement.name);
        for mut requirement in
            self.project.requirements.iter().filter(is_wanted).chain(&self.script.requirements).cloned()
        {
            if listed.contains(&requirement.name) {
                requirement.versions.clear();
            }
            if GUEST.satisfies(&requirement.marker)? {
                self.requirements.push(requirement);
            }
        }
        Ok(())
    }
}

/// A folder that declares no packages leaves that to the nearest one around the entry that does.
fn project_of(folder: &Path, entry: Option<&Path>) -> Result<Project> {
    let project = description::read(folder)?;
    let has_list = |folder: &Path| folder.join(requirements_file::FILE_NAME).is_file();
    let is_silent =
        project.name.is_none() && project.requirements.is_empty() && !project.is_computed && !has_list(folder);
    let mut inner = entry.into_iter().flat_map(Path::ancestors).take_while(|inner| inner.starts_with(folder));
    match inner.find(|inner| has_list(inner) || DESCRIPTIONS.iter().any(|file| inner.join(file).is_file())) {
        Some(inner) if is_silent && inner != folder => description::read(&inner.canonicalize()?),
        _ => Ok(project),
    }
}

fn of_workspace(workspace: &Workspace, key: &str) -> Result<Vec<Requirement>> {
    let read = || {
        let list = workspace.file.get(key).map(requirement_list).transpose()?.unwrap_or_default();
        list.into_iter().map(|text| Requirement::parse(text, &workspace.root)).collect::<Result<_>>()
    };
    read().with_context(|| format!("cannot use `{key}` in {}", workspace.file.path.display()))
}
