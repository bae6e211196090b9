//! Finds a module's project: which folder holds its source, and which language that is in.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use walkdir::WalkDir;

use super::launch::{Launch, Program};
use super::project::{Compiler, Project};
use super::{js, paths, python};
use crate::author::language::{JS_EXTENSIONS, Language};
use crate::config::ModuleConfig;
use crate::log::clean;

const PYTHON_PROJECT_FILES: [&str; 3] = ["pyproject.toml", "requirements.txt", "setup.py"];
/// Deep enough for `src/package/module.py`.
const LOOSE_SOURCE_DEPTH: usize = 3;
/// A program that serves Anna has one of these words, unless it leaves all of that to another file.
const SERVING_WORDS: [&str; 2] = ["stdin", "executa"];
const PYTHON_READING_WORDS: [&str; 5] = ["sys.stdin", "import stdin", "input(", "import executa", "from executa"];

/// `folder` is the config's. A first config always has `timezone`.
pub(super) fn find(folder: &Path, module: &ModuleConfig, manifest_path: &Path, is_first: bool) -> Result<Project> {
    let source = &module.source;
    let has_early_config = (source.dir.is_none() && source.entry.is_none())
        && (source.include.is_empty() && source.exclude.is_empty())
        && (module.cwd.is_none() && module.timezone.is_none() && !module.threads);
    let own = source.dir.as_deref().unwrap_or(folder);
    let own = open(own).with_context(|| format!("correct `dir` under {}", module.table()))?;
    let launch = Launch::read(&own)?;
    let dir = match launched_project(&own, &launch).filter(|_| source.entry.is_none() && source.build.is_none()) {
        Some(other) if other != own => {
            note!("The source is in {}, by `command` in executa.json", clean(&paths::way(&own, &other)));
            open(&other).context("correct `command` in executa.json")?
        }
        _ => own,
    };
    let by_language = || language(&dir, &launch, source.entry.as_deref(), has_early_config).map(Compiler::For);
    let compiler = source.build.clone().map(Compiler::Custom).or_else(by_language).ok_or_else(|| {
            anyhow!(
                "{} holds none of {}, and no Python or JavaScript source; name a project's folder, start one with `executa-wasm new`, or give another compiler as `build` in the config",
                dir.display(),
                Language::MARKERS.map(|(file, _)| file).join(", ")
            )
        })?;
    let real_module = module.path.canonicalize().ok();
    Ok(Project {
        dir,
        compiler,
        launch,
        entry: source.entry.clone(),
        include: source.include.clone(),
        exclude: source.exclude.clone(),
        outputs: real_module.into_iter().chain([paths::follow(&module.path, ".")]).collect(),
        manifest_path: paths::follow(manifest_path, "."),
        has_early_config,
        is_first,
        used: Default::default(),
    })
}

/// A module that came built has none.
pub(super) fn has_source(dir: &Path) -> bool {
    Launch::read(dir).map_or(true, |launch| launch.language.is_some() || language(dir, &launch, None, false).is_some())
}

pub fn open(dir: &Path) -> Result<PathBuf> {
    let opened = fs::read_dir(dir).and_then(|_| dir.canonicalize());
    opened.with_context(|| format!("cannot open the project folder {}", dir.display()))
}

/// An App often holds only an `executa.json`, whose command starts a project elsewhere.
fn launched_project(dir: &Path, launch: &Launch) -> Option<PathBuf> {
    if Language::of_project(dir).is_some_and(|it| it != Language::Js) {
        return None;
    }
    let is_project = match launch.language? {
        Language::Python => has_python_project_file,
        // Go is run in the program's own folder, wherever that is.
        Language::Go => return None,
        _ if js::early_entry(dir).is_some_and(|entry| seems_to_serve(&entry)) => return None,
        _ => |folder: &Path| folder.join("package.json").is_file(),
    };
    let named = match (&launch.project, &launch.program) {
        (Some(project), _) => Some(project.clone()),
        (None, Some(Program::Path(script))) if !script.starts_with(dir) => {
            let mut apart = script.ancestors().take_while(|folder| !dir.starts_with(folder));
            apart.find(|folder| is_project(folder)).or(script.parent()).map(Path::to_owned)
        }
        (None, _) => None,
    };
    let is_python = launch.language == Some(Language::Python);
    is_python.then(|| python::launched_member(named.as_deref().unwrap_or(dir), launch)).flatten().or(named)
}

