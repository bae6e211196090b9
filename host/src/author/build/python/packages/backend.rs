//! Asks the build backend about a project that computes its name or requirements, as a `setup.py` does.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use serde::{Deserialize, Serialize};
use walkdir::WalkDir;

use super::cache;
use super::description::DESCRIPTIONS;
use super::name::checked_name;
use super::project::Project;
use super::requirement::Requirement;
use super::settings::Settings;
use super::uv::{Uv, attempt};
use crate::author::build::job::Job;
use crate::author::build::python::pyproject::read_text;
use crate::author::build::step::Step;

/// Beside the descriptions, an edit of a file with one of these in its name asks again.
const READ_BY_BACKENDS: [&str; 4] = ["requirements", "version", "__about__", "hatch_build"];
const NOT_SOURCE: [&str; 4] = ["build", "dist", "node_modules", "target"];

#[derive(Serialize, Deserialize)]
struct Answer {
    /// The head of `METADATA`.
    metadata: String,
    entry_points: String,
    /// From the project's folder.
    import_roots: Vec<PathBuf>,
}

pub(super) fn complete(job: &Job, project: &mut Project, settings: &Settings) -> Result<()> {
    let folder = project.folder.clone();
    let files = source_files(&folder);
    let mut inputs = format!("backend {}", folder.display());
    for file in &files {
        let name = file.to_string_lossy().to_lowercase();
        if DESCRIPTIONS.contains(&name.as_str()) || READ_BY_BACKENDS.iter().any(|word| name.contains(word)) {
            inputs += &format!("{name:?} {:?}", String::from_utf8_lossy(&fs::read(folder.join(file))?));
        }
    }
    let asked = cache::entry(job, &inputs, |_| ask(job, &folder, &files, settings));
    let (_, answer) = asked.with_context(|| format!("cannot learn what {} needs", folder.display()))?;

    let field = |name| answer.metadata.lines().filter_map(move |line| line.strip_prefix(name)?.strip_prefix(": "));
    [project.name, project.version, project.summary] =
        ["Name", "Version", "Summary"].map(|name| field(name).next().map(Into::into));
    project.name.as_deref().map(checked_name).transpose()?;
    project.requirements =
        field("Requires-Dist").map(|text| Requirement::parse(text, &folder)).collect::<Result<_>>()?;
    let mut group = "";
    for line in answer.entry_points.lines() {
        match line.split_once('=') {
            Some((name, target)) => {
                _ = project
                    .entry_points
                    .entry(group.into())
                    .or_default()
                    .insert(name.trim().into(), target.trim().into())
            }
            None => group = line.trim().trim_matches(['[', ']']),
        }
    }
    if !answer.import_roots.is_empty() {
        project.import_roots =
            answer.import_roots.iter().filter_map(|root| folder.join(root).canonicalize().ok()).collect();
    }
    Ok(())
}

/// Builds a copy, since a backend writes into the folder that it builds.
fn ask(job: &Job, folder: &Path, files: &[PathBuf], settings: &Settings) -> Result<Answer> {
    let uv = Uv::new(job, settings)?;
    let _step = Step::begin(&format!("Running the build backend of {}", folder.display()));
    let (copy, site) = (uv.folder().join("source"), uv.folder().join("site"));
    for file in files {
        let target = copy.join(file);
        fs::create_dir_all(target.parent().unwrap_or(&copy))?;
        fs::copy(folder.join(file), target)?;
    }
    uv.write_project(&[], settings.table.clone())?;
    let built = attempt(uv.pip("install").args(["--no-deps", "./source", "--target"]).arg(&site))?;
    built.map_err(|complaint| anyhow!("{complaint}\n\nA [project] table in pyproject.toml would need no such run"))?;

    let installed = source_files(&site);
    let read = |name: &str| {
        let file = installed
            .iter()
            .find(|file| file.to_string_lossy().replace('\\', "/").ends_with(&format!(".dist-info/{name}")));
        anyhow::Ok(file.map(|file| read_text(&site.join(file))).transpose()?.flatten().unwrap_or_default())
    };
    // An installed module has the path that its source has from an import root.
    let modules = installed.iter().filter(|file| file.extension().is_some_and(|extension| extension == "py"));
    let mut import_roots = Vec::from_iter(modules.filter_map(|module| {
        let source = files.iter().filter(|file| file.ends_with(module)).min_by_key(|file| file.iter().count())?;
        source.ancestors().nth(module.iter().count()).map(Path::to_owned)
    }));
    import_roots.sort();
    import_roots.dedup();
    let metadata = read("METADATA")?.split("\n\n").next().unwrap_or_default().to_owned();
    Ok(Answer { metadata, entry_points: read("entry_points.txt")?, import_roots })
}

fn source_files(folder: &Path) -> Vec<PathBuf> {
    let entries =
        WalkDir::new(folder).min_depth(1).follow_links(true).sort_by_file_name().into_iter().filter_entry(|entry| {
            let name = entry.file_name().to_string_lossy();
            let is_output = name.ends_with(".egg-info") || (entry.depth() == 1 && NOT_SOURCE.contains(&&*name));
            !(name.starts_with('.') || name == "__pycache__" || is_output || entry.path().join("pyvenv.cfg").exists())
        });
    let files = entries.flatten().filter(|entry| entry.file_type().is_file());
    files.filter_map(|file| Some(file.path().strip_prefix(folder).ok()?.to_owned())).collect()
}
