//! JavaScript and TypeScript: picks the program and its files, which `layers` then puts beside an interpreter.

mod entry;
mod gather;
mod install;
mod interpreter;
mod layers;
mod package;
mod problems;
mod released;
mod sources;
mod tool;

use std::path::Path;

use anyhow::Result;
use serde_json::json;

use self::entry::Start;
pub(super) use self::entry::{declares_a_server, early_entry};
use self::interpreter::Interpreter;
use self::layers::Program;
use self::package::Package;
use self::tool::{Tool, Trace};
use super::compiled::Compiled;
use super::files::Selection;
use super::job::Job;
use super::paths;
use super::project::Project;
use super::settings::{self, Needs};
use super::step::Step;
use crate::log::clean;

/// A program with none of these answers each call before it reads the next.
const WAITING_WORDS: [&str; 7] = ["async", "await", "Promise", ".then(", "setTimeout", ".request(", "pending"];

pub(super) fn compile(job: &Job, project: &Project) -> Result<Compiled> {
    let package = Package::read(&project.dir)?;
    // First, since an install may write a lock file, which is then among the project's files.
    install::complete(job, project, &project.dir)?;
    let mut selection = Selection::new(project)?;
    selection.add_folder(&project.dir)?;
    let code = code_of(&selection);
    let uses_sdk = package.lists(released::SDK) || released::is_released(&project.dir, &code);
    let files = Vec::from_iter(code.iter().map(|(file, _)| *file));
    let start = entry::choose(project, &package, &files, uses_sdk).inspect_err(|_| selection.report_left_out())?;
    warn_if_stale(project, &start.file);

    let node = interpreter::get(job)?;
    let mut tool = Tool::start(node.tool(job, "project.js")?)?;
    let step = Step::begin("Checking the source");
    let mut trace = follow_imports(project, &node, &mut tool, &start, &selection)?;
    if install_imported(job, project, &start, &trace)? {
        drop((step, tool));
        return compile(job, project);
    }
    problems::report(project, &trace.problems)?;
    if trace.bundled {
        selection = Selection::new(project)?;
    } else {
        // Only the program can tell which of the files that were added it will load.
        let known = code_of(&selection).len();
        gather::add_used(project, &trace, &mut selection)?;
        if code_of(&selection).len() > known {
            trace = follow_imports(project, &node, &mut tool, &start, &selection)?;
            problems::report(project, &trace.problems)?;
            gather::add_used(project, &trace, &mut selection)?;
        }
        gather::check_imports(project, &start.file, &trace, &selection)?;
    }
    drop(step);
    trace.warnings.iter().for_each(|warning| job.warn(&clean(warning)));

    project.note_used(trace.reached.iter().filter(|file| !package::is_in_node_modules(file)).cloned());
    let needs = needs_of(&start, &trace, &selection, uses_sdk);
    let manifest = &project.manifest_path;
    let names_manifest_file = selection.holds(manifest) || gather::names_file(&trace, paths::name(manifest));
    let files = selection.files().keys().cloned().collect();
    let climbs = trace.paths.iter().map(|path| (&*path.file, path.up));
    let app = if trace.bundled { selection.finish_empty() } else { selection.finish(climbs)? };
    let program = Program { trace: &trace, arguments: &start.arguments, app, files };
    Ok(Compiled { wasm: layers::assemble(job, node, &mut tool, &program)?, needs, names_manifest_file, symbols: None })
}

fn code_of<'a>(selection: &'a Selection<'_>) -> Vec<(&'a Path, &'a [u8])> {
    selection.files().iter().filter(|(file, _)| sources::is_code(file)).map(|(file, text)| (&**file, &**text)).collect()
}

fn follow_imports(
    project: &Project,
    node: &Interpreter,
    tool: &mut Tool,
    start: &Start,
    selection: &Selection<'_>,
) -> Result<Trace> {
    let code = code_of(selection);
    tool.ask(&json!({
        "step": "trace",
        "project": project.dir,
        "entry": start.file,
        "sources": Vec::from_iter(code.iter().map(|(file, _)| file)),
        "preload": start.preloads,
        "bundle": project.include.is_empty() && released::is_released(&project.dir, &code),
        "overrides": released::overrides(&project.dir, &code),
        "cache": node.cache(),
    }))
}

/// Installs what the project's own package.json does not show to be needed, such as a `devDependency` that the program
/// imports. Gives whether there was any.
fn install_imported(job: &Job, project: &Project, start: &Start, trace: &Trace) -> Result<bool> {
    let own = Package::around(&start.file)?.filter(|own| own.folder.starts_with(&project.dir));
    if let Some(own) = own
        && install::complete(job, project, &own.folder)?
    {
        return Ok(true);
    }
    for (name, package) in trace.problems.iter().filter_map(problems::missing_package) {
        if let Some(package) = package.filter(|it| it.lists(name) && !package::is_in_node_modules(&it.folder)) {
            return install::install(job, project, &package, &[name]).map(|()| true);
        }
    }
    Ok(false)
}

fn warn_if_stale(project: &Project, entry: &Path) {
    let changed = |file: &Path| file.metadata().and_then(|metadata| metadata.modified()).ok();
    if let Some(source) = entry::source_of(&project.dir, entry).filter(|source| changed(source) > changed(entry)) {
        let (entry, source) = (project.show(entry), project.show(&source));
        note!("warning: the entry {entry} is older than {source}. Compile that, or set entry = {source:?}");
    }
}

fn needs_of(start: &Start, trace: &Trace, selection: &Selection<'_>, uses_sdk: bool) -> Needs {
    let waits = |text: &Vec<u8>| WAITING_WORDS.iter().any(|word| memchr::memmem::find(text, word.as_bytes()).is_some());
    let mut texts = trace.reached.iter().filter_map(|file| selection.files().get(file));
    // A shell would have expanded a `$`.
    let is_plain = |(name, value): &&(String, String)| settings::is_variable(name) && !value.contains('$');
    Needs {
        has_files: !trace.bundled,
        uses_sdk,
        starts_threads: false,
        overlaps_calls: !uses_sdk && (texts.any(waits) || package::is_in_node_modules(&start.file)),
        env: start.variables.iter().filter(is_plain).cloned().collect(),
        urls: trace.texts.iter().filter(|text| text.starts_with("http")).cloned().collect(),
        methods: trace.texts.iter().cloned().collect(),
        variables: trace.variables.iter().cloned().collect(),
    }
}
