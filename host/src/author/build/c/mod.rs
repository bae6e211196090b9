//! C, with zig or a clang that has a WASI sysroot.

mod includes;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

use anyhow::{Context, Result};

use super::job::Job;
use super::project::Project;
use super::toolchain::Toolchain;

pub(super) const ZIG: Toolchain =
    Toolchain { name: "zig", programs: &["zig", "python-zig"], install: "pipx install ziglang" };
const EITHER: Toolchain = Toolchain { name: "zig (or a clang that has a WASI sysroot)", ..ZIG };
const CLANG: Toolchain = Toolchain { name: "clang", programs: &["clang"], install: ZIG.install };

/// Older versions of clang know only the second name, and newer ones warn about it.
const CLANG_TARGETS: [&str; 2] = ["--target=wasm32-wasip1", "--target=wasm32-wasi"];

const FLAGS: [&str; 4] = ["-O2", "-msimd128", "-g", "-Wl,-z,stack-size=1048576"];
/// Left to itself, clang's linker puts the stack where an overflow corrupts data instead of trapping.
const CLANG_STACK_FIRST: &str = "-Wl,--stack-first";
/// More flags, one to a line. Editors that use clangd read the same file.
const FLAGS_FILE: &str = "compile_flags.txt";

pub(super) fn compile(job: &Job, project: &Project) -> Result<PathBuf> {
    let (label, mut compiler) = compiler(job)?;
    let output = job.scratch.join("module.wasm");
    let (sources, own_flags) = (sources(&job.dir)?, own_flags(&job.dir)?);
    project.note_used(includes::reached(&job.dir, &sources, &own_flags));
    compiler.args(FLAGS).args(sources).args(own_flags).arg("-o").arg(&output);
    job.run(label, &mut compiler)?;
    Ok(output)
}

fn compiler(job: &Job) -> Result<(&'static str, Command)> {
    if let Some(sdk) = env::var_os("WASI_SDK_PATH").filter(|sdk| !sdk.is_empty()) {
        let mut clang = Command::new(std::path::absolute(sdk)?.join("bin/clang"));
        clang.current_dir(&job.dir).arg(CLANG_STACK_FIRST);
        return Ok(("Compiling with the clang in WASI_SDK_PATH", clang));
    }
    if let Ok(mut zig) = ZIG.command(job) {
        zig.args(["cc", "--target=wasm32-wasi"]);
        return Ok(("Compiling with zig (its first run also compiles the C library)", zig));
    }
    let target = CLANG_TARGETS.iter().find(|target| clang_has_libc(job, target)).ok_or_else(|| EITHER.missing())?;
    let mut clang = CLANG.command(job)?;
    clang.args([target, CLANG_STACK_FIRST]);
    Ok(("Compiling with clang", clang))
}

fn clang_has_libc(job: &Job, target: &str) -> bool {
    let start_file =
        CLANG.command(job).and_then(|mut clang| job.query(clang.args([target, "-print-file-name=crt1-command.o"])));
    // A file that clang cannot find is echoed by its bare name.
    start_file.is_ok_and(|path| Path::new(&path).is_absolute())
}

/// The `.c` files at the top of the project, in a fixed order so that builds repeat.
fn sources(dir: &Path) -> Result<Vec<PathBuf>> {
    let mut sources = Vec::new();
    for entry in fs::read_dir(dir)? {
        let name = entry?.file_name();
        if matches!(name.as_encoded_bytes(), [first, .., b'.', b'c'] if *first != b'.') {
            // The prefix keeps a name such as `-x.c` from being read as a flag.
            sources.push(Path::new(".").join(name));
        }
    }
    sources.sort();
    Ok(sources)
}

fn own_flags(dir: &Path) -> Result<Vec<String>> {
    let text = match fs::read_to_string(dir.join(FLAGS_FILE)) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => String::new(),
        text => text.with_context(|| format!("cannot read {FLAGS_FILE}"))?,
    };
    let lines = text.trim_start_matches('\u{feff}').lines().map(str::trim);
    Ok(lines.filter(|flag| !flag.is_empty()).map(str::to_owned).collect())
}
