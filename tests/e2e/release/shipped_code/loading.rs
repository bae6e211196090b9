//! A first start from shipped code, and what becomes of code that does not fit.

use std::fs;
use std::path::Path;
use std::process::Command;

use memchr::memmem;
use serde_json::json;

use super::{FOUND, Installed, assert_compiled, assert_shipped, code_in, module, project_with, serve};
use crate::release::fixtures::{files_in, own_platform, seal};
use crate::support::{Finished, Flavour, Host, assert_contains, failure, in_both_flavours, repository};

in_both_flavours!(a_first_start_compiles_nothing);

fn a_first_start_compiles_nothing(flavour: Flavour) {
    // The puppet has no use for threads, and so runs on the ordinary engine.
    let installed = Installed::from(project_with(&module(flavour, "1.0.0"), "threads = true"));
    let mut command = installed.command();
    for _ in 0..2 {
        assert_shipped(&serve(&mut command, "1.0.0"));
        assert_eq!(code_in(&installed.cache()).len(), 1);
    }
    assert_contains(&failure(&Host::start(&mut command).try_steps(json!([["recurse"]])), "GUEST_TRAP"), "overflow");

    fs::write(&code_in(&installed.cache())[0], "a damaged copy").unwrap();
    assert_shipped(&serve(&mut command, "1.0.0"));
    let log = serve(command.env("EXECUTA_WASM_CACHE_DIR", "tool.wasm/cache"), "1.0.0");
    assert_shipped(&log);
    assert_contains(&log, "cannot be used");
}

#[test]
fn a_python_tool_with_threads_starts_on_shipped_code() {
    let project = project_with(&[], "");
    ["tool.wasm", "executa-wasm.toml"].iter().for_each(|file| fs::remove_file(project.path(file)).unwrap());
    let source = repository().join("tests/projects/python-threads/.");
    Finished::of(Command::new("cp").arg("-R").arg(source).arg(project.folder())).ok();
    project.run(&["build", "--entry", "plugin.py"]).ok();
    let installed = Installed::from(project);
    let mut host = Host::start(&mut installed.command());
    assert_eq!(host.invoke("executor", json!({}))["result"]["success"], true);
    assert_shipped(&host.finish());
}

#[test]
fn signed_modules_with_the_same_code_share_one_file_and_are_still_verified() {
    let project = project_with(&[], "");
    let mut config = "[executa]\nname = 'both'\nversion = '1.0.0'\ndescription = 'Both.'\n".to_owned();
    let mut key = String::new();
    for name in ["a", "b"] {
        project.write(&format!("{name}.wasm"), module(Flavour::Preview1, "1.0.0"));
        config += &format!("[modules.{name}]\npath = '{name}.wasm'\ntool_prefix = '{name}_'\n");
    }
    project.write("executa-wasm.toml", &config);
    ["a.wasm", "b.wasm"].iter().for_each(|file| key = seal(&project, file));
    project.write("executa-wasm.toml", format!("{config}[trust]\nkeys = ['{key}']"));
    let installed = Installed::from(project);
    installed.code();

    let mut host = Host::start(&mut installed.command());
    for tool in ["a_do", "b_do"] {
        assert_eq!(host.invoke(tool, json!({ "steps": [] }))["result"]["success"], true);
    }
    assert_shipped(&host.finish());
    assert_eq!(code_in(&installed.cache()).len(), 1);

    fs::write(installed.root.join("modules/b.wasm"), module(Flavour::Preview1, "1.0.0")).unwrap();
    let mut host = Host::start(&mut installed.command());
    assert_contains(&host.module_where("b", |module| module["status"] == "error").to_string(), "not signed");
}

/// Ends `code` as the documented format does for this file.
fn with_checksum(code: &[u8], file: &Path) -> Vec<u8> {
    let checksum = crc32fast::hash(&[file.file_name().unwrap().as_encoded_bytes(), code].concat());
    [code, &checksum.to_le_bytes()].concat()
}

#[test]
fn code_that_is_damaged_or_does_not_fit_costs_a_compile() {
    let installed = Installed::puppet("");
    let (file, whole) = (installed.code(), fs::read(installed.code()).unwrap());
    let code = &whole[..whole.len() - 4];
    assert!(with_checksum(code, &file) == whole);

    let mut flipped = whole.clone();
    flipped[20_000] ^= 1;
    let for_platform = |platform: &str| {
        let archive = installed.project.run(&["pack", "--hosts", "../hosts", "--platform", platform]).ok();
        files_in(Path::new(archive.trim())).into_iter().find(|(path, _)| path.ends_with(".cwasm")).unwrap().1.1
    };
    let is_arm = cfg!(target_arch = "aarch64");
    let other_cpu = if is_arm { "linux-x86_64" } else { "linux-aarch64" };
    let other_system = match own_platform().as_str() {
        "linux-aarch64" => "darwin-arm64",
        "darwin-arm64" => "linux-aarch64",
        _ => "windows-x86_64",
    };
    // The code asks for a feature of the other architecture, which this CPU is sure to lack.
    let (own, foreign) = if is_arm { ("has_fp16", "has_avx2") } else { ("has_avx2", "has_fp16") };
    let (mut demanding, flag) = (code.to_vec(), format!("{foreign}\x02\x01"));
    demanding[memmem::find(code, own.as_bytes()).unwrap()..][..flag.len()].copy_from_slice(flag.as_bytes());

    for (content, cause) in [
        (flipped, "damaged"),
        (whole[..whole.len() / 2].into(), "cut short"),
        (Vec::new(), "cut short"),
        (for_platform(other_cpu), "compiled for architecture"),
        (for_platform(other_system), "compiled for operating system"),
        (with_checksum(&demanding, &file), foreign),
    ] {
        fs::write(&file, content).unwrap();
        let log = serve(&mut installed.command(), "1.0.0");
        assert_compiled(&log);
        assert_contains(log.lines().find(|line| line.contains("is ignored")).unwrap(), cause);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn with_little_address_space_the_module_is_compiled() {
    let installed = Installed::puppet("");
    let mut command = installed.cold("sh");
    let log = serve(command.args(["-c", "ulimit -v 3000000 && exec \"$0\""]).arg(installed.entrypoint()), "1.0.0");
    assert_compiled(&log);
    assert_contains(&log, "`ulimit -v`");
}

#[test]
fn overwriting_the_file_in_place_does_not_touch_a_running_host() {
    let installed = Installed::puppet("mode = 'fresh'");
    let mut host = Host::start(&mut installed.command());
    host.await_log(FOUND);
    let size = installed.code().metadata().unwrap().len() as usize;
    for content in [vec![0xcc; size], Vec::new()] {
        fs::write(installed.code(), content).unwrap();
        assert_eq!(host.steps(json!([["version"]])), json!(["1.0.0"]));
    }
    assert_shipped(&host.finish());
}
