//! setuptools' `setup.cfg`, for a project whose `pyproject.toml` does not describe it.

use anyhow::{Context, Result};
use configparser::ini::Ini;

use super::name::checked_name;
use super::pip_options::read_ini;
use super::project::Project;
use super::requirement::Requirement;
use super::version;

pub(super) fn read(project: &mut Project) -> Result<()> {
    let path = project.folder.join("setup.cfg");
    // Linters keep settings here too, in projects that never install it.
    let Ok(Some(file)) = read_ini(&path) else { return Ok(()) };
    describe(project, &file).with_context(|| format!("cannot use {}", path.display()))
}

fn describe(project: &mut Project, file: &Ini) -> Result<()> {
    let Some(name) = file.get("metadata", "name") else { return Ok(()) };
    checked_name(&name)?;
    project.name = Some(name);
    project.summary = file.get("metadata", "description");
    project.is_computed =
        file.get("options", "install_requires").is_none() && project.folder.join("setup.py").is_file();

    let folders = file.get("options", "package_dir").unwrap_or_default();
    let root = folders.lines().find_map(|line| line.trim().strip_prefix('=')).map(str::to_owned);
    let root = root.or(file.get("options.packages.find", "where"));
    project.import_roots.extend(root.and_then(|root| project.folder.join(root.trim()).canonicalize().ok()));

    project.version = file.get("metadata", "version").and_then(|version| match version.split_once(':') {
        Some(("attr", attribute)) => version::of_attribute(project, attribute.trim()),
        Some(("file", name)) => version::of_plain_file(&project.folder.join(name.trim())),
        _ => Some(version),
    });

    let section = |name| {
        let entries = file.get_map_ref().get(name).into_iter().flatten();
        let mut entries = Vec::from_iter(entries.filter_map(|(key, value)| Some((key.as_str(), value.clone()?))));
        entries.sort();
        entries
    };
    let extras = section("options.extras_require").into_iter().map(|(extra, list)| (Some(extra), list));
    for (extra, list) in file.get("options", "install_requires").map(|list| (None, list)).into_iter().chain(extras) {
        if let Some(files) = list.trim().strip_prefix("file:") {
            files.split(',').try_for_each(|name| project.require_from_file(name.trim(), extra))?;
            continue;
        }
        for line in list.lines().filter_map(|line| line.split(" #").next()).filter(|line| !line.trim().is_empty()) {
            project.require(Requirement::parse(line, &project.folder)?, extra)?;
        }
    }
    for (group, lines) in section("options.entry_points") {
        let points = lines.lines().filter_map(|line| line.split_once('='));
        let points = points.map(|(name, target)| (name.trim().into(), target.trim().into()));
        project.entry_points.insert(group.into(), points.collect());
    }
    Ok(())
}
