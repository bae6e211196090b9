use std::fs;

use sha2::{Digest, Sha256};

use crate::support::{Flavour, Project, assert_contains};

#[test]
fn a_plain_module_is_reported_without_being_run() {
    let project = Project::new();
    let wasm = wat::parse_str(r#"(module (import "env" "b\1b[2J\n" (func)) (import "env" "a" (func)))"#).unwrap();
    project.write("tool.wasm", &wasm);
    let expected = [
        "flavour   WASI preview 1 module",
        &format!("size      {} B", wasm.len()),
        &format!("digest    sha256:{:x}", Sha256::digest(&wasm)),
        "signer    none",
        "imports   env",
        "            a",
        "            b [2J ",
        "manifest  not sealed; `executa-wasm describe` runs the module to ask for it\n",
    ];
    assert_eq!(project.run(&["inspect", "tool.wasm"]).ok(), expected.join("\n"));
}

#[test]
fn a_signed_component_shows_its_own_imports_its_manifest_and_its_signer() {
    let project = Project::with_puppet(Flavour::Preview2, "");
    project.run(&["keygen", "release.key", "--no-password"]).ok();
    project.run(&["sign", "tool.wasm", "--key", "release.key", "--name", "notes"]).ok();
    let public_key = fs::read_to_string(project.path("release.key.pub")).unwrap();
    let key_id = public_key.lines().next().unwrap().rsplit(' ').next().unwrap();

    let report = project.run(&["inspect", "tool.wasm"]).ok();
    let signer = format!(r#"signer    key {key_id:0>16}, for module "notes" version "1.0.0" (not verified"#);
    for part in ["WASI preview 2 component", " wasi:cli/stdin@0.2", r#""name": "puppet""#, &signer] {
        assert_contains(&report, part);
    }
    assert!(!report.contains("wasi_snapshot_preview1"), "{report}");
}

#[test]
fn a_file_that_is_no_module_is_named_with_its_fault() {
    let project = Project::new();
    project.write("text.wasm", "hello");
    project.write("damaged.wasm", b"\0asm\x01\0\0\0\x02\x01\x05");
    assert_contains(&project.run(&["inspect", "text.wasm"]).failed(1), "text.wasm: it is not WebAssembly");
    assert_contains(&project.run(&["inspect", "damaged.wasm"]).failed(1), "cannot inspect damaged.wasm");
    assert_contains(&project.run(&["inspect", "."]).failed(2), "give a .wasm file, a config file, or a folder");
}
