//! Installs the packages that a project lacks, with its own package manager. One that lacks none is left alone.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use globset::GlobBuilder;

use super::interpreter::NPM;
use super::package::{self, Package};
use crate::author::build::job::Job;
use crate::author::build::paths;
use crate::author::build::project::Project;
use crate::author::build::toolchain::Toolchain;
use crate::log::clean;

const PNPM: Toolchain = Toolchain { name: "pnpm", programs: &["pnpm"], install: "npm install --global pnpm" };
const YARN: Toolchain = Toolchain { name: "Yarn", programs: &["yarn"], install: "corepack enable yarn" };
const BUN: Toolchain = Toolchain { name: "Bun", programs: &["bun"], install: "npm install --global bun" };
const PNPM_WORKSPACE: &str = "pnpm-workspace.yaml";
const PATH_PROTOCOLS: [&str; 3] = ["file:", "link:", "portal:"];

#[derive(Clone, Copy, PartialEq)]
enum Manager {
    Npm,
    Pnpm,
    YarnClassic,
    YarnModern,
    Bun,
}

/// Sees to the dependencies of the package in `folder`, and to those of the local packages that it links to.
/// Gives whether any was missing.
pub(super) fn complete(job: &Job, project: &Project, folder: &Path) -> Result<bool> {
    let (mut folders, mut seen, mut has_installed) = (vec![folder.to_owned()], BTreeSet::new(), false);
    while let Some(folder) = folders.pop() {
        if package::is_in_node_modules(&folder) || !seen.insert(folder.clone()) {
            continue;
        }
        let package = Package::read(&folder)?;
        let is_optional = |name: &str| package.fields["optionalDependencies"][name].is_string();
        let names = || package.dependencies().map(|(name, _)| name).filter(|name| !is_optional(name));
        let missing = Vec::from_iter(names().filter(|name| package::installed(&folder, name).is_none()));
        if !missing.is_empty() {
            install(job, project, &package, &missing)?;
            has_installed = true;
        }
        folders.extend(names().filter_map(|name| package::installed(&folder, name)));
    }
    Ok(has_installed)
}

pub(super) fn install(job: &Job, project: &Project, package: &Package, missing: &[&str]) -> Result<()> {
    let file = project.show(&package.folder.join(package::FILE_NAME));
    for (name, source) in package.dependencies() {
        if let Some(path) = local_path(source).filter(|_| missing.contains(&name)) {
            let (name, shown) = (clean(name), clean(path));
            let exists = path.starts_with('~') || paths::follow(&package.folder, path).exists();
            ensure!(exists, "{file} takes `{name}` from {shown}, which does not exist; correct that path");
        }
    }
    let root = workspace_root(&package.folder).unwrap_or(&package.folder);
    let lacking = || format!("{file} needs `{}`, which is not in node_modules", clean(&missing.join("`, `")));
    if root.join(".pnp.cjs").exists() {
        bail!(
            "{}, since Yarn keeps this project's packages in archives. \
             Put `nodeLinker: node-modules` in .yarnrc.yml, and run `yarn install`",
            lacking()
        );
    }
    let mut manager = Manager::of(root)?;
    // npm reads Yarn's first format, and version 0.1.0 used npm whatever the project's own tool was.
    let may_use_npm = manager == Manager::YarnClassic || project.has_early_config;
    if may_use_npm && manager.toolchain().find(job).is_err() {
        manager = Manager::Npm;
    }
    let toolchain = manager.toolchain();
    let mut command = toolchain.command(job).with_context(lacking)?;
    command.current_dir(root).args(manager.arguments(root, missing)).env("YARN_NODE_LINKER", "node-modules");
    let by_hand = || format!("{}. Run `{} install` in {}", lacking(), toolchain.programs[0], root.display());
    job.run(&format!("Installing packages with {}", toolchain.name), &mut command).with_context(by_hand)?;
    ensure!(missing.iter().all(|name| package::installed(&package.folder, name).is_some()), by_hand());
    Ok(())
}

