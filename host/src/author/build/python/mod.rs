//! Python: picks the program and its files, which `layers` then puts beside an interpreter.

mod entry;
mod interpreter;
mod layers;
mod native;
mod neighbours;
mod packages;
mod pyproject;
mod recipes;
mod source;
mod sources;
mod start;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};

use self::layers::{Entry, Program};
use self::packages::Packages;
pub(super) use self::packages::launched_member;
use self::recipes::Book;
use self::source::Source;
use self::sources::Sources;
use self::start::Start;
use super::compiled::Compiled;
use super::files::{App, Selection};
use super::job::Job;
use super::paths;
use super::project::Project;
use super::settings::Needs;

pub(super) fn compile(job: &Job, project: &Project) -> Result<Compiled> {
    let (mut selection, mut sources) = (Selection::new(project)?, Sources::default());
    let is_early = project.has_early_config && project.dir.join(entry::MAIN).is_file();
    if is_early {
        selection.add_regardless(&|file| was_always_taken(&project.dir, file))?;
    }
    selection.add_folder(&project.dir)?;
    if is_early {
        selection.report_loose(|file| !was_always_taken(&project.dir, file));
    }
    sources.update(selection.files());
    let entry::Chosen { start, arguments } =
        entry::choose(project, &sources).inspect_err(|_| selection.report_left_out())?;

    let entry_file = start.files(&sources).last().map(|source| &*source.path);
    let book = Book::read(project)?;
    let packages = packages::resolve(job, entry_file, &project.launch.additions, &book.fitting())?;
    for local in packages.local.iter().filter(|local| local.folder != project.dir) {
        selection.add_folder(&local.folder)?;
    }
    if let Start::Script(script) = &start {
        sources.add(script, script_bytes(project, script, &selection)?);
    }
    sources.update(selection.files());
    neighbours::add(project, &start, &mut selection, &mut sources)?;
    let import_roots =
        import_roots(project, &start, &sources, &packages).inspect_err(|_| selection.report_left_out())?;
    import_roots.iter().try_for_each(|root| selection.reach(root))?;

    let used = sources.used_by(start.files(&sources));
    // A file that is imported by a computed name is not among those known to be used.
    let usable = || sources.all().filter(|source| !source.is_test_of(&project.dir)).chain(used.iter().copied());
    // A packaging script names the manifest too, and the tool never runs it.
    let naming = if project.has_early_config { usable().collect() } else { used.clone() };
    let is_named = |name: &str| naming.iter().any(|source| source.names_file(name));
    selection.add_named_outputs(is_named)?;
    let names_manifest_file = selection.holds(&project.manifest_path) || is_named(paths::name(&project.manifest_path));
    let climbs = usable().flat_map(|source| source.climbs.iter().map(|climb| (&*source.path, climb.up)));
    let App { files, unportable, places } = selection.finish(climbs)?;

    let followed = recipes::follow(job, &book, &imports(usable(), &packages), packages.installed.as_ref())?;
    let program = Program {
        project: places.of(&project.dir),
        files,
        unportable,
        entry: match start {
            Start::Script(script) => Entry::Script(places.of(&script)),
            Start::Module(module) => Entry::Module(module),
            Start::Function { module, attribute } => Entry::Function { module, attribute },
        },
        arguments,
        import_roots: import_roots.iter().map(|root| places.of(root)).collect(),
        renamed: renamed(&packages).map(|(package, folder)| (package.clone(), places.of(folder))).collect(),
        metadata: packages.local.into_iter().rev().flat_map(|local| local.metadata).collect(),
        installed: packages.installed,
    };
    let assembled = layers::assemble(job, program, &followed)?;
    let needs = Needs {
        starts_threads: assembled.starts_threads,
        overlaps_calls: assembled.overlaps_calls,
        ..needs_of(project, &used)
    };
    Ok(Compiled { wasm: assembled.wasm, needs, names_manifest_file, symbols: None })
}

/// What version 0.1.0 took: Python files, `data/`, and all that is in a package.
fn was_always_taken(project: &Path, file: &Path) -> bool {
    let mut folders = file.ancestors().skip(1).take_while(|folder| *folder != project);
    paths::has_extension(file, &["py"])
        || file.starts_with(project.join("data"))
        || folders.any(|folder| folder.join("__init__.py").is_file())
}

fn script_bytes<'a>(project: &Project, script: &Path, selection: &'a Selection<'_>) -> Result<&'a [u8]> {
    let Some(bytes) = selection.files().get(script) else {
        let (shown, why) = (project.show(script), selection.why_left_out(script).unwrap_or("outside the project"));
        bail!(
            "the entry {shown} is not among the module's files ({why}); correct `include` or `exclude` in the config"
        );
    };
    Ok(bytes)
}

/// Those of an installed project, and the one that has the entry's module if none of them does.
fn import_roots(project: &Project, start: &Start, sources: &Sources, packages: &Packages) -> Result<Vec<PathBuf>> {
    let mut roots = Vec::from_iter(matches!(start, Start::Module(_)).then(|| project.dir.clone()));
    for root in packages.local.iter().flat_map(|local| &local.import_roots) {
        roots.extend(Some(root.clone()).filter(|root| !roots.contains(root)));
    }
    let (Start::Module(module) | Start::Function { module, .. }) = start else { return Ok(roots) };
    let possible = start.roots(sources);
    let is_renamed = renamed(packages).any(|(package, _)| format!("{module}.").starts_with(&format!("{package}.")));
    if !is_renamed && !possible.iter().any(|root| roots.contains(root)) {
        ensure!(
            !possible.is_empty() || packages.installed.is_some(),
            "the entry is in the module {module:?}, which the project does not have; \
             name a file, a package or module:function with `--entry`, or with `entry` in the config"
        );
        roots.splice(..0, possible.into_iter().take(1));
    }
    Ok(roots)
}

/// The top-level modules that the program may import. Many packages read their own formats with `zipfile`, which
/// need no more than zlib, so only the project's use of it counts.
fn imports<'a>(sources: impl Iterator<Item = &'a Source>, packages: &'a Packages) -> BTreeSet<&'a str> {
    let of_packages = packages.installed.iter().flat_map(|installed| &installed.imports).map(String::as_str);
    sources.flat_map(Source::top_level_imports).chain(of_packages.filter(|name| *name != "zipfile")).collect()
}

fn renamed(packages: &Packages) -> impl Iterator<Item = &(String, PathBuf)> {
    packages.local.iter().flat_map(|local| &local.renamed)
}

fn needs_of(project: &Project, used: &[&Source]) -> Needs {
    let own = || used.iter().filter(|source| source.path.starts_with(&project.dir));
    Needs {
        has_files: true,
        uses_sdk: used.iter().any(|source| source.imports_sdk()),
        methods: own().flat_map(|source| &source.texts).cloned().collect(),
        urls: own().flat_map(|source| &source.texts).filter(|text| text.starts_with("http")).cloned().collect(),
        variables: own().flat_map(|source| &source.variables).cloned().collect(),
        ..Needs::default()
    }
}
