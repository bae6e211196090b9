//! All that the project being built says about its packages, from whichever files it has.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use anyhow::{Context, Result};

use super::backend;
use super::graph::applicable;
use super::lock::Lock;
use super::marker::GUEST;
use super::pip_options::PipOptions;
use super::project::{Project, requirement_list, strings};
use super::requirement::{Requirement, Source, normalize};
use super::requirements_file::{self, RequirementsFile};
use super::settings::Settings;
use super::uv::PIP;
use super::workspace::Workspace;
use crate::author::build::job::Job;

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
}

impl Declared {
    pub(super) fn read(job: &Job) -> Result<Self> {
        let folder = job.dir.canonicalize().with_context(|| format!("cannot open {}", job.dir.display()))?;
        let project = Project::read(&folder)?;
        let workspace = Workspace::of(&project);
        let listed = folder.join(requirements_file::FILE_NAME);
        let has_list = listed.is_file();
        let mut list = if has_list { RequirementsFile::read(&listed, &folder)? } else { RequirementsFile::default() };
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
            project,
            workspace,
        };
        declared.add_own_requirements(job, has_list)?;
        Ok(declared)
    }

    pub(super) fn settings(&self, job: &Job) -> Result<Settings> {
        let of_machine = PipOptions::of_machine(PIP.find(job).ok().as_deref(), &self.project.folder)?;
        Settings::new(&self.workspace.root, &self.project.pyproject, &self.options, &of_machine)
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

        let mapped = BTreeSet::from_iter(self.workspace.mappings(&self.project).into_iter().map(|(name, _)| name));
        let listed = BTreeSet::from_iter(self.requirements.iter().map(|requirement| requirement.name.clone()));
        for mut requirement in self.project.requirements.iter().cloned() {
            if listed.contains(&requirement.name) {
                requirement.versions.clear();
            }
            let is_wanted = !(is_script && has_list) || mapped.contains(&requirement.name);
            if is_wanted && GUEST.satisfies(&requirement.marker)? {
                self.requirements.push(requirement);
            }
        }
        Ok(())
    }
}

fn of_workspace(workspace: &Workspace, key: &str) -> Result<Vec<Requirement>> {
    let read = || {
        let list = workspace.file.get(key).map(requirement_list).transpose()?.unwrap_or_default();
        list.into_iter().map(|text| Requirement::parse(text, &workspace.root)).collect::<Result<_>>()
    };
    read().with_context(|| format!("cannot use `{key}` in {}", workspace.file.path.display()))
}
