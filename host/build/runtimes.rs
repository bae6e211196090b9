//! Lays out what `build` puts around a Python program, and assembles the WebAssembly that is kept as text.

use std::path::{Path, PathBuf};
use std::{fs, io};

const PYTHON: &str = "../runtimes/python";
/// componentize-py links every library whose name ends like this one's.
const PYTHON_LIBRARY: &str = "_executa_native.cpython-314-wasm32-wasi.so";
const THREADS_GLUE: &str = "src/sandbox/threads/glue.wat";

pub fn lay_out(out_dir: &Path) -> io::Result<()> {
    println!("cargo::rerun-if-changed={PYTHON}");
    println!("cargo::rerun-if-changed={THREADS_GLUE}");
    fs::write(out_dir.join("threads_glue.wasm"), assemble(&fs::read_to_string(THREADS_GLUE)?)?)?;

    let python = out_dir.join("python");
    if python.exists() {
        fs::remove_dir_all(&python)?;
    }
    for file in files(Path::new(PYTHON))? {
        if file.extension().is_some_and(|extension| extension == "py" || extension == "wit") {
            let copy = python.join(file.strip_prefix(PYTHON).map_err(io::Error::other)?);
            fs::create_dir_all(copy.parent().unwrap_or(&python))?;
            fs::copy(&file, copy)?;
        }
    }
    fs::write(python.join(PYTHON_LIBRARY), python_library()?)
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
fn files(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        found.extend(if path.is_dir() { files(&path)? } else { vec![path] });
    }
    found.sort();
    Ok(found)
}
