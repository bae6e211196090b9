//! Names this build by what it is made of, so that a host can tell its own binary from one that replaced it.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;
use std::{env, fs, io};

const SOURCES: [&str; 3] = ["src", "Cargo.toml", "../Cargo.lock"];
const SETTINGS: [&str; 3] = ["CARGO_PKG_VERSION", "TARGET", "PROFILE"];

pub fn publish() -> io::Result<()> {
    let mut hasher = DefaultHasher::new();
    SETTINGS.map(env::var_os).hash(&mut hasher);
    for source in SOURCES {
        println!("cargo::rerun-if-changed={source}");
        add(Path::new(source), &mut hasher)?;
    }
    println!("cargo::rustc-env=EXECUTA_WASM_BUILD={:016x}", hasher.finish());
    Ok(())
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
