//! Puts a program's files, bytecode and packages beside the interpreter, as one module.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use anyhow::{Result, bail};
use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Deserialize;
use serde_json::{Value, json};

use super::interpreter::{self, Interpreter, run_job};
use super::native::Trial;
use super::packages::Installed;
use super::recipes::Followed;
use crate::artifact::files;
use crate::author::build::job::Job;
use crate::author::build::kept;
use crate::author::build::step::Step;
use crate::author::build::trees::{self, Tree, unfit};
use crate::log;
use crate::protocol::RelativePath;

/// The read-only trees, as `_executa/program.py` names them.
const CODE: &str = "code";
const PACKAGES: &str = "packages";
const PROGRAM_FILE: &str = "program";

pub(super) enum Entry {
    Script(String),
    /// As `python -m` runs it.
    Module(String),
    Function {
        module: String,
        attribute: String,
    },
}

/// Its paths are within `/app`, where "" is the root.
pub(super) struct Program {
    pub(super) project: String,
    pub(super) files: Tree,
    /// Files that `/app` cannot have. Python's can still be imported, since code comes from the module.
    pub(super) unportable: BTreeMap<String, Vec<u8>>,
    pub(super) entry: Entry,
    pub(super) arguments: Vec<String>,
    pub(super) import_roots: Vec<String>,
    /// The folder of each package that is not in one of its own name.
    pub(super) renamed: BTreeMap<String, String>,
    /// The `.dist-info` files of the project and its local dependencies.
    pub(super) metadata: Tree,
    pub(super) installed: Option<Installed>,
}

pub(super) struct Assembled {
    pub(super) wasm: PathBuf,
    pub(super) starts_threads: bool,
    pub(super) overlaps_calls: bool,
}

/// What compiling the project found.
#[derive(Deserialize)]
struct Findings {
    mistakes: Vec<Mistake>,
    starts_threads: bool,
    overlaps_calls: bool,
    /// Imports from outside the project that it cannot do without.
    needed: Value,
}

#[derive(Deserialize)]
struct Mistake {
    path: String,
    message: String,
    is_imported: bool,
}

struct Packages {
    packed: Vec<u8>,
    starts_threads: bool,
}

pub(super) fn assemble(job: &Job, mut program: Program, followed: &Followed) -> Result<Assembled> {
    let python = interpreter::get(job, &followed.extensions)?;
    let (findings, bytecode) = compile_project(job, &python, &program)?;
    report_mistakes(job, &findings.mistakes, &program.project)?;
    let installed = program.installed.as_ref();
    let packages = installed.map(|installed| compile_packages(job, &python, installed)).transpose()?;
    let with_packages = || {
        let mut wasm = python.wasm.clone();
        let trees = Vec::from_iter(packages.as_ref().map(|packages| (PACKAGES, &packages.packed[..])));
        files::append(&mut wasm, &[], "", &trees).map_err(unfit).map(|()| wasm)
    };
    Trial { job, python: &python, installed, module: &with_packages }.check(followed, &findings.needed)?;
    let starts_threads = findings.starts_threads || packages.as_ref().is_some_and(|packages| packages.starts_threads);

    program.metadata.insert(RelativePath::portable(PROGRAM_FILE)?, bytecode);
    let (app, code) = (files::pack(&program.files).map_err(unfit)?, files::pack(&program.metadata).map_err(unfit)?);
    let mut trees = vec![(files::APP, &app[..]), (CODE, &code)];
    trees.extend(packages.as_ref().map(|packages| (PACKAGES, &packages.packed[..])));
    let (mut wasm, path) = (python.wasm, job.scratch.join("module.wasm"));
    let needs = Vec::from_iter(starts_threads.then_some(files::THREADS));
    files::append(&mut wasm, &needs, &program.project, &trees).map_err(unfit)?;
    fs::write(&path, wasm)?;
    Ok(Assembled { wasm: path, starts_threads, overlaps_calls: findings.overlaps_calls })
}

fn compile_project(job: &Job, python: &Interpreter, program: &Program) -> Result<(Findings, Vec<u8>)> {
    let _step = Step::begin("Checking the source");
    let entry = match &program.entry {
        Entry::Script(path) => json!({ "script": path }),
        Entry::Module(module) => json!({ "module": module }),
        Entry::Function { module, attribute } => json!({ "module": module, "function": attribute }),
    };
    let files = program.files.iter().map(|(path, text)| (path.as_str(), text));
    let files = files.chain(program.unportable.iter().map(|(path, text)| (path.as_str(), text)));
    let sources = files.filter(|(path, _)| path.ends_with(".py") || entry["script"] == *path);
    let sources = BTreeMap::from_iter(sources.map(|(path, text)| (path, BASE64_STANDARD.encode(text))));
    let Program { project, arguments, import_roots, renamed, .. } = program;
    let request = json!({
        "program": {
            "project": project, "entry": entry, "arguments": arguments, "import_roots": import_roots, "renamed": renamed,
        },
        "sources": sources,
    });
    let (findings, output) = run_job(job, python.wasm.clone(), "compile-project", &request, None)?;
    Ok((findings, fs::read(output.join(PROGRAM_FILE))?))
}

/// A file that nothing imports may be a template, or written for another Python.
fn report_mistakes(job: &Job, mistakes: &[Mistake], project: &str) -> Result<()> {
    let own = |mistake: &Mistake| log::clean(mistake.path.trim_start_matches(&format!("{project}/"))).to_string();
    if let Some(mistake) = mistakes.iter().find(|mistake| mistake.is_imported) {
        let lines = Vec::from_iter(mistake.message.lines().map(log::clean));
        bail!("{} is not valid Python 3.14; correct it and build again:\n{}", own(mistake), lines.join("\n"));
    }
    for mistake in mistakes {
        job.warn(&format!("{} is not valid Python 3.14, so it cannot be imported", own(mistake)));
    }
    Ok(())
}

fn compile_packages(job: &Job, python: &Interpreter, installed: &Installed) -> Result<Packages> {
    #[derive(Deserialize)]
    struct Compiled {
        starts_threads: bool,
    }

    let mut packed = kept::get(job, &kept::name(PACKAGES, &json!([python.id, installed.key])), || {
        let _step = Step::begin("Compiling the packages to bytecode, which later builds reuse");
        let (compiled, output): (Compiled, _) =
            run_job(job, python.wasm.clone(), "compile-packages", &Value::Null, Some(&installed.folder))?;
        let mut tree = trees::read(&installed.folder)?;
        tree.extend(trees::read(&output.join("bytecode"))?);
        Ok([files::pack(&tree).map_err(unfit)?, vec![compiled.starts_threads.into()]].concat())
    })?;
    Ok(Packages { starts_threads: packed.pop() == Some(1), packed })
}
