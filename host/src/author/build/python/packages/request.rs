//! The question that uv is asked. Nothing else decides its answer, so it is also the cache's key.
//!
//! uv never sees a local project: an empty stand-in holds the name, which keeps it from every index.
//! A mapped name that nothing is known to need gets one too, and if uv uses that, the question is asked again.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use sha2::{Digest, Sha256};
use toml::{Table, Value, toml};

use super::dist_info::UNKNOWN_VERSION;
use super::graph::{Graph, Needs};
use super::lock::{Lock, Origin};
use super::name::normalize;
use super::project::Project;
use super::requirement::{Requirement, Source, applicable, file_url};
use super::settings::{Settings, extend};
use crate::author::build::python::pyproject::items;

#[derive(Clone, Debug)]
pub(super) struct Request<'a> {
    pub(super) dependencies: Vec<String>,
    /// URLs of packages whose names only uv can find.
    pub(super) unnamed: Vec<String>,
    /// `[tool.uv]`, with the indexes and sources.
    pub(super) options: Table,
    pub(super) constraints: Vec<String>,
    pub(super) overrides: Vec<String>,
    pub(super) stand_ins: BTreeMap<String, StandIn>,
    pub(super) lock: &'a Lock,
    pub(super) hashes: &'a BTreeMap<String, Vec<String>>,
    /// The digests of local archives.
    archives: BTreeSet<String>,
}

#[derive(Clone, Debug, Default)]
pub(super) struct StandIn {
    pub(super) is_needed: bool,
    /// With none, it fits any requirement.
    pub(super) version: Option<String>,
    extras: BTreeMap<String, Vec<String>>,
}

impl<'a> Request<'a> {
    pub(super) fn new(graph: &Graph<'a>, needs: &Needs, settings: &Settings) -> Result<Self> {
        let declared = graph.declared;
        let mut request = Self {
            dependencies: Vec::new(),
            unnamed: Vec::new(),
            options: settings.table.clone(),
            constraints: Vec::new(),
            overrides: Vec::new(),
            stand_ins: BTreeMap::new(),
            lock: &declared.lock,
            hashes: &declared.hashes,
            archives: BTreeSet::new(),
        };
        let locked_folders = declared.lock.pins.iter().filter(|pin| matches!(pin.origin, Origin::Folder(_)));
        for name in graph.mappings.keys().chain(locked_folders.map(|pin| &pin.name)) {
            if needs.fetched.iter().all(|requirement| requirement.name != *name) {
                request.stand_ins.insert(name.clone(), StandIn::default());
            }
        }
        for folder in needs.local.iter().chain([&declared.project.folder]) {
            let project = graph.project(folder);
            if let Some(stand_in) = request.stand_ins.get_mut(&project.key()) {
                *stand_in = StandIn::of(project, graph)?;
            }
        }

        // An override would take a mapped name away from its source, so it only sets that name's versions.
        let is_mapped = |name: &str| graph.mappings.contains_key(name) || request.stand_ins.contains_key(name);
        let (of_mapped, overrides): (Vec<_>, Vec<_>) =
            applicable(&declared.overrides, "")?.into_iter().partition(|requirement| is_mapped(&requirement.name));
        let dropped = declared.overrides.iter().filter(|requirement| {
            !is_mapped(&requirement.name) && overrides.iter().all(|kept| kept.name != requirement.name)
        });
        let dropped = Vec::from_iter(dropped.map(|requirement| requirement.name.clone()));
        extend(&mut request.options, "exclude-dependencies", dropped);
        request.overrides = overrides.iter().map(with_versions).collect();
        let constraints = declared.constraints.iter().filter(|constraint| !constraint.versions.is_empty());
        let constraints = constraints.filter(|constraint| !request.stand_ins.contains_key(&constraint.name));
        request.constraints =
            constraints.map(|constraint| format!("{}{}", constraint.name, constraint.versions)).collect();

        for requirement in &needs.fetched {
            let versions =
                &of_mapped.iter().find(|other| other.name == requirement.name).unwrap_or(requirement).versions;
            request.add(&Requirement { versions: versions.clone(), ..requirement.clone() })?;
        }
        request.hold_to_lock(settings);
        Ok(request)
    }

