//! Lays out each language's starter project, template and SDK together, for
//! `new` to embed. Only the listed sources are taken, so whatever working on an
//! SDK leaves behind never reaches the binary.

use std::path::Path;
use std::{fs, io};

const GUEST_SDK: &str = "../guest-sdk";

/// Where each part of `guest-sdk/` goes, under its language's name.
const LAYOUT: [(&str, &str); 11] = [
    ("templates", ""),
    ("rust/Cargo.toml", "rust/sdk/Cargo.toml"),
    ("rust/src", "rust/sdk/src"),
    ("rust/macros/Cargo.toml", "rust/sdk/macros/Cargo.toml"),
    ("rust/macros/src", "rust/sdk/macros/src"),
    ("go", "go/sdk"),
    ("python/executa", "python/executa"),
    ("js/package.json", "js/sdk/package.json"),
    ("js/src", "js/sdk/src"),
    ("js/package.json", "ts/sdk/package.json"),
    ("js/src", "ts/sdk/src"),
];

const SKIPPED_FOLDERS: [&str; 7] = ["target", "node_modules", "__pycache__", "dist", "test", "tests", "testdata"];
const SOURCE_EXTENSIONS: [&str; 13] =
    ["rs", "toml", "go", "mod", "py", "typed", "js", "ts", "json", "c", "h", "txt", "in"];

pub fn lay_out(out_dir: &Path) -> io::Result<()> {
    let starters = out_dir.join("starters");
    if starters.exists() {
        fs::remove_dir_all(&starters)?;
    }
    for (source, destination) in LAYOUT {
        let source = Path::new(GUEST_SDK).join(source);
        // Cargo watches a folder with all that is in it, so a new file counts too.
        println!("cargo::rerun-if-changed={}", source.display());
        copy_sources(&source, &starters.join(destination))
            .map_err(|error| io::Error::new(error.kind(), format!("{}: {error}", source.display())))?;
    }
    Ok(())
}

fn copy_sources(source: &Path, destination: &Path) -> io::Result<()> {
    let name = source.file_name().unwrap_or_default().to_string_lossy();
    if name.starts_with('.') || SKIPPED_FOLDERS.contains(&&*name) {
        return Ok(());
    }
    if fs::metadata(source)?.is_dir() {
        for entry in fs::read_dir(source)? {
            let entry = entry?;
            copy_sources(&entry.path(), &destination.join(entry.file_name()))?;
        }
    } else if is_source(&name) {
        fs::create_dir_all(destination.parent().unwrap_or(destination))?;
        fs::write(destination, fs::read(source)?)?;
    }
    Ok(())
}

fn is_source(name: &str) -> bool {
    let is_test = name.split(['.', '_']).any(|word| matches!(word, "test" | "tests" | "conftest"));
    !is_test && name.rsplit_once('.').is_some_and(|(_, extension)| SOURCE_EXTENSIONS.contains(&extension))
}
