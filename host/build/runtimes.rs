//! Lays out what `build` puts around a Python, a Node or a Go program, and assembles the WebAssembly that is kept as text.

use std::path::{Path, PathBuf};
use std::{fs, io};

const PYTHON: &str = "../runtimes/python";
/// componentize-py links every library whose name ends like this one's.
const PYTHON_LIBRARY: &str = "_executa_native.cpython-314-wasm32-wasi.so";
const NODE: &str = "../runtimes/node";
/// Named one by one, so that Cargo does not watch the packages that are installed beside them.
const NODE_PARTS: [&str; 6] = ["package.json", "package-lock.json", "native", "src", "tools", "wit"];
const GO: &str = "../runtimes/go";
const THREADS_GLUE: &str = "src/sandbox/threads/glue.wat";

pub fn lay_out(out_dir: &Path) -> io::Result<()> {
    println!("cargo::rerun-if-changed={PYTHON}");
    println!("cargo::rerun-if-changed={THREADS_GLUE}");
    fs::write(out_dir.join("threads_glue.wasm"), assemble(&fs::read_to_string(THREADS_GLUE)?)?)?;

    println!("cargo::rerun-if-changed={GO}");
    let mut go = files(Path::new(GO))?;
    go.retain(|file| file.extension().is_some_and(|extension| extension == "go"));
    copy(&go, GO, &out_dir.join("go"))?;

    let mut node = Vec::new();
    for part in NODE_PARTS.map(|part| Path::new(NODE).join(part)) {
        println!("cargo::rerun-if-changed={}", part.display());
        node.extend(files(&part)?);
    }
    copy(&node, NODE, &out_dir.join("node"))?;

    let mut python = files(Path::new(PYTHON))?;
    python.retain(|file| file.extension().is_some_and(|extension| extension == "py" || extension == "wit"));
    copy(&python, PYTHON, &out_dir.join("python"))?;
    fs::write(out_dir.join("python").join(PYTHON_LIBRARY), python_library()?)
}

/// Afterwards `to` holds nothing else.
fn copy(files: &[PathBuf], from: &str, to: &Path) -> io::Result<()> {
    if to.exists() {
        fs::remove_dir_all(to)?;
    }
    for file in files {
        let copy = to.join(file.strip_prefix(from).map_err(io::Error::other)?);
        fs::create_dir_all(copy.parent().unwrap_or(to))?;
        fs::copy(file, copy)?;
    }
    Ok(())
}

fn python_library() -> io::Result<Vec<u8>> {
    let parts = files(&Path::new(PYTHON).join("native"))?.into_iter().map(fs::read_to_string);
    let parts = parts.collect::<io::Result<String>>()?;
    let imports = assemble(&fs::read_to_string(Path::new(PYTHON).join("native-imports.wat"))?)?;
    let imports = String::from_iter(imports.iter().map(|byte| format!("\\{byte:02x}")));
    assemble(&format!(r#"(module {parts} (@custom "component-type" "{imports}"))"#))
}

/// The error's text shows the line.
fn assemble(text: &str) -> io::Result<Vec<u8>> {
    wat::parse_str(text).map_err(|error| io::Error::other(error.to_string()))
}

/// In the order of their paths.
fn files(path: &Path) -> io::Result<Vec<PathBuf>> {
    if !path.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let mut found = Vec::new();
    for entry in fs::read_dir(path)? {
        found.extend(files(&entry?.path())?);
    }
    found.sort();
    Ok(found)
}