    pub(super) fn has_own_index(&self, name: &str) -> bool {
        self.options.get("sources").is_some_and(|sources| sources.get(name).is_some())
    }

    fn add(&mut self, requirement: &Requirement) -> Result<()> {
        let url = match &requirement.source {
            Some(Source::Url(url)) => url.clone(),
            Some(Source::Archive(path)) => {
                let content = fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
                self.archives.insert(format!("{:x}", Sha256::digest(content)));
                file_url(path)?
            }
            source => {
                if let Some(Source::Index { name, url, is_flat }) = source {
                    self.take_from_index(&requirement.name, name, url, *is_flat);
                }
                self.dependencies.push(with_versions(requirement));
                return Ok(());
            }
        };
        match requirement.name.as_str() {
            "" => self.unnamed.push(url + &requirement.name_and_extras()),
            _ => self.dependencies.push(format!("{} @ {url}", requirement.name_and_extras())),
        }
        Ok(())
    }

    fn take_from_index(&mut self, package: &str, name: &str, url: &str, is_flat: bool) {
        let url_of = |options: &Table, name: &str| {
            let index =
                items(options.get("index")).find(|index| index.get("name").and_then(Value::as_str) == Some(name));
            index.and_then(|index| index.get("url")?.as_str()).map(str::to_owned)
        };
        // The name is kept where it can be, since uv finds an index's password by it.
        let is_taken = url_of(&self.options, name).is_some_and(|known| known != url);
        let name = if is_taken { format!("{name}-{package}") } else { name.into() };
        if url_of(&self.options, &name).is_none() {
            let (name, format) = (name.clone(), if is_flat { "flat" } else { "simple" });
            extend(&mut self.options, "index", [toml! { name = name url = url format = format explicit = true }]);
        }
        if let Value::Table(sources) = self.options.entry("sources").or_insert(Table::new().into()) {
            sources.insert(package.into(), toml! { index = name }.into());
        }
    }

    /// A lock from an index that this machine does not know may be from a mirror, or from a private index.
    /// So another index may stand in, but only with the same files, and with no `setup.py` run before they are checked.
    fn hold_to_lock(&mut self, settings: &Settings) {
        for pin in self.lock.preferred().filter(|pin| !self.stand_ins.contains_key(&pin.name)) {
            if let (Origin::OtherIndex(index), Some(version)) = (&pin.origin, &pin.version)
                && !settings.mentions(index)
                && !self.has_own_index(&pin.name)
            {
                self.constraints.push(format!("{}=={version}", pin.name));
                extend(&mut self.options, "no-build-package", pin.has_wheel.then(|| pin.name.clone()));
            }
        }
    }
}

impl StandIn {
    fn of(project: &Project, graph: &Graph) -> Result<Self> {
        let mut extras = BTreeMap::new();
        let names = project.requirements.iter().flat_map(|requirement| requirement.marker.split("extra ==").skip(1));
        for extra in names.filter_map(|rest| rest.split(['\'', '"']).nth(1)).map(normalize) {
            let requirements = applicable(&project.requirements, &extra)?.into_iter().map(|requirement| {
                let is_mapped = graph.mappings.contains_key(&requirement.name);
                if is_mapped { requirement.name_and_extras() } else { with_versions(&requirement) }
            });
            extras.insert(extra, requirements.collect());
        }
        Ok(Self { is_needed: true, version: project.version.clone(), extras })
    }

    /// Makes it a project in `folder`, and gives the requirement for that.
    pub(super) fn write(&self, name: &str, folder: &Path) -> Result<String> {
        let (version, extras) = (self.version.as_deref().unwrap_or(UNKNOWN_VERSION), self.extras.clone());
        let project = toml! {
            [project]
            name = name
            version = version
            optional-dependencies = extras
        };
        fs::create_dir_all(folder)?;
        fs::write(folder.join("pyproject.toml"), project.to_string())?;
        Ok(format!("{name} @ {}", file_url(folder)?))
    }
}

fn with_versions(requirement: &Requirement) -> String {
    requirement.name_and_extras() + &requirement.versions
}
