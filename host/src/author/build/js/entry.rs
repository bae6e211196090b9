//! Which program a Node project is. docs/commands.md gives the order.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use super::package::{self, Package};
use super::sources;
use crate::author::build::entries::{NAME_IT, undecided};
use crate::author::build::launch::{Launch, Program};
use crate::author::build::paths;
use crate::author::build::project::Project;

/// Where a program for the SDK starts, unless `main` in package.json says.
const EARLY_ENTRIES: [&str; 2] = ["main.ts", "main.js"];
/// Where compilers usually write.
pub(super) const OUTPUT_FOLDERS: [&str; 4] = ["dist", "build", "out", "lib"];

#[derive(Default)]
pub(super) struct Start {
    pub(super) file: PathBuf,
    pub(super) arguments: Vec<String>,
    pub(super) preloads: Vec<String>,
    pub(super) variables: Vec<(String, String)>,
}

/// A file that package.json names as the program, and that may not exist.
struct Declared {
    field: &'static str,
    start: Start,
}

impl Start {
    fn at(file: PathBuf) -> Self {
        Self { file, ..Self::default() }
    }

    fn launched(file: PathBuf, launch: &Launch) -> Self {
        let Launch { arguments, preloads, variables, .. } = launch;
        Self { file, arguments: arguments.clone(), preloads: preloads.clone(), variables: variables.clone() }
    }
}

/// The only entry that version 0.1.0 knew.
pub(in crate::author::build) fn early_entry(dir: &Path) -> Option<PathBuf> {
    let package = Package::read(dir).ok()?;
    let names = package.fields["main"].as_str().map_or(EARLY_ENTRIES.to_vec(), |main| vec![main]);
    names.into_iter().map(|name| paths::follow(dir, name)).find(|path| path.is_file())
}

pub(in crate::author::build) fn declares_a_server(dir: &Path) -> bool {
    let declared = Package::read(dir).map(|package| declared(&package, &[])).unwrap_or_default();
    declared.iter().filter_map(|declared| locate(dir, &declared.start.file)).any(|file| sources::serves(&file))
}

/// `code` is the project's source files.
pub(super) fn choose(project: &Project, package: &Package, code: &[&Path], is_for_sandbox: bool) -> Result<Start> {
    if let Some(entry) = &project.entry {
        let file = locate(&project.dir, &paths::follow(&project.dir, entry));
        let file = file.or_else(|| locate(&project.dir, &command_file(package, entry)?));
        let file =
            file.with_context(|| format!("the entry is {entry}, which does not exist; name a file {NAME_IT}"))?;
        // The native command's arguments still apply where it starts the same file.
        let commanded = commanded(project, package).ok().flatten().filter(|start| start.file == file);
        return Ok(commanded.unwrap_or_else(|| Start::at(file)));
    }
    if let Some(file) = early_entry(&project.dir).filter(|_| is_for_sandbox) {
        return Ok(Start::at(file));
    }
    if let Some(start) = commanded(project, package)? {
        return Ok(start);
    }
    let (mut found, mut gone) = (Vec::new(), None);
    for Declared { field, start } in declared(package, &project.launch.default_names) {
        match locate(&project.dir, &start.file) {
            Some(file) => found.push(Declared { field, start: Start { file, ..start } }),
            None => _ = gone.get_or_insert((field, start.file)),
        }
    }
    if let Some(start) = best_declared(project, found)? {
        return Ok(start);
    }
    only_reader(project, code).map(Start::at).map_err(|error| match gone {
        Some((field, file)) => {
            error.context(format!("`{field}` in package.json is {}, which does not exist", project.show(&file)))
        }
        None => error,
    })
}

fn commanded(project: &Project, package: &Package) -> Result<Option<Start>> {
    let Some(named) = launched_file(&project.launch, package) else { return Ok(None) };
    let Some(file) = locate(&project.dir, &named) else {
        let shown = project.show(&named);
        bail!("`command` in executa.json starts {shown}, which does not exist; correct it, or name a file {NAME_IT}");
    };
    Ok(Some(Start::launched(file, &project.launch)))
}

fn launched_file(launch: &Launch, package: &Package) -> Option<PathBuf> {
    match launch.program.as_ref()? {
        Program::Path(path) if !paths::has_extension(path, &["py"]) => Some(path.clone()),
        Program::Named(name) => command_file(package, name),
        Program::Path(_) | Program::Module(_) => None,
    }
}

