//! uv's workspaces, and `[tool.uv.sources]`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use glob::Pattern;
use toml::Value;

use super::marker::GUEST;
use super::name::normalize;
use super::pip_options::absolute;
use super::project::Project;
use super::requirement::Source;
use crate::author::build::launch::{Launch, Program};
use crate::author::build::python::pyproject::{PyProject, items, strings};

/// Where a name comes from, and the file that says so.
pub(super) struct Mapping {
    /// A fault counts only if the name is needed: a dev group's source may be broken.
    pub(super) source: Result<Source, String>,
    pub(super) file: PathBuf,
}

/// A project that is in no workspace is the root of its own.
pub(super) struct Workspace {
    pub(super) root: PathBuf,
    pub(super) file: PyProject,
    members: Vec<(String, PathBuf)>,
}

impl Workspace {
    pub(super) fn of(project: &Project) -> Self {
        for root in project.folder.ancestors() {
            let Ok(Some(file)) = PyProject::read(root) else { continue };
            let folders = member_folders(root, &file);
            if file.get("tool.uv.workspace").is_some() && folders.contains(&project.folder) {
                let name = |folder: &Path| Some(normalize(PyProject::read(folder).ok()??.text("project.name")?));
                let members = folders.into_iter().filter_map(|folder| Some((name(&folder)?, folder))).collect();
                return Self { root: root.into(), file, members };
            }
        }
        Self::of_only(project)
    }

    pub(super) fn of_only(project: &Project) -> Self {
        Self { root: project.folder.clone(), file: project.pyproject.clone(), members: Vec::new() }
    }

    /// Every name that `project` takes from somewhere other than the default index. Of two, the first counts.
    pub(super) fn mappings(&self, project: &Project) -> Vec<(String, Mapping)> {
        let mut mappings = Vec::new();
        let mut add =
            |name: &str, source, file: &Path| mappings.push((normalize(name), Mapping { source, file: file.into() }));
        for (file, base) in [(&project.pyproject, &project.folder), (&self.file, &self.root)] {
            for (name, choices) in file.entries("tool.uv.sources") {
                add(name, self.source(name, choices, file, base).map_err(|error| format!("{error:#}")), &file.path);
            }
        }
        let mut direct = Vec::from_iter(project.requirements.iter().filter(|requirement| requirement.source.is_some()));
        direct.sort_by_key(|requirement| !GUEST.satisfies(&requirement.marker).unwrap_or_default());
        let described_in = if project.pyproject.path.is_file() { &project.pyproject.path } else { &project.folder };
        for (name, source) in
            direct.iter().filter_map(|requirement| Some((&requirement.name, requirement.source.clone()?)))
        {
            add(name, Ok(source), described_in);
        }
        for (name, folder) in &self.members {
            add(name, Ok(Source::Folder(folder.clone())), &self.file.path);
        }
        mappings
    }

    fn source(&self, name: &str, choices: &Value, file: &PyProject, base: &Path) -> Result<Source> {
        // A source for other platforms only is still better than a stranger's package of that name.
        let rank = |choice: &&Value| {
            let marker = choice.get("marker").and_then(Value::as_str).unwrap_or_default();
            (!GUEST.satisfies(marker).unwrap_or_default(), choice.get("group").is_some(), choice.get("extra").is_some())
        };
        let choice = items(Some(choices)).min_by_key(rank).context("the list of its sources is empty")?;
        let text = |key| choice.get(key).and_then(Value::as_str);
        if let Some(repository) = text("git") {
            Ok(Source::git(repository, text("rev").or(text("tag")).or(text("branch")), text("subdirectory")))
        } else if let Some(path) = text("path") {
            Ok(Source::at(path, base))
        } else if let Some(url) = text("url") {
            Ok(Source::url(url, text("subdirectory")))
        } else if let Some(index) = text("index") {
            let found = named_index(index, file, base).or_else(|| named_index(index, &self.file, &self.root));
            found.with_context(|| format!("no [[tool.uv.index]] is named `{index}`; add one with its `url`"))
        } else if choice.get("workspace").is_some() {
            let own = file.text("project.name").map(|own| (normalize(own), base.to_owned()));
            let member = self.members.iter().chain(&own).find(|(member, _)| *member == normalize(name));
            let (_, folder) = member.context(
                "no member of the workspace has that name; build inside the whole workspace, \
                 or add its folder to `members` in [tool.uv.workspace]",
            )?;
            Ok(Source::Folder(folder.clone()))
        } else {
            bail!("its source needs one of `path`, `workspace`, `git`, `url` and `index`")
        }
    }
}

/// The member of the workspace at `root` that a command names, or else the first that has the command's script.
pub fn launched_member(root: &Path, launch: &Launch) -> Option<PathBuf> {
    let is_it = |file: PyProject| match (&launch.additions.member, &launch.program) {
        (Some(member), _) => file.text("project.name").is_some_and(|name| normalize(name) == normalize(member)),
        (None, Some(Program::Named(script))) => file.scripts().iter().any(|(name, _)| name == script),
        (None, _) => false,
    };
    let members = member_folders(root, &PyProject::read(root).ok()??);
    members.into_iter().find(|folder| PyProject::read(folder).ok().flatten().is_some_and(is_it))
}

fn named_index(name: &str, file: &PyProject, base: &Path) -> Option<Source> {
    let index =
        items(file.get("tool.uv.index")).find(|index| index.get("name").and_then(Value::as_str) == Some(name))?;
    let is_flat = index.get("format").and_then(Value::as_str) == Some("flat");
    Some(Source::Index { name: name.into(), url: absolute(index.get("url")?.as_str()?, base), is_flat })
}

fn member_folders(root: &Path, file: &PyProject) -> Vec<PathBuf> {
    let matching = |key| {
        // On Windows a canonical path starts with `\\?\`, which is no pattern.
        let prefix = Pattern::escape(root.to_string_lossy().trim_start_matches(r"\\?\"));
        let paths = strings(file.get(key)).filter_map(|pattern| glob::glob(&format!("{prefix}/{pattern}")).ok());
        Vec::from_iter(paths.flatten().filter_map(|path| path.ok()?.canonicalize().ok()))
    };
    let excluded = matching("tool.uv.workspace.exclude");
    let members = matching("tool.uv.workspace.members").into_iter().filter(|folder| !excluded.contains(folder));
    [root.to_owned()].into_iter().chain(members).collect()
}
