//! The program that the entry, or `command` in executa.json, names.

use std::fs;
use std::path::Path;

use anyhow::Result;

use super::packages;
use super::program::Program;
use super::search::{customary, list, pick, programs, search, serves};
use super::source;
use super::tool::Go;
use crate::author::build::launch::GoCommand;
use crate::author::build::project::Project;
use crate::author::build::settings::Start;
use crate::author::build::{entries, paths, settings};
use crate::log::clean;

const TOOLCHAIN_VARIABLES: [&str; 6] = ["CGO_ENABLED", "GOCACHE", "GOFLAGS", "GOPROXY", "GOTOOLCHAIN", "GOWORK"];

#[derive(Default)]
pub(super) struct Choice {
    pub(super) program: Program,
    pub(super) start: Start,
    /// Those that the native command sets.
    pub(super) variables: Vec<(String, String)>,
}

pub(super) fn choose(go: &Go<'_>, project: &Project) -> Result<Choice> {
    let Some(command) = &project.launch.go else {
        let program = project.entry.as_ref().map_or_else(|| search(go, project), |entry| named(go, project, entry))?;
        return Ok(Choice { program, ..Choice::default() });
    };
    let launched = launched(go, project, command);
    let is_launched = |program: &Program| launched.as_ref().is_ok_and(|it| is_same(it, program));
    let other = match &project.entry {
        Some(entry) => Some(named(go, project, entry)?),
        None => customary(go, project).filter(|program| !is_launched(program) && serves(go, program)),
    };
    // A project that has been built keeps its program, and so does one whose command leads nowhere.
    let is_settled = project.entry.is_some() || !project.is_first || launched.is_err();
    if let Some(program) = other.clone().filter(|program| is_settled && !is_launched(program)) {
        if let (None, Ok(launched)) = (&project.entry, &launched) {
            let (kept, launched) = (project.show(&program.path()), project.show(&launched.path()));
            note!("The program stays {kept}. For the one that executa.json starts, set entry = {launched:?}");
        }
        return Ok(Choice { program, ..Choice::default() });
    }
    let program = launched?;
    // A shell would have expanded a `$`, and the rest is meant for the toolchain.
    let is_for_program = |(name, value): &&(String, String)| {
        settings::is_variable(name) && !value.contains('$') && !TOOLCHAIN_VARIABLES.contains(&name.as_str())
    };
    let entry = other.filter(|_| !is_settled).map(|_| paths::way(&project.dir, &program.path()));
    Ok(Choice {
        start: Start { entry, args: command.arguments.clone() },
        program,
        variables: project.launch.variables.iter().filter(is_for_program).cloned().collect(),
    })
}

fn is_same(one: &Program, other: &Program) -> bool {
    let is_whole = one.files.is_empty() || other.files.is_empty();
    same_file::is_same_file(&one.folder, &other.folder).unwrap_or(false) && (is_whole || one.files[0] == other.files[0])
}

fn launched(go: &Go<'_>, project: &Project, command: &GoCommand) -> Result<Program> {
    let first = &command.targets[0];
    let mut path = paths::follow(&command.folder, first);
    if !path.exists() && command.folder.is_dir() {
        let imported = packages::list(&go.at(&command.folder), [first]).unwrap_or_default();
        path = imported.into_iter().find(|package| package.name == "main").map_or(path, |package| package.dir);
    }
    let mut program = match path.parent() {
        Some(folder) if path.is_file() => {
            let name = |file: &String| paths::name(&paths::follow(folder, file)).to_owned();
            let mut files = Vec::from_iter(command.targets.iter().map(name));
            let text = |file: &String| fs::read_to_string(folder.join(file)).unwrap_or_default();
            files.sort_by_cached_key(|file| !source::declares_main(&text(file)));
            Program { folder: folder.to_owned(), files, ..Program::default() }
        }
        // With tags, other files may count than those that would be looked at.
        _ if path.is_dir() && !command.flags.is_empty() => Program { folder: path, ..Program::default() },
        _ => at(go, project, &path, &format!("`command` in executa.json names {}", clean(first)))?,
    };
    program.flags = command.flags.clone();
    Ok(program)
}

fn named(go: &Go<'_>, project: &Project, entry: &str) -> Result<Program> {
    at(go, project, &paths::follow(&project.dir, entry), &format!("the entry is {}", clean(entry)))
}

/// The program of a folder or a file. `origin` says where the path is from.
fn at(go: &Go<'_>, project: &Project, path: &Path, origin: &str) -> Result<Program> {
    let undecided = |fault: &str| {
        let all = programs(go, &project.dir, "./...").unwrap_or_default();
        entries::undecided(&format!("{origin}, which {fault}"), all.iter().map(|it| project.show(&it.path())))
    };
    let file = paths::name(path).to_owned();
    match path.parent() {
        _ if path.is_dir() => match programs(go, path, ".")? {
            found if found.is_empty() => Err(undecided("holds no `package main`")),
            found => pick(go, project, found),
        },
        Some(folder) if path.is_file() && source::declares_main(&fs::read_to_string(path).unwrap_or_default()) => {
            let package =
                list(go, folder, ".").unwrap_or_default().into_iter().find(|package| package.go_files.contains(&file));
            let mut found = package.iter().flat_map(Program::all_in);
            let found = found.find(|program| program.files.first().is_none_or(|main| *main == file));
            // A file that its constraints leave out of the package stands alone.
            Ok(found.unwrap_or(Program { folder: folder.to_owned(), files: vec![file], ..Program::default() }))
        }
        _ if path.exists() => Err(undecided("has no `func main`")),
        _ => Err(undecided("does not exist")),
    }
}
