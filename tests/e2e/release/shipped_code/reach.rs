//! Shipped code serves only the module that it was made from, and only its own archive can supply it.

use std::fs;

use serde_json::json;
use sha2::{Digest, Sha256};

use super::{COMPILER, FOUND, Installed, assert_compiled, assert_shipped, code_in, module, project_with, serve};
use crate::compiling::modules::large;
use crate::module_trees::{tree, with_files};
use crate::release::fixtures::{self, seal};
use crate::support::{BINARY, Finished, Flavour, Host, assert_contains, manifest, puppet_version, sealed};

fn code(version: &str) -> Vec<u8> {
    large(puppet_version(Flavour::Preview1, version))
}

#[test]
fn an_update_gets_it_only_if_its_code_is_the_same() {
    let project = project_with(&module(Flavour::Preview1, "1.0.0"), "");
    let (server, key) = (fixtures::serve(project.outside("")), seal(&project, "tool.wasm"));
    let url = format!("{}/release/offered.wasm", server.origin());
    project.configure(&format!("update = {{ url = '{url}', every = '20ms' }}\n[trust]\nkeys = ['{key}']"));
    let installed = Installed::from(project);
    let update = |host: &mut Host, wasm, version: &str| {
        let project = &installed.project;
        project.write("tool.wasm", sealed(wasm, &manifest(version, &["do"])));
        seal(project, "tool.wasm");
        fs::rename(project.path("tool.wasm"), project.outside("offered.wasm")).unwrap();
        host.module_where("tool", |module| module["version"] == version && module["status"] == "ready");
    };

    let mut host = Host::start(&mut installed.command());
    update(&mut host, with_files(code("1.0.0"), &[], "", &[("app", tree(&[("new", "file")]))]), "1.1.0");
    assert_eq!(host.steps(json!([["read_file", "/app/new"]])), json!(["file"]));
    assert_shipped(&host.finish());

    let mut host = Host::start(&mut installed.command());
    update(&mut host, code("other"), "1.2.0");
    assert_eq!(host.steps(json!([["version"]])), json!(["other"]));
    host.await_log(COMPILER);
}

#[test]
fn a_swapped_module_with_other_code_does_not_get_it_even_under_its_name() {
    let installed = Installed::puppet("");
    let shipped = installed.code();
    let [own, other] = ["1.0.0", "other"].map(|version| format!("{:x}", Sha256::digest(code(version))));
    fs::copy(&shipped, shipped.to_str().unwrap().replace(&own, &other)).unwrap();
    let mut host = Host::start(&mut installed.command());
    host.await_log(FOUND);

    let swapped = installed.project.write("next.wasm", sealed(code("other"), &manifest("2.0.0", &["do"])));
    fs::rename(swapped, installed.root.join("modules/tool.wasm")).unwrap();
    host.await_log("is ignored");
    host.module_where("tool", |module| module["version"] == "2.0.0" && module["status"] == "ready");
    assert_eq!(host.steps(json!([["version"]])), json!(["other"]));
}

#[test]
fn a_host_loads_no_code_beside_a_config_or_a_module_nor_a_copy_of_anothers() {
    let installed = Installed::puppet("");
    let (root, code) = (&installed.root, installed.code());
    for folder in [root.clone(), root.join("modules")] {
        fs::copy(&code, folder.join(code.file_name().unwrap())).unwrap();
    }
    assert_compiled(&serve(installed.cold(BINARY).env("EXECUTA_HOME", root), "1.0.0"));
    assert_compiled(&serve(installed.cold(BINARY).arg("run").arg(root.join("modules/tool.wasm")), "1.0.0"));

    let mut elsewhere = installed.cold(BINARY);
    assert_shipped(&serve(&mut installed.command(), "1.0.0"));
    assert_compiled(&serve(elsewhere.arg("run").arg(root), "1.0.0"));
}

#[test]
fn a_host_loads_its_code_for_no_config_but_that_of_its_archive() {
    let installed = Installed::puppet("");
    fs::copy(installed.root.join("executa-wasm.toml"), installed.root.join("other.toml")).unwrap();
    for target in [installed.project.folder(), installed.root.join("other.toml")] {
        assert_compiled(&serve(installed.command().arg("run").arg(target), "1.0.0"));
    }
}

#[test]
fn no_guest_can_write_beside_the_host() {
    let project = project_with(
        &module(Flavour::Preview1, "1.0.0"),
        "mounts = [{ setting = 'NOTES', guest = '/notes', write = true }, { host = 'bin', guest = '/data' }]",
    );
    project.write("bin/planted.cwasm", "data");
    let installed = Installed::from(project);
    assert_eq!(code_in(&installed.root.join("data/bin")).len(), 1);
    assert!(!installed.code().ends_with("planted.cwasm"));

    let mut host = Host::start(&mut installed.command());
    let id = host.begin_steps(json!([]), json!({ "credentials": { "NOTES": installed.root.join("bin") } }));
    assert_contains(&host.response(id)["error"].to_string(), "would let the tool change the executable");

    let config = "[modules.tool]\npath = 'modules/tool.wasm'\nmounts = [{ host = 'bin', guest = '/b', write = true }]";
    fs::write(installed.root.join("executa-wasm.toml"), config).unwrap();
    assert_contains(&Finished::of(&mut installed.command()).failed(2), "is writable and holds the executable");
}

#[cfg(unix)]
#[test]
fn a_link_or_a_file_that_others_can_change_is_ignored() {
    use std::os::unix::fs::{PermissionsExt, chown};
    let installed = Installed::puppet("");
    let (file, moved) = (installed.code(), installed.project.outside("moved"));
    let assert_ignored = |cause: &str| {
        let log = serve(&mut installed.command(), "1.0.0");
        assert_compiled(&log);
        assert_contains(&log, cause);
    };
    fs::set_permissions(&file, PermissionsExt::from_mode(0o646)).unwrap();
    assert_ignored("someone who cannot change the host can change it");
    fs::set_permissions(&file, PermissionsExt::from_mode(0o644)).unwrap();

    fs::rename(&file, &moved).unwrap();
    crate::support::symlink(&moved, &file).unwrap();
    assert_ignored("not a regular file");
    fs::rename(&moved, &file).unwrap();

    // Only root can give a file away.
    if chown(&file, Some(rustix::process::geteuid().as_raw() + 1), None).is_ok() {
        assert_ignored("someone who cannot change the host can change it");
    }
}