/// The file behind a command that the package or one of its dependencies installs.
fn command_file(package: &Package, command: &str) -> Option<PathBuf> {
    let file_in = |package: &Package| {
        let (_, file) = package.commands().into_iter().find(|(name, _)| *name == command)?;
        Some(paths::follow(&package.folder, file))
    };
    let installed = |(name, _)| Package::read(&package::installed(&package.folder, name)?).ok();
    file_in(package).or_else(|| package.dependencies().filter_map(installed).find_map(|other| file_in(&other)))
}

/// In the order in which they count. Of several commands, one that has a name in `names` stands for all.
fn declared(package: &Package, names: &[String]) -> Vec<Declared> {
    let mut commands = package.commands();
    if let Some(&named) = names.iter().find_map(|name| commands.iter().find(|(command, _)| command == name)) {
        commands = vec![named];
    }
    let written = commands.into_iter().map(|(_, file)| ("bin", file));
    let written = written.chain(package.fields["main"].as_str().map(|file| ("main", file)));
    let at = |(field, file)| Declared { field, start: Start::at(paths::follow(&package.folder, file)) };
    let launch = Launch::of_start_script(&package.folder);
    let started = launched_file(&launch, package).map(|file| Start::launched(file, &launch));
    written.map(at).chain(started.map(|start| Declared { field: "scripts.start", start })).collect()
}

/// The first that serves, since `main` is often a library and `bin` a command line beside the tool. Else the first.
fn best_declared(project: &Project, mut found: Vec<Declared>) -> Result<Option<Start>> {
    let files = BTreeSet::from_iter(found.iter().map(|declared| declared.start.file.clone()));
    if files.len() > 1 {
        let serving = Vec::from_iter(files.into_iter().filter(|file| sources::serves(file)));
        found.retain(|declared| serving.is_empty() || serving.contains(&declared.start.file));
    }
    let commands = found.iter().filter(|declared| declared.field == "bin");
    let commands = BTreeSet::from_iter(commands.map(|declared| project.show(&declared.start.file)));
    if commands.len() > 1 {
        return Err(undecided("`bin` in package.json has several programs", commands.into_iter()));
    }
    Ok(found.into_iter().next().map(|declared| declared.start))
}

fn only_reader(project: &Project, code: &[&Path]) -> Result<PathBuf> {
    let is_own = |file: &&Path| file.starts_with(&project.dir) && !sources::is_test(file, &project.dir);
    let own = Vec::from_iter(code.iter().copied().filter(is_own));
    let imported = BTreeSet::from_iter(own.iter().flat_map(|file| sources::imports(file)));
    let programs = Vec::from_iter(own.iter().copied().filter(|file| !imported.contains(*file)));
    let direct = Vec::from_iter(own.iter().copied().filter(|file| sources::reads_stdin(file)));
    let mut readers = Vec::from_iter(programs.iter().copied().filter(|file| sources::serves(file)));
    // Scripts that borrow from a program do not make it a library.
    let is_guarded = |file: &Path| std::fs::read_to_string(file).is_ok_and(|code| code.contains("require.main"));
    if direct.len() == 1 && (readers.is_empty() || is_guarded(direct[0])) {
        readers = direct;
    }
    let shown = |files: Vec<&Path>| Vec::from_iter(files.into_iter().map(|file| project.show(file))).into_iter();
    match readers[..] {
        [reader] => Ok(reader.to_owned()),
        [] => early_entry(&project.dir).ok_or_else(|| {
            let cause = "found no entry: no `command` in executa.json, no `bin`, `main` or `scripts.start` in \
                         package.json, and no source that reads stdin";
            undecided(cause, shown(programs))
        }),
        _ => Err(undecided("several sources read stdin", shown(readers))),
    }
}

/// The real file for a path. One that a compiler has yet to write gives its source.
fn locate(project: &Path, named: &Path) -> Option<PathBuf> {
    sources::resolve(named).or_else(|| source_of(project, named))?.canonicalize().ok()
}

/// Such as `src/main.ts` for `dist/main.js`.
pub(super) fn source_of(project: &Path, compiled: &Path) -> Option<PathBuf> {
    let is_output = |folder: &&Path| folder.starts_with(project) && OUTPUT_FOLDERS.contains(&paths::name(folder));
    let output = compiled.ancestors().find(is_output)?;
    let rest = sources::typed_twin(compiled.strip_prefix(output).ok()?)?;
    let home = output.parent()?;
    [home.join("src").join(&rest), home.join(&rest)].into_iter().find(|source| source.is_file())
}
