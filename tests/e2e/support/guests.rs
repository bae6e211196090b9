//! Builds guests, each once for the whole run.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;
use std::process::Command;
use std::sync::{Arc, Mutex, OnceLock};

use serde_json::Value;

use super::{repository, shared_folder};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flavour {
    Preview1,
    Preview2,
}

/// The scriptable guest in tests/guests.
pub fn puppet(flavour: Flavour) -> Vec<u8> {
    fs::read(rust_guest("test-guests", "puppet", Some(flavour))).unwrap()
}

/// The puppet with other settings in its data, which makes it a different module.
pub fn puppet_variant(flavour: Flavour, settings: Value) -> Vec<u8> {
    let mut wasm = puppet(flavour);
    let start = memchr::memmem::find(&wasm, b"@VARIANT@{}").unwrap() + "@VARIANT@".len();
    let settings = settings.to_string();
    assert!(settings.len() < 1000);
    wasm[start..][..settings.len()].copy_from_slice(settings.as_bytes());
    wasm
}

/// The puppet as another version of itself.
pub fn puppet_version(flavour: Flavour, version: &str) -> Vec<u8> {
    puppet_variant(flavour, serde_json::json!({ "manifest": { "version": version } }))
}

/// Adds a manifest by the documented format, with no help from the host.
pub fn sealed(mut wasm: Vec<u8>, manifest: &Value) -> Vec<u8> {
    use wasm_encoder::Section;
    let data = manifest.to_string().into_bytes().into();
    wasm_encoder::CustomSection { name: "executa.manifest.v1".into(), data }.append_to(&mut wasm);
    wasm
}

/// A valid manifest with these tools.
pub fn manifest(version: &str, tools: &[&str]) -> Value {
    use serde_json::json;
    let tools: Vec<_> =
        tools.iter().map(|name| json!({ "name": name, "description": "A tool.", "parameters": [] })).collect();
    json!({ "name": "tool", "version": version, "description": "Tools.", "host_capabilities": ["aps.kv"], "tools": tools })
}

/// Builds a program of this workspace: natively, if no flavour is given.
pub fn rust_guest(package: &str, program: &str, flavour: Option<Flavour>) -> PathBuf {
    let target = flavour.map(|flavour| if flavour == Flavour::Preview1 { "wasm32-wasip1" } else { "wasm32-wasip2" });
    let folder = shared_folder("guests");
    let mut cargo = Command::new(env!("CARGO"));
    cargo.current_dir(repository()).args([
        "build",
        "--quiet",
        "--locked",
        "--release",
        "-p",
        package,
        "--bin",
        program,
    ]);
    cargo.arg("--target-dir").arg(&folder).args(target.iter().flat_map(|target| ["--target", target]));
    let extension = if flavour.is_some() { "wasm" } else { std::env::consts::EXE_EXTENSION };
    build_once(folder.join(target.unwrap_or_default()).join("release").join(program).with_extension(extension), cargo)
}

/// Builds the Go program in a folder of this repository with the plain compiler.
pub fn go_guest(folder: &str) -> PathBuf {
    let output = shared_folder("guests").join(folder.replace('/', "-")).with_extension("wasm");
    let mut go = Command::new("go");
    go.current_dir(repository().join(folder)).envs([("GOOS", "wasip1"), ("GOARCH", "wasm")]);
    go.args(["build", "-buildvcs=false", "-trimpath", "-o"]).arg(&output);
    build_once(output, go)
}

fn build_once(output: PathBuf, mut command: Command) -> PathBuf {
    static BUILT: Mutex<BTreeMap<PathBuf, Arc<OnceLock<()>>>> = Mutex::new(BTreeMap::new());
    let once = BUILT.lock().unwrap().entry(output.clone()).or_default().clone();
    once.get_or_init(|| {
        let finished = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}; run `make test`"));
        assert!(finished.status.success(), "{command:?}:\n{}", String::from_utf8_lossy(&finished.stderr));
    });
    output
}
