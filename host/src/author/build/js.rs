//! JavaScript and TypeScript, with esbuild and componentize-js, which `js/build.mjs` runs.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::job::Job;
use super::project::JS_ENTRIES;
use super::toolchain::Toolchain;
use crate::author::json_file::JsonFile;

const INSTALL_NODE: &str = if cfg!(windows) {
    "winget install OpenJS.NodeJS.LTS"
} else if cfg!(target_os = "macos") {
    "brew install node"
} else {
    "sudo snap install node --classic    # or download it from https://nodejs.org/"
};
const NODE: Toolchain = Toolchain { name: "Node.js 20 or later", programs: &["node"], install: INSTALL_NODE };
const NPM: Toolchain = Toolchain { name: "npm", programs: &["npm"], install: INSTALL_NODE };

const INSTALL_PACKAGES: &str =
    "npm install --global --ignore-scripts @bytecodealliance/componentize-js@0.23.0 esbuild@0.28.2";
const COMPONENTIZE_JS: Toolchain =
    Toolchain { name: "@bytecodealliance/componentize-js", programs: &["componentize-js"], install: INSTALL_PACKAGES };
const ESBUILD: Toolchain = Toolchain { name: "esbuild", programs: &["esbuild"], install: INSTALL_PACKAGES };

const SUPPORT: [(&str, &str); 4] = [
    ("build.mjs", include_str!("js/build.mjs")),
    ("launcher.js", include_str!("js/launcher.js")),
    ("unicode.js", include_str!("js/unicode.js")),
    ("world.wit", include_str!("js/world.wit")),
];

#[derive(Deserialize)]
struct Package {
    main: Option<PathBuf>,
    #[serde(default)]
    dependencies: BTreeMap<String, IgnoredAny>,
}

pub(super) fn compile(job: &Job, named: Option<&str>) -> Result<PathBuf> {
    let path = job.dir.join("package.json");
    let package = Package::deserialize(JsonFile::read(&path)?.value);
    let package = package.with_context(|| format!("cannot read {}", path.display()))?;
    let entry = entry(&job.dir, named, &package)?;
    let mut node = NODE.command(job)?;

    // Only then, so that a project installed by another package manager is left alone.
    if package.dependencies.keys().any(|name| installed_near(&job.dir, name).is_none()) {
        let mut npm = NPM.command(job)?;
        npm.args(["install", "--ignore-scripts", "--no-audit", "--no-fund", "--loglevel=error"]);
        job.run("Installing packages with npm", &mut npm)?;
    }
    let componentize = package_folder(&COMPONENTIZE_JS, job, &job.dir)?;
    let esbuild = package_folder(&ESBUILD, job, &componentize)?;

    for (name, text) in SUPPORT {
        fs::write(job.scratch.join(name), text)?;
    }
    let output = job.scratch.join("module.wasm");
    node.args([&job.scratch.join("build.mjs"), &entry, &output, &esbuild, &componentize]);
    job.run("Compiling with esbuild and componentize-js", &mut node)?;
    Ok(output)
}

fn entry(project: &Path, named: Option<&str>, package: &Package) -> Result<PathBuf> {
    if let Some(named) = named {
        ensure!(project.join(named).is_file(), "the entry is {named}, which does not exist");
        return Ok(project.join(named));
    }
    if let Some(main) = &package.main {
        ensure!(project.join(main).is_file(), "`main` in package.json is {}, which does not exist", main.display());
        return Ok(project.join(main));
    }
    let found = JS_ENTRIES.iter().map(|name| project.join(name)).find(|path| path.is_file());
    found.context("this project has no main.ts or main.js; name its first file as `main` in package.json")
}

/// The npm package that a toolchain is named after: the one that Node would find
/// from `near`, else the one that its program belongs to.
fn package_folder(toolchain: &Toolchain, job: &Job, near: &Path) -> Result<PathBuf> {
    if let Some(folder) = installed_near(near, toolchain.name) {
        return Ok(folder);
    }
    // npm links the program into its package, except on Windows, where it lies beside `node_modules`.
    let program = toolchain.find(job)?;
    let program = if cfg!(windows) { program } else { fs::canonicalize(program)? };
    installed_near(&program, toolchain.name).ok_or_else(|| toolchain.missing())
}

fn installed_near(path: &Path, package: &str) -> Option<PathBuf> {
    let mut candidates = path.ancestors().map(|folder| folder.join("node_modules").join(package));
    candidates.find(|folder| folder.join("package.json").is_file())
}
