//! Follows a project's requirements through its local dependencies, to those that must be fetched.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};

use super::backend;
use super::declared::Declared;
use super::description::{self, DESCRIPTIONS};
use super::project::Project;
use super::requirement::{Requirement, Source, applicable};
use super::workspace::{Mapping, Workspace};
use crate::author::build::job::Job;

pub(super) struct Graph<'a> {
    job: &'a Job,
    pub(super) declared: &'a Declared,
    /// Every name that must not come from the default index, needed or not.
    pub(super) mappings: BTreeMap<String, Mapping>,
    /// The local dependencies that have been read.
    projects: BTreeMap<PathBuf, Project>,
    /// What `requirements.txt` and `pyproject.toml` ask for, and the mapped names that fetched packages need.
    roots: Vec<Requirement>,
}

/// What the guest needs.
#[derive(Default)]
pub(super) struct Needs {
    /// The folders of the local dependencies, nearest first.
    pub(super) local: Vec<PathBuf>,
    /// Each with the source that it is mapped to.
    pub(super) fetched: Vec<Requirement>,
}

impl<'a> Graph<'a> {
    pub(super) fn new(job: &'a Job, declared: &'a Declared) -> Result<Self> {
        let mut graph = Self { job, declared, mappings: BTreeMap::new(), projects: BTreeMap::new(), roots: Vec::new() };
        let project = &declared.project;
        graph.learn(declared.mappings());
        // A script's project may have the name of the package that it wraps.
        let wraps_namesake = declared.requirements.iter().any(|requirement| {
            requirement.name == project.key() && requirement.extras.is_empty() && requirement.source.is_none()
        });
        if project.name.is_some() && !wraps_namesake {
            let mapping =
                Mapping { source: Ok(Source::Folder(project.folder.clone())), file: project.pyproject.path.clone() };
            graph.learn([(project.key(), mapping)]);
        }
        for mut requirement in declared.requirements.iter().cloned() {
            if let Some(Source::Folder(folder)) = requirement.source.as_ref().filter(|_| requirement.name.is_empty()) {
                let folder =
                    graph.load(folder).with_context(|| format!("{} names a folder", declared.file.display()))?;
                requirement.name = graph.project(&folder).key();
            }
            graph.learn_from(&requirement);
            graph.roots.push(requirement);
        }
        declared.constraints.iter().chain(&declared.overrides).for_each(|requirement| graph.learn_from(requirement));
        Ok(graph)
    }

    pub(super) fn project(&self, folder: &Path) -> &Project {
        self.projects.get(folder).unwrap_or(&self.declared.project)
    }

    /// Adds a mapped name that a fetched package needs.
    pub(super) fn require(&mut self, name: &str) -> Result<()> {
        let requirement = Requirement::named(name);
        ensure!(
            !self.roots.contains(&requirement),
            "a package needs `{name}`, which the project both maps and excludes"
        );
        self.roots.push(requirement);
        Ok(())
    }

    pub(super) fn needs(&mut self) -> Result<Needs> {
        // A local dependency may map a name that the walk has already passed.
        loop {
            let known = self.mappings.len();
            let (needs, fault) = self.walk()?;
            if self.mappings.len() == known {
                return fault.map_or(Ok(needs), Err);
            }
        }
    }

    /// Goes on past a source that cannot be used, and gives the first such fault.
    fn walk(&mut self) -> Result<(Needs, Option<anyhow::Error>)> {
        let (mut needs, mut fault) = (Needs::default(), None);
        let mut opened = BTreeSet::new();
        let mut queue = VecDeque::from(applicable(&self.roots, "")?);
        while let Some(requirement) = queue.pop_front() {
            if self.declared.excluded.contains(&requirement.name) {
                continue;
            }
            match self.locate(&requirement) {
                Ok(Some(Source::Folder(folder))) => {
                    let is_own = folder == self.declared.project.folder;
                    if !is_own && !needs.local.contains(&folder) {
                        needs.local.push(folder.clone());
                    }
                    for extra in requirement.extras.iter().cloned().chain([String::new()]) {
                        if opened.insert((folder.clone(), extra.clone())) {
                            queue.extend(applicable(&self.project(&folder).requirements, &extra)?);
                        }
                    }
                }
                Ok(source) => needs.fetched.push(Requirement { source, ..requirement }),
                Err(error) => fault = fault.or(Some(error)),
            }
        }
        Ok((needs, fault))
    }

    /// A folder that it gives is canonical, and has been read.
    fn locate(&mut self, requirement: &Requirement) -> Result<Option<Source>> {
        let name = &requirement.name;
        let (source, file) = match (self.mappings.get(name), self.declared.lock.folder_of(name)) {
            (Some(mapping), _) => (mapping.source.clone(), mapping.file.clone()),
            (None, Some(source)) if *name != self.declared.project.key() => {
                (Ok(source), self.declared.workspace.root.join(self.declared.lock.file_name))
            }
            _ => match &requirement.source {
                Some(source) => (Ok(source.clone()), self.declared.file.clone()),
                None => return Ok(None),
            },
        };
        let checked = source.map_err(|fault| anyhow!(fault)).and_then(|source| match source {
            Source::Folder(folder) => {
                let folder = self.load(&folder)?;
                let found = self.project(&folder).key();
                ensure!(found == *name, "{} holds `{found}` instead; correct the name or the path", folder.display());
                Ok(Source::Folder(folder))
            }
            Source::Archive(path) if !path.is_file() => Err(missing(&path)),
            source => Ok(source),
        });
        let what = if name.is_empty() { "a package".into() } else { format!("`{name}`") };
        checked.map(Some).with_context(|| format!("cannot take {what} from where {} says", file.display()))
    }

    fn load(&mut self, folder: &Path) -> Result<PathBuf> {
        let folder = folder.canonicalize().map_err(|_| missing(folder))?;
        if folder == self.declared.project.folder || self.projects.contains_key(&folder) {
            return Ok(folder);
        }
        if !DESCRIPTIONS.iter().any(|file| folder.join(file).is_file()) {
            bail!(
                "{} has no pyproject.toml or setup.py; correct the path, or fetch a submodule with \
                 `git submodule update --init`",
                folder.display()
            );
        }
        let mut project = description::read(&folder)?;
        if project.is_computed {
            backend::complete(self.job, &mut project, &self.declared.settings(self.job)?)?;
        }
        ensure!(
            project.name.is_some(),
            "{} names no package; give it a [project] table with a `name` such as \"my-lib\"",
            project.pyproject.path.display()
        );
        self.learn(Workspace::of(&project).mappings(&project));
        self.projects.insert(folder.clone(), project);
        Ok(folder)
    }

    fn learn_from(&mut self, requirement: &Requirement) {
        if let Some(source) = requirement.source.clone().filter(|_| !requirement.name.is_empty()) {
            self.learn([(requirement.name.clone(), Mapping { source: Ok(source), file: self.declared.file.clone() })]);
        }
    }

    fn learn(&mut self, mappings: impl IntoIterator<Item = (String, Mapping)>) {
        for (name, mapping) in mappings {
            self.mappings.entry(name).or_insert(mapping);
        }
    }
}

fn missing(path: &Path) -> anyhow::Error {
    anyhow!(
        "{} does not exist; put the package there, by checking out the whole repository, or correct the path. \
         It is never fetched from an index instead",
        path.display()
    )
}