impl Manager {
    fn of(root: &Path) -> Result<Self> {
        let has = |file: &str| root.join(file).exists();
        let package = Package::read(root)?;
        let declared = package.fields["packageManager"].as_str().unwrap_or_default();
        let yarn_lock = fs::read_to_string(root.join("yarn.lock")).ok();
        Ok(match declared.split_once('@') {
            Some(("npm", _)) => Self::Npm,
            Some(("pnpm", _)) => Self::Pnpm,
            Some(("bun", _)) => Self::Bun,
            Some(("yarn", version)) if version.starts_with("1.") => Self::YarnClassic,
            Some(("yarn", _)) => Self::YarnModern,
            _ if has("package-lock.json") || has("npm-shrinkwrap.json") => Self::Npm,
            _ if has("pnpm-lock.yaml") || has(PNPM_WORKSPACE) => Self::Pnpm,
            _ if has("bun.lock") || has("bun.lockb") => Self::Bun,
            _ if yarn_lock.as_ref().is_some_and(|lock| lock.contains("__metadata:")) => Self::YarnModern,
            _ if yarn_lock.is_some() => Self::YarnClassic,
            _ => Self::Npm,
        })
    }

    fn toolchain(self) -> &'static Toolchain {
        match self {
            Self::Npm => &NPM,
            Self::Pnpm => &PNPM,
            Self::YarnClassic | Self::YarnModern => &YARN,
            Self::Bun => &BUN,
        }
    }

    /// Each follows the lock file, and none runs a package's scripts.
    fn arguments(self, root: &Path, missing: &[&str]) -> Vec<&'static str> {
        let mut arguments = vec!["install"];
        arguments.extend(match self {
            Self::Npm => &["--ignore-scripts", "--no-audit", "--no-fund", "--loglevel=error"][..],
            Self::Pnpm => &["--ignore-scripts", "--ignore-pnpmfile", "--loglevel=error"],
            Self::YarnClassic => &["--ignore-scripts", "--non-interactive", "--silent"],
            Self::YarnModern => &["--mode=skip-build"],
            Self::Bun => &["--ignore-scripts"],
        });
        // npm would otherwise respell a lock file that is complete, or add its own beside Yarn's.
        let read = |file| fs::read_to_string(root.join(file)).unwrap_or_default();
        let lock = read("package-lock.json") + &read("npm-shrinkwrap.json");
        let is_locked = missing.iter().all(|name| lock.contains(&format!("{name}\": {{")));
        arguments.extend((self == Self::Npm && (is_locked || root.join("yarn.lock").exists())).then_some("--no-save"));
        arguments
    }
}

fn local_path(source: &str) -> Option<&str> {
    let by_protocol = PATH_PROTOCOLS.iter().find_map(|protocol| source.strip_prefix(protocol));
    by_protocol.or((source.starts_with("./") || source.starts_with("../")).then_some(source))
}

/// Only an install from there links the other members, and fetches none of their names from a registry.
fn workspace_root(member: &Path) -> Option<&Path> {
    member.ancestors().skip(1).find(|root| {
        let fields = Package::read(root).map(|package| package.fields).unwrap_or_default();
        let listed = fields["workspaces"].as_array().or(fields["workspaces"]["packages"].as_array());
        let for_pnpm = fs::read_to_string(root.join(PNPM_WORKSPACE)).unwrap_or_default();
        // A word of that file that is no pattern matches no folder either.
        let words = for_pnpm.split([' ', '\r', '\n', '\'', '"', '[', ']', ',']);
        let mut patterns = listed.into_iter().flatten().filter_map(|pattern| pattern.as_str()).chain(words);
        let takes_member = |pattern: &str| {
            let pattern = pattern.trim_start_matches("./").trim_end_matches('/');
            let glob = GlobBuilder::new(pattern).literal_separator(true).build();
            glob.is_ok_and(|glob| glob.compile_matcher().is_match(paths::way(root, member)))
        };
        patterns.any(takes_member)
    })
}
