//! Puts a program's files, code, packages and locale data beside the interpreter, as one module.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::de::IgnoredAny;
use serde_json::json;

use super::interpreter::Interpreter;
use super::tool::{Tool, Trace};
use crate::artifact::files;
use crate::author::build::files::App;
use crate::author::build::job::Job;
use crate::author::build::kept;
use crate::author::build::step::Step;
use crate::author::build::trees::{self, unfit};

/// The read-only trees, as the tool names its folders.
const CODE: &str = "code";
const PACKAGES: &str = "packages";
const LOCALES: &str = "locales";

pub(super) struct Program<'a> {
    pub(super) trace: &'a Trace,
    pub(super) arguments: &'a [String],
    pub(super) app: App,
    /// Where the files of `app` came from.
    pub(super) files: Vec<PathBuf>,
}

/// A tree that edits do not change, and that is kept from build to build.
struct Lasting {
    tree: &'static str,
    cache_name: String,
    packed: Option<Vec<u8>>,
}

pub(super) fn assemble(job: &Job, node: Interpreter, tool: &mut Tool, program: &Program<'_>) -> Result<PathBuf> {
    let Program { trace, arguments, app, files } = program;
    let (top, root) = app.places.origin();
    let keys = [
        (PACKAGES, trace.packages_key.as_ref().map(|key| json!([node.id, key, top, root]))),
        (LOCALES, trace.locales_key.as_ref().map(|key| json!([node.id, key]))),
    ];
    let lasting = Vec::from_iter(keys.into_iter().filter_map(|(tree, key)| {
        let cache_name = kept::name(tree, &key?);
        Some(Lasting { tree, packed: kept::find(job, &cache_name), cache_name })
    }));
    let lacks = |tree| lasting.iter().any(|lasting| lasting.tree == tree && lasting.packed.is_none());
    let _step = match (lacks(PACKAGES), lacks(LOCALES)) {
        (true, _) => Some(Step::begin("Compiling the packages to bytecode, which later builds reuse")),
        (_, true) => Some(Step::begin("Collecting locale data, which later builds reuse")),
        _ => None,
    };
    let out = job.scratch.join("trees");
    fs::create_dir(&out)?;
    tool.ask::<IgnoredAny>(&json!({
        "step": "pack", "top": top, "root": root, "files": files, "arguments": arguments,
        "packages": lacks(PACKAGES), "locales": lacks(LOCALES), "out": out,
    }))?;

    let mut packed = Vec::new();
    if !app.files.is_empty() {
        packed.push((files::APP, files::pack(&app.files).map_err(unfit)?));
    }
    packed.push((CODE, pack(&out, CODE)?));
    for Lasting { tree, cache_name, packed: found } in lasting {
        packed.push((tree, found.map_or_else(|| kept::get(job, &cache_name, || pack(&out, tree)), Ok)?));
    }
    let (mut wasm, path) = (node.wasm, job.scratch.join("module.wasm"));
    let project = if app.files.is_empty() { String::new() } else { app.places.of(&job.dir) };
    let trees = Vec::from_iter(packed.iter().map(|(name, bytes)| (*name, &bytes[..])));
    files::append(&mut wasm, &[], &project, &trees).map_err(unfit)?;
    fs::write(&path, wasm)?;
    Ok(path)
}

fn pack(out: &Path, tree: &str) -> Result<Vec<u8>> {
    files::pack(&trees::read(&out.join(tree))?).map_err(unfit)
}