fn language(dir: &Path, launch: &Launch, entry: Option<&str>, has_early_config: bool) -> Option<Language> {
    match entry.map(Path::new) {
        Some(entry) if paths::has_extension(entry, &["py"]) => return Some(Language::Python),
        Some(entry) if paths::has_extension(entry, &JS_EXTENSIONS) => return Some(Language::Js),
        Some(entry) if paths::has_extension(entry, &["go"]) => return Some(Language::Go),
        _ => {}
    }
    let is_declared_python = launch.language == Some(Language::Python);
    match Language::of_project(dir) {
        // Projects in any language keep a package.json for their tooling.
        Some(Language::Js) | None if is_go_without_marker(dir, launch) => Some(Language::Go),
        Some(Language::Js) => {
            let js_entry = js::early_entry(dir);
            let is_python = match launch.language {
                _ if has_early_config && js_entry.is_some() => false,
                Some(Language::Python | Language::Js) => is_declared_python,
                _ if js_entry.is_some_and(|entry| seems_to_serve(&entry)) => false,
                _ if js::declares_a_server(dir) => false,
                _ => {
                    has_python_project_file(dir)
                        || python_sources(dir).any(|source| seems_to_serve(&source)) && !only_js_reads_stdin(dir)
                }
            };
            Some(if is_python { Language::Python } else { Language::Js })
        }
        Some(marked) => Some(marked),
        None if launch.language.is_some_and(|it| it != Language::Go) => launch.language,
        None if has_python_project_file(dir) => Some(Language::Python),
        None if python_sources(dir).next().is_some() && !only_js_reads_stdin(dir) => Some(Language::Python),
        None if loose_sources(dir, &JS_EXTENSIONS).next().is_some() => Some(Language::Js),
        None => loose_sources(dir, &["go"]).next().map(|_| Language::Go),
    }
}

/// The go.mod of such a tool is in another folder, or it has none.
fn is_go_without_marker(dir: &Path, launch: &Launch) -> bool {
    launch.language == Some(Language::Go)
        && !js::early_entry(dir).is_some_and(|entry| seems_to_serve(&entry))
        && (launch.go.is_some() || loose_sources(dir, &["go"]).next().is_some())
}

/// A Python script beside a JavaScript tool often writes to that tool's stdin.
fn only_js_reads_stdin(dir: &Path) -> bool {
    loose_sources(dir, &JS_EXTENSIONS).any(|source| has_any(&source, &["process.stdin"]))
        && !python_sources(dir).any(|source| has_any(&source, &PYTHON_READING_WORDS))
}

fn has_python_project_file(dir: &Path) -> bool {
    PYTHON_PROJECT_FILES.iter().any(|file| dir.join(file).is_file())
}

fn python_sources(dir: &Path) -> impl Iterator<Item = PathBuf> {
    loose_sources(dir, &["py"])
}

/// Those of this project, and not of a tool that an App keeps further down.
fn loose_sources(dir: &Path, extensions: &'static [&str]) -> impl Iterator<Item = PathBuf> {
    let is_own = |entry: &walkdir::DirEntry| {
        let path = entry.path();
        let is_foreign = paths::name(path).starts_with('.') || path.ends_with("node_modules");
        entry.depth() == 0 || !(is_foreign || path.join("executa.json").exists() || has_python_project_file(path))
    };
    let entries = WalkDir::new(dir).max_depth(LOOSE_SOURCE_DEPTH).into_iter().filter_entry(is_own).flatten();
    entries.map(walkdir::DirEntry::into_path).filter(|path| paths::has_extension(path, extensions) && path.is_file())
}

fn seems_to_serve(source: &Path) -> bool {
    has_any(source, &SERVING_WORDS)
}

fn has_any(source: &Path, words: &[&str]) -> bool {
    let bytes = fs::read(source).unwrap_or_default();
    words.iter().any(|word| memchr::memmem::find(&bytes, word.as_bytes()).is_some())
}
