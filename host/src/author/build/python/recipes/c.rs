//! Compiles a recipe's C with zig.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use globset::{GlobBuilder, GlobMatcher};
use include_dir::{Dir, include_dir};
use rayon::iter::{ParallelBridge, ParallelIterator};
use walkdir::WalkDir;

use super::recipe::Module;
use super::task::Task;
use super::{link, source};
use crate::author::build::c::ZIG;
use crate::author::build::step::Step;
use crate::author::build::{paths, trees};

/// What every module gets, laid over Python's headers.
static SHARED: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/../runtimes/python/c");
const SHARED_FOLDER: &str = ".executa";
const SHARED_SOURCES: [&str; 2] = [".executa/multiply.c", ".executa/setjmp.c"];

const FLAGS: [&str; 10] = [
    "--target=wasm32-wasi",
    "-O2",
    "-msimd128",
    "-g0",
    "-w",
    "-fPIC",
    "-fvisibility=hidden",
    // As CPython's own flags for an extension have it.
    "-fno-strict-overflow",
    "-DNDEBUG",
    "-I.executa",
];
/// These make `longjmp` an exception, in the encoding that `interpreter/jumps.rs` rewrites.
const SETJMP_FLAGS: [&str; 5] =
    ["-mexception-handling", "-mllvm", "-wasm-enable-sjlj", "-mllvm", "-wasm-use-legacy-eh=false"];

/// All of this file that decides what a module comes out as.
pub(super) fn settings() -> Vec<&'static [u8]> {
    let flags = FLAGS.iter().chain(&SETJMP_FLAGS).map(|flag| flag.as_bytes());
    flags.chain(SHARED.files().map(|file| file.contents())).collect()
}

pub(super) fn compile(task: &Task<'_>, module: &Module, source: impl FnOnce() -> Result<PathBuf>) -> Result<Vec<u8>> {
    let job = task.job;
    let mut linker = ZIG.command(job)?;
    // The standard library's recipes do with `stable_abi.h`.
    let index = task.installed.filter(|_| task.release.is_some()).map(|installed| &installed.index);
    let headers = index.map(|index| trees::read(&index.python_headers(job)?)).transpose()?;
    let folder = source()?;
    source::copy(&headers.unwrap_or_default(), &folder.join(SHARED_FOLDER))?;
    trees::write(&folder.join(SHARED_FOLDER), SHARED.files().map(|file| (file.path(), file.contents())))?;

    let (files, flags, objects) = (files(module, &folder)?, task.flags(module), task.new_folder()?);
    let names = Vec::from_iter((0..files.len()).map(|at| PathBuf::from(format!("{at}.o"))));
    let step = Step::begin(&task.label(module, "zig"));
    files.iter().zip(&names).par_bridge().try_for_each(|(file, name)| {
        let mut zig = ZIG.command(job)?;
        zig.current_dir(&folder).arg("cc").args(FLAGS).args(SETJMP_FLAGS).args(&flags);
        // The prefix keeps a name such as `-x.c` from being read as a flag.
        zig.arg("-c").arg(Path::new(".").join(file)).arg("-o").arg(objects.join(name));
        job.query(&mut zig).map(|_| step.count_one_of(files.len()))
    })?;
    linker.arg("wasm-ld");
    link::link(job, linker, module, &objects, &names)
}

/// The largest first, so that no core is left with it at the end.
fn files(module: &Module, folder: &Path) -> Result<Vec<String>> {
    let all = WalkDir::new(folder).into_iter().flatten().filter(|entry| entry.file_type().is_file());
    let all = Vec::from_iter(all.map(|entry| paths::way(folder, entry.path())));
    let excluded = module.exclude.iter().map(|pattern| matcher(pattern)).collect::<Result<Vec<_>>>()?;
    let mut chosen = BTreeSet::from(SHARED_SOURCES);
    for pattern in &module.files {
        let matcher = matcher(pattern)?;
        let found = Vec::from_iter(all.iter().map(String::as_str).filter(|path| matcher.is_match(path)));
        ensure!(!found.is_empty(), "the source has no file {pattern:?}; correct `files` in the recipe");
        chosen.extend(found.into_iter().filter(|path| !excluded.iter().any(|excluded| excluded.is_match(path))));
    }
    let mut chosen = Vec::from_iter(chosen.into_iter().map(str::to_owned));
    chosen.sort_by_cached_key(|path| Reverse(fs::metadata(folder.join(path)).map_or(0, |file| file.len())));
    Ok(chosen)
}

fn matcher(pattern: &str) -> Result<GlobMatcher> {
    let glob = GlobBuilder::new(pattern.replace('\\', "/").trim_start_matches("./")).literal_separator(true).build();
    Ok(glob.context("a pattern in the recipe is wrong")?.compile_matcher())
}
