//! Finds the Executa among a project's programs, where nothing names it.

use std::path::Path;

use anyhow::{Result, bail};

use super::packages::{self, Package};
use super::program::Program;
use super::tool::Go;
use crate::author::build::project::Project;
use crate::author::build::{entries, launch, paths};

const READING_WORDS: [&str; 5] = ["os.Stdin", "syscall.Stdin", "/dev/stdin", "fmt.Scan", "NewFile(0"];
const PROTOCOL_WORDS: [&str; 2] = ["jsonrpc", "\"describe\""];

pub(super) fn search(go: &Go<'_>, project: &Project) -> Result<Program> {
    let mut found = programs(go, &project.dir, "./...")?;
    narrow(&mut found, |program| program.path() == project.dir && serves(go, program));
    if found.is_empty() {
        bail!("this Go module has no program; an Executa needs a `package main`");
    }
    pick(go, project, found)
}

/// The root package, or else the only other one or the module's namesake, if that is a single program.
pub(super) fn customary(go: &Go<'_>, project: &Project) -> Option<Program> {
    let mut found = programs(go, &project.dir, ".").ok()?;
    if found.is_empty() {
        found = programs(go, &project.dir, "./...").ok()?;
        narrow(&mut found, |program| paths::name(&program.folder) == go.module_name());
    }
    <[_; 1]>::try_from(found).ok().map(|[program]| program)
}

pub(super) fn pick(go: &Go<'_>, project: &Project, mut found: Vec<Program>) -> Result<Program> {
    let is_called = |program: &Program, name: &str| program.path().file_stem().is_some_and(|stem| stem == name);
    narrow(&mut found, |program| mentions(go, program, &READING_WORDS));
    narrow(&mut found, |program| mentions(go, program, &PROTOCOL_WORDS));
    let serving = found.clone();
    narrow(&mut found, |program| program.path() == project.dir);
    narrow(&mut found, |program| is_called(program, go.module_name()));
    if let Some(launch::Program::Named(binary)) = &project.launch.program {
        narrow(&mut found, |program| is_called(program, binary));
    }
    narrow(&mut found, |program| project.launch.default_names.iter().any(|name| is_called(program, name)));
    narrow(&mut found, |program| program.path() == project.dir.join("main.go"));
    narrow(&mut found, |program| program.folder.parent() == Some(&project.dir.join("cmd")));
    if found.iter().all(|program| program.folder == found[0].folder) {
        narrow(&mut found, |program| program.path().ends_with("main.go"));
    }
    let shown = || serving.iter().map(|program| project.show(&program.path()));
    let Ok([program]) = <[_; 1]>::try_from(found) else {
        return Err(entries::undecided("this Go module has several programs", shown()));
    };
    if serving.len() > 1 {
        let (chosen, all) = (project.show(&program.path()), shown().collect::<Vec<_>>().join(", "));
        note!("The program is {chosen}, of {all}. Name another {}", entries::NAME_IT);
    }
    Ok(program)
}

/// Keeps those that pass, unless none does.
fn narrow(programs: &mut Vec<Program>, passes: impl Fn(&Program) -> bool) {
    if programs.len() > 1 {
        let passing = Vec::from_iter(programs.iter().filter(|program| passes(program)).cloned());
        if !passing.is_empty() {
            *programs = passing;
        }
    }
}

pub(super) fn serves(go: &Go<'_>, program: &Program) -> bool {
    mentions(go, program, &READING_WORDS) && mentions(go, program, &PROTOCOL_WORDS)
}

/// Itself or in a package that it imports, other than Go's.
fn mentions(go: &Go<'_>, program: &Program, words: &[&str]) -> bool {
    let packages = program.packages(go).unwrap_or_default();
    let mut sources = packages.iter().rev().filter(|package| !package.standard).flat_map(Package::sources);
    sources.any(|(_, text)| words.iter().any(|word| text.contains(word)))
}

pub(super) fn programs(go: &Go<'_>, folder: &Path, pattern: &str) -> Result<Vec<Program>> {
    Ok(list(go, folder, pattern)?.iter().flat_map(Program::all_in).collect())
}

pub(super) fn list(go: &Go<'_>, folder: &Path, pattern: &str) -> Result<Vec<Package>> {
    packages::list(&go.at(folder), [pattern])
}
