//! What a guest can reach on disk, and how much of it.

use std::fs;

use serde_json::{Value, json};

use crate::support::{
    BINARY, Finished, Flavour, Host, Project, assert_contains, failure, in_both_flavours, outputs, puppet, symlink,
};

const MOUNTS: &str = "mounts = [{ host = 'in', guest = '/in' }, { host = 'out', guest = '/out', write = true }]";

in_both_flavours!(
    no_path_leads_out_of_a_mount,
    a_read_only_mount_cannot_be_changed_by_any_route,
    one_instance_cannot_see_anothers_tmp,
);
#[cfg(target_os = "linux")]
in_both_flavours!(opening_files_without_end_costs_only_that_instance);

fn mounted(flavour: Flavour) -> Project {
    let project = Project::with_puppet(flavour, MOUNTS);
    project.write("in/file", "original");
    project.write("out/own", "own");
    project.write("private", "private");
    project
}

#[track_caller]
fn assert_all_fail(host: &mut Host, steps: Value) {
    for (step, output) in steps.as_array().unwrap().iter().zip(host.steps(steps.clone()).as_array().unwrap()) {
        assert!(output["error"].is_string(), "{step} gave {output}");
    }
}

fn no_path_leads_out_of_a_mount(flavour: Flavour) {
    let project = mounted(flavour);
    symlink("../private", project.path("in/relative")).unwrap();
    symlink(project.path("private"), project.path("in/absolute")).unwrap();
    symlink("file", project.path("in/inside")).unwrap();
    let mut host = project.host();
    let steps = json!([
        ["read_file", "/in/inside"],
        ["write_file", "/out/new", "new"],
        ["symlink", "../private", "/out/made"],
        ["symlink", "..", "/out/up"]
    ]);
    assert_eq!(host.steps(steps)[0], "original");
    assert_all_fail(
        &mut host,
        json!([
            ["read_file", "/in/../private"],
            ["read_file", project.path("private")],
            ["read_file", "/in/relative"],
            ["read_file", "/in/absolute"],
            ["read_file", "/out/made"],
            ["write_file", "/out/made", "changed"],
            ["write_file", "/out/up/private", "changed"],
            ["write_file", "/out/../escaped", ""],
            ["rename", "/out/own", "/out/../escaped"],
            ["list", "/"],
            ["list", "/home/.."],
            ["list", "/tmp/.."],
        ]),
    );
    assert_eq!(fs::read_to_string(project.path("out/new")).unwrap(), "new");
    assert_eq!(fs::read_to_string(project.path("private")).unwrap(), "private");
    assert!(!project.path("escaped").exists());
}

fn a_read_only_mount_cannot_be_changed_by_any_route(flavour: Flavour) {
    let project = mounted(flavour);
    assert_all_fail(
        &mut project.host(),
        json!([
            ["write_file", "/in/file", "changed"],
            ["append", "/in/file", "x", 1],
            ["truncate", "/in/file"],
            ["set_length", "/in/file", 1],
            ["remove", "/in/file"],
            ["create_new", "/in/new"],
            ["make_folder", "/in/folder"],
            ["symlink", "file", "/in/link"],
            ["rename", "/in/file", "/out/moved"],
            ["rename", "/out/own", "/in/file"],
            ["hard_link", "/in/file", "/out/linked"],
            ["hard_link", "/in/file", "/home/linked"],
            ["hard_link", "/out/own", "/in/linked"],
        ]),
    );
    assert_eq!(fs::read_to_string(project.path("in/file")).unwrap(), "original");
    assert_eq!(
        (fs::read_dir(project.path("in")).unwrap().count(), fs::read_dir(project.path("out")).unwrap().count()),
        (1, 1)
    );
}

fn one_instance_cannot_see_anothers_tmp(flavour: Flavour) {
    let project = Project::with_puppet(flavour, "mode = 'pool'");
    let mut host = project.host();
    let held = host.begin_steps(
        json!([["write_file", "/tmp/mine", "x"], ["call", "storage/get", {}], ["list", "/tmp"]]),
        json!({}),
    );
    let call = host.reverse_call();
    assert_eq!(host.steps(json!([["list", "/tmp"]])), json!([[]]));
    assert_all_fail(&mut host, json!([["read_file", "/tmp/../0/mine"]]));
    host.reply(&call, json!({}));
    assert_eq!(outputs(&host.response(held))[2], json!(["mine"]));
}

#[test]
fn a_home_lasts_and_belongs_to_one_module_of_one_config() {
    let project = Project::new();
    project.write("a.wasm", puppet(Flavour::Preview1));
    project.write("b.wasm", puppet(Flavour::Preview1));
    let config = crate::several_modules::config(&[("a", ""), ("b", "tool_prefix = 'b_'")]);
    project.write("executa-wasm.toml", &config);
    project.write("other.toml", &config);
    project.host().steps(json!([["write_file", "/home/diary", "dear"]]));

    let mut host = Host::start(project.command().args(["run", "../project/executa-wasm.toml"]));
    assert_eq!(host.steps(json!([["read_file", "/home/diary"]])), json!(["dear"]));
    let others = outputs(
        &host.invoke("b_do", json!({ "steps": [["list", "/home"], ["read_file", "/home/../../a/home/diary"]] })),
    );
    assert!(others[0] == json!([]) && others[1]["error"].is_string(), "{others}");
    // Both modules call themselves "puppet", and so does this one.
    assert_eq!(
        Host::start(project.command().args(["run", "other.toml"])).steps(json!([["list", "/home"]])),
        json!([[]])
    );
}

