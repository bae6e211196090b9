//! Names this build by what it is made of, so that a host can tell its own binary from one that replaced it, and
//! its own compiled code from that of another release.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;
use std::{env, fs, io};

const SOURCES: [&str; 3] = ["src", "Cargo.toml", "../Cargo.lock"];
const SETTINGS: [&str; 3] = ["CARGO_PKG_VERSION", "TARGET", "PROFILE"];
/// Beside Wasmtime, these decide what compiled code expects of its host, and how it is shipped.
const ENGINE_SOURCES: [&str; 5] = [
    "src/sandbox/engine.rs",
    "src/sandbox/program/code_file.rs",
    "src/sandbox/program/shipped/format.rs",
    "src/sandbox/threads/glue.wat",
    "src/sandbox/threads/mod.rs",
];

pub fn publish() -> io::Result<()> {
    let mut hasher = DefaultHasher::new();
    SETTINGS.map(env::var_os).hash(&mut hasher);
    for source in SOURCES {
        println!("cargo::rerun-if-changed={source}");
        add(Path::new(source), &mut hasher)?;
    }
    println!("cargo::rustc-env=EXECUTA_WASM_BUILD={:016x}", hasher.finish());
    println!("cargo::rustc-env=EXECUTA_WASM_ENGINE={:016x}", engine()?);
    Ok(())
}

/// FNV-1a, since every platform and every Rust compiler must arrive at the same number.
fn engine() -> io::Result<u64> {
    const OFFSET_BASIS: u64 = 0xcbf2_9ce4_8422_2325;
    const PRIME: u64 = 0x100_0000_01b3;
    let sources = ENGINE_SOURCES.iter().map(fs::read).collect::<io::Result<Vec<_>>>()?;
    Ok(sources.iter().flatten().fold(OFFSET_BASIS, |hash, &byte| (hash ^ u64::from(byte)).wrapping_mul(PRIME)))
}

fn add(path: &Path, hasher: &mut DefaultHasher) -> io::Result<()> {
    if path.is_dir() {
        let mut paths = fs::read_dir(path)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
        paths.sort();
        paths.iter().try_for_each(|path| add(path, hasher))?;
    } else if path.is_file() {
        fs::read(path)?.hash(hasher);
    }
    Ok(())
}
