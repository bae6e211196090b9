//! Compiles a recipe's PyO3 crate with Cargo.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, ensure};

use super::link;
use super::recipe::Module;
use super::task::Task;
use crate::author::build::paths;
use crate::author::build::rust::{CARGO, RUSTC};
use crate::author::build::toolchain::Toolchain;

/// Its standard library is position-independent, and on the interpreter's libc.
const TARGET: &str = "wasm32-wasip2";
const POSITION_INDEPENDENT: &str = "-Crelocation-model=pic";
const STANDARD_LIBRARY: Toolchain =
    Toolchain { name: "Rust's wasm32-wasip2 target", programs: &[], install: "rustup target add wasm32-wasip2" };
/// PyO3 would otherwise ask a native Python.
const INTERPRETER: &str = "\
implementation=CPython
version=3.14
shared=true
abi3=false
pointer_width=32
suppress_build_script_link_lines=true
";

/// All of this file that decides what a module comes out as.
pub(super) fn settings() -> Vec<&'static [u8]> {
    [TARGET, POSITION_INDEPENDENT, INTERPRETER].map(str::as_bytes).into()
}

pub(super) fn compile(task: &Task<'_>, module: &Module, source: impl FnOnce() -> Result<PathBuf>) -> Result<Vec<u8>> {
    let (job, output) = (task.job, task.new_folder()?);
    let mut cargo = CARGO.command(job)?;
    // Not in the project's folder, which may choose another toolchain.
    let library = |target: &[&str]| {
        job.query(RUSTC.command(job)?.current_dir(&output).args(["--print", "target-libdir"]).args(target))
    };
    ensure!(Path::new(&library(&["--target", TARGET])?).is_dir(), STANDARD_LIBRARY.missing());
    let lld = Path::new(&library(&[])?).with_file_name("bin").join(format!("rust-lld{}", env::consts::EXE_SUFFIX));
    let folder = source()?;

    fs::write(output.join("python.txt"), INTERPRETER)?;
    let mut flags = vec![POSITION_INDEPENDENT.to_owned(), "--cap-lints=warn".to_owned()];
    // Messages of panics would name the author's folder, where Cargo keeps the dependencies.
    flags.extend(dirs::home_dir().map(|home| format!("--remap-path-prefix={}=~", home.display())));
    cargo.current_dir(&folder).env("PYO3_CONFIG_FILE", output.join("python.txt"));
    cargo.env("CARGO_ENCODED_RUSTFLAGS", flags.join("\x1f"));
    cargo.args(["rustc", "--release", "--lib", "--crate-type=staticlib", "--target", TARGET, "--target-dir"]);
    // Not `--locked`: a source archive's lock may name members that it lacks. Cargo keeps the versions all the same.
    cargo.arg(&output).args(task.flags(module));
    job.run(&task.label(module, "Cargo"), &mut cargo)?;

    let built = fs::read_dir(output.join(TARGET).join("release"))?.flatten().map(|entry| entry.path());
    let archive = built.into_iter().find(|path| paths::has_extension(path, &["a"])).context("Cargo made no library")?;
    let mut linker = Command::new(lld);
    linker.args(["-flavor", "wasm"]);
    link::link(job, linker, module, &output, &[archive])
}