#[test]
fn mounts_that_would_undo_the_sandbox_are_refused() {
    let project = Project::new();
    for file in ["code/tool.wasm", "data/inner/file", "linked/file"] {
        project.write(file, "");
    }
    fs::create_dir_all(project.state().join("local")).unwrap();
    symlink(project.state(), project.path("to-state")).unwrap();
    symlink("../linked", project.path("data/link")).unwrap();
    symlink("../code/tool.wasm", project.path("linked/tool.wasm")).unwrap();
    let binary_folder = std::path::Path::new(BINARY).parent().unwrap().display().to_string();
    let mount = |host: &str, write| format!("{{ host = '{host}', guest = '/m{}', write = {write} }}", host.len());
    for (mounts, cause) in [
        (mount("..", false), "overlaps the host's cache folder"),
        (mount("../state/local", false), "overlaps the host's state folder"),
        (mount("to-state", false), "overlaps the host's state folder"),
        (format!("{}, {}", mount("data", true), mount("data/inner", false)), "lies inside the writable mount"),
        (format!("{}, {}", mount("data/link", false), mount("data", true)), "lies inside the writable mount"),
        (mount(".", true), "is writable and holds the config"),
        (mount("code", true), "is writable and holds a module"),
        (mount("linked", true), "is writable and holds a module"),
        (mount(&binary_folder, true), "is writable and holds the executable"),
        (mount("data/inner/file", false), "is a file, and only folders can be mounted"),
        (mount("missing", false), "create the folder"),
    ] {
        project.write("executa-wasm.toml", format!("[modules.tool]\npath = 'linked/tool.wasm'\nmounts = [{mounts}]"));
        let finished =
            Finished::of(project.command().arg("run").env("EXECUTA_WASM_CACHE_DIR", project.outside("cache/not/made")));
        assert_contains(&finished.failed(2), cause);
    }
    project.write(
        "executa-wasm.toml",
        format!("[modules.tool]\npath = 'code/tool.wasm'\nmounts = [{}, {}]", mount(".", false), mount("data", true)),
    );
    project.run(&["run"]).ok();
}

#[cfg(target_os = "linux")]
fn opening_files_without_end_costs_only_that_instance(flavour: Flavour) {
    let project = Project::with_puppet(flavour, "mode = 'pool'");
    let mut host = Host::start(project.program("sh").args(["-c", "ulimit -n 1024 && exec \"$0\" run", BINARY]));
    let held = host.begin_steps(json!([["call", "storage/get", {}], ["write_file", "/tmp/a", ""]]), json!({}));
    let call = host.reverse_call();
    let message = failure(&host.try_steps(json!([["forever", [["leak_handle", "/tmp/a"]]]])), "GUEST_TRAP");
    assert_contains(&message, "more than 64 files and other handles");
    assert!(host.usage().descriptors < 40);
    host.reply(&call, json!({}));
    assert_eq!(outputs(&host.response(held))[1], json!(null));
}

#[test]
fn tmp_folders_are_removed_also_after_a_killed_host() {
    let project = Project::with_puppet(Flavour::Preview1, "");
    let mut living = project.host();
    living.steps(json!([["write_file", "/tmp/kept", "kept"]]));
    let with_one_host = project.scratch_entries();
    project.host().steps(json!([
        ["write_file", "/tmp/left", ""],
        ["symlink", "..", "/tmp/up"],
        ["nest", "/tmp/deep", 100]
    ]));
    assert!(project.scratch_entries() > with_one_host);

    let mut next = project.host();
    next.steps(json!([]));
    next.health_where(|_| project.scratch_entries() == with_one_host + 3);
    next.finish();
    assert_eq!(living.steps(json!([["read_file", "/tmp/kept"]])), json!(["kept"]));
    // Folders nested too deep to measure count as a full disk, and are still removed.
    failure(&living.try_steps(json!([["nest", "/tmp/deep", 3000], ["spin"]])), "GUEST_DISK_LIMIT");
    living.finish();
    assert_eq!(project.scratch_entries(), 0);
}

#[test]
fn state_is_found_where_the_documented_layout_puts_it() {
    use sha2::{Digest, Sha256};

    let project = Project::with_puppet(Flavour::Preview1, "");
    for (target, module) in [("executa-wasm.toml", "tool"), ("tool.wasm", "bare")] {
        let path = project.path(target).canonicalize().unwrap();
        let hash = format!("{:x}", Sha256::digest(path.to_str().unwrap()));
        project.write(&format!("../state/local/{}/modules/{module}/home/kept", &hash[..32]), module);
        let mut host = Host::start(project.command().args(["run", target]));
        assert_eq!(host.steps(json!([["read_file", "/home/kept"]])), json!([module]));
    }
}
