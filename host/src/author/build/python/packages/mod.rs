//! The packages that a Python project needs: its local dependencies, and those that uv installs.
//!
//! Local projects are read here, with no process. uv is asked only about the rest, and its answer is cached.

mod backend;
mod cache;
mod declared;
mod description;
mod dist_info;
mod graph;
mod index;
mod install;
mod layout;
mod lock;
mod marker;
mod name;
mod native;
mod pip_options;
mod poetry;
mod project;
mod prune;
mod request;
mod requirement;
mod requirements_file;
mod resolution;
mod settings;
mod setup_cfg;
mod uv;
mod version;
mod workspace;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::author::build::job::Job;
use crate::author::build::launch::Additions;
use crate::author::build::step::Step;
use crate::protocol::RelativePath;
use declared::Declared;
use graph::Graph;
use index::Index;
use marker::GUEST_PYTHON;
pub(super) use name::normalize;
pub(super) use native::Native;
use project::Project;
use request::Request;
pub(super) use resolution::Fitting;
use resolution::Resolution;
use settings::Settings;
use uv::Uv;
pub use workspace::launched_member;

pub(super) struct Packages {
    pub(super) installed: Option<Installed>,
    /// The project itself, and then its path dependencies and theirs.
    pub(super) local: Vec<Local>,
}

pub(super) struct Local {
    /// Canonical.
    pub(super) folder: PathBuf,
    /// What an editable install would put on `sys.path`, also canonical.
    pub(super) import_roots: Vec<PathBuf>,
    /// Each package that is installed from a folder of another name, with that folder.
    pub(super) renamed: Vec<(String, PathBuf)>,
    /// Its `.dist-info` folder, if it has a name.
    pub(super) metadata: BTreeMap<RelativePath, Vec<u8>>,
}

pub(super) struct Installed {
    /// A `site-packages` in the cache, not to be written to.
    pub(super) folder: PathBuf,
    /// The hex digest of the folder's content.
    pub(super) key: String,
    /// Those whose compiled code was left out.
    pub(super) native: Vec<Native>,
    /// The top-level modules that they may import.
    pub(super) imports: BTreeSet<String>,
    pub(super) index: Index,
}

#[derive(Serialize, Deserialize)]
enum Outcome {
    Installed {
        key: String,
        native: Vec<Native>,
        imports: BTreeSet<String>,
        warnings: Vec<String>,
    },
    /// Fetched packages need these mapped names, so nothing was installed yet.
    AlsoNeeds(Vec<String>),
}

/// `entry` is the file that the program starts in, if that is among the project's.
pub(super) fn resolve(job: &Job, entry: Option<&Path>, additions: &Additions, fitting: &Fitting) -> Result<Packages> {
    let declared = Declared::read(job, entry, additions)?;
    let mut graph = Graph::new(job, &declared)?;
    let (needs, installed) = loop {
        let needs = graph.needs()?;
        if needs.fetched.is_empty() {
            break (needs, None);
        }
        let settings = declared.settings(job)?;
        let request = Request::new(&graph, &needs, &settings)?;
        let inputs = format!("{request:?} {fitting:?} {}", settings.surroundings);
        match cache::entry(job, &inputs, |site| fetch(job, &request, &settings, fitting, site))? {
            (_, Outcome::AlsoNeeds(names)) => names.iter().try_for_each(|name| graph.require(name))?,
            (folder, Outcome::Installed { key, native, imports, warnings }) => {
                warnings.iter().for_each(|warning| job.warn(warning));
                let index = Index { settings, options: request.options };
                break (needs, Some(Installed { folder, key, native, imports, index }));
            }
        }
    };
    let projects = [&declared.project].into_iter().chain(needs.local.iter().map(|folder| graph.project(folder)));
    Ok(Packages { installed, local: projects.map(local).collect::<Result<_>>()? })
}

fn local(project: &Project) -> Result<Local> {
    let renamed = layout::renamed_packages(&project.pyproject);
    let renamed = renamed.map(|(package, folder)| (package.to_owned(), project.folder.join(folder))).collect();
    let metadata = dist_info::files(project)?;
    Ok(Local { folder: project.folder.clone(), import_roots: project.import_roots.clone(), renamed, metadata })
}

fn fetch(job: &Job, request: &Request, settings: &Settings, fitting: &Fitting, site: &Path) -> Result<Outcome> {
    let uv = Uv::new(job, settings)?;
    let _step = Step::begin("Installing packages with uv");
    let mut resolution = resolution::resolve(&uv, request, fitting)?;
    let stand_ins = resolution.packages.extract_if(.., |package| request.stand_ins.contains_key(&package.name));
    let newly_needed =
        Vec::from_iter(stand_ins.map(|package| package.name).filter(|name| !request.stand_ins[name].is_needed));
    if !newly_needed.is_empty() {
        return Ok(Outcome::AlsoNeeds(newly_needed));
    }
    install::install(&uv, request, &resolution.packages, site)?;
    let native = native::describe(site, &prune::prune(site)?, &resolution.packages, &request.dependencies)?;
    let imports = prune::imports(site)?;
    Ok(Outcome::Installed { key: prune::digest(site)?, native, imports, warnings: warnings(request, &resolution) })
}

fn warnings(request: &Request, resolution: &Resolution) -> Vec<String> {
    let mut warnings = Vec::new();
    let unlocked =
        resolution.packages.iter().filter(|package| request.lock.find(&package.name, &package.version).is_none());
    let unlocked = Vec::from_iter(unlocked.map(|package| format!("{} {}", package.name, package.version))).join(", ");
    if let Some(tool) = request.lock.file_name.strip_suffix(".lock").filter(|_| !unlocked.is_empty()) {
        warnings
            .push(format!("{tool}.lock is out of date, so the build chose {unlocked}; run `{tool} lock` to pin that"));
    }
    if resolution.python != GUEST_PYTHON {
        warnings.push(format!(
            "a package has only wheels for older Pythons, so all were chosen as for Python {}; \
             allow newer versions if one fails on {GUEST_PYTHON}",
            resolution.python
        ));
    }
    warnings
}
