//! The compile cache, and machines that are short of something.

use std::fs;
#[cfg(unix)]
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::Command;

use serde_json::json;

use crate::support::{
    Flavour, Host, Project, assert_contains, code_in, failure, in_both_flavours, manifest, puppet, puppet_version,
    sealed,
};

in_both_flavours!(
    a_damaged_or_foreign_cache_entry_costs_a_compile,
    a_small_module_in_the_cache_is_ready_before_the_first_request,
    two_hosts_can_fill_one_cache_at_once,
);
#[cfg(unix)]
in_both_flavours!(an_unusable_cache_folder_costs_a_compile);
#[cfg(target_os = "linux")]
in_both_flavours!(it_runs_with_little_address_space, it_runs_with_no_home_and_an_odd_path);

fn with_cache(project: &Project, cache: &Path) -> Command {
    let mut command = project.command();
    command.arg("run").env("EXECUTA_WASM_CACHE_DIR", cache).env("EXECUTA_WASM_LOG", "debug");
    command
}

/// Runs one call, and gives the log.
fn serve(command: &mut Command) -> String {
    let mut host = Host::start(command);
    assert_eq!(host.steps(json!([["version"]])), json!(["1.0.0"]));
    host.finish()
}

fn a_damaged_or_foreign_cache_entry_costs_a_compile(flavour: Flavour) {
    let project = Project::with_puppet(flavour, "");
    let (cache, other_cache) = (project.outside("cache"), project.outside("other"));
    assert_contains(&serve(&mut with_cache(&project, &cache)), "compiled");
    assert_contains(&serve(&mut with_cache(&project, &cache)), "in the cache");
    #[cfg(unix)]
    assert_eq!(cache.metadata().unwrap().permissions().mode() & 0o777, 0o700);

    let other = Project::with_module(&puppet_version(flavour, "6.6.6"), "");
    Host::start(&mut with_cache(&other, &other_cache)).steps(json!([]));
    let entry = code_in(&cache).remove(0);
    let mut flipped = fs::read(&entry).unwrap();
    flipped[20_000] ^= 1;
    for damage in [flipped, Vec::new(), fs::read(&code_in(&other_cache)[0]).unwrap()] {
        fs::write(&entry, damage).unwrap();
        assert_contains(&serve(&mut with_cache(&project, &cache)), "compiled");
    }
    assert_contains(&serve(&mut with_cache(&project, &cache)), "in the cache");
}

fn a_small_module_in_the_cache_is_ready_before_the_first_request(flavour: Flavour) {
    let project = Project::with_module(&sealed(puppet(flavour), &manifest("1.0.0", &["do"])), "");
    project.host().steps(json!([]));
    assert_eq!(project.host().request("health", json!({}))["result"]["status"], "ready");
}

#[cfg(unix)]
#[test]
fn a_small_module_and_its_code_are_read_again_once_they_change_in_place() {
    let project = Project::with_puppet(Flavour::Preview1, "");
    let (cache, began) = (project.outside("cache"), std::time::Instant::now());
    // Each gets a note from the first start that finds it old enough.
    while fs::read_dir(cache.join("digests")).map_or(0, Iterator::count) < 2 {
        assert!(began.elapsed() < crate::support::PATIENCE);
        serve(&mut with_cache(&project, &cache));
    }
    assert_contains(&serve(&mut with_cache(&project, &cache)), "in the cache");

    let overwrite = |path: &Path, bytes: Vec<u8>| {
        let before = path.metadata().unwrap();
        assert_eq!(before.len(), bytes.len() as u64);
        fs::write(path, bytes).unwrap();
        fs::File::open(path).unwrap().set_modified(before.modified().unwrap()).unwrap();
    };
    let entry = code_in(&cache).remove(0);
    let mut flipped = fs::read(&entry).unwrap();
    flipped[20_000] ^= 1;
    overwrite(&entry, flipped);
    assert_contains(&serve(&mut with_cache(&project, &cache)), "compiled");

    overwrite(&project.path("tool.wasm"), puppet_version(Flavour::Preview1, "2.0.0"));
    assert_eq!(Host::start(&mut with_cache(&project, &cache)).steps(json!([["version"]])), json!(["2.0.0"]));
}

#[cfg(unix)]
fn an_unusable_cache_folder_costs_a_compile(flavour: Flavour) {
    let project = Project::with_puppet(flavour, "");
    let shared = project.outside("shared");
    serve(&mut with_cache(&project, &shared));
    fs::set_permissions(&shared, PermissionsExt::from_mode(0o777)).unwrap();
    // Below a file, not even root can make a folder.
    for (cache, cause) in
        [(project.path("tool.wasm/cache"), "Not a directory"), (shared, "another user can write to it")]
    {
        let log = serve(&mut with_cache(&project, &cache));
        assert_contains(&log, cause);
        assert_contains(&log, "compiled");
    }
}

fn two_hosts_can_fill_one_cache_at_once(flavour: Flavour) {
    let project = Project::with_puppet(flavour, "");
    let cache = project.outside("cache");
    std::thread::scope(|scope| (0..2).for_each(|_| drop(scope.spawn(|| serve(&mut with_cache(&project, &cache))))));
    assert_eq!(code_in(&cache).len(), 1);
    assert_contains(&serve(&mut with_cache(&project, &cache)), "in the cache");
}

#[cfg(target_os = "linux")]
fn it_runs_with_little_address_space(flavour: Flavour) {
    let project = Project::with_puppet(flavour, "mode = 'pool'");
    let mut host =
        Host::start(project.program("sh").args(["-c", "ulimit -v 3000000 && exec \"$0\" run", crate::support::BINARY]));
    let steps = json!([["allocate", 50 << 20], ["call", "storage/get", {}]]);
    let held: Vec<_> = (0..8).map(|_| (host.begin_steps(steps.clone(), json!({})), host.reverse_call())).collect();
    for (id, call) in held {
        host.reply(&call, json!({}));
        assert_eq!(host.response(id)["result"]["success"], true);
    }
    assert_contains(&failure(&host.try_steps(json!([["recurse"]])), "GUEST_TRAP"), "stack overflow");
}

#[cfg(target_os = "linux")]
fn it_runs_with_no_home_and_an_odd_path(flavour: Flavour) {
    let project = Project::new();
    project.write("mön dossier/工具 1.wasm", puppet(flavour));
    project.write("mön dossier/executa-wasm.toml", "[modules.'outil-é']\npath = '工具 1.wasm'");
    let workspace = project.outside("wörk space");
    let cache = crate::support::shared_folder("cache");
    // With no variable at all the host would use this user's real folders, which a test must not.
    for (name, value) in
        [("ANNA_WORKSPACE_DIR", &workspace), ("XDG_DATA_HOME", &workspace), ("HOME", &project.outside("missing"))]
    {
        let mut command = project.command();
        command
            .args(["run", "mön dossier"])
            .env_clear()
            .env("EXECUTA_WASM_CACHE_DIR", &cache)
            .env("TMPDIR", project.folder());
        for _ in 0..2 {
            Host::start(command.env(name, value)).steps(json!([["append", "/home/ü", "x", 1]]));
        }
        let kept = Host::start(&mut command).steps(json!([["read_file", "/home/ü"], ["remove", "/home/ü"]]));
        assert_eq!(kept[0], "xx", "{name}");
    }
    assert!(workspace.join("executa-wasm/local").is_dir() && !project.outside("missing").exists());
}

#[cfg(target_os = "linux")]
#[test]
fn with_no_home_a_state_folder_that_another_user_could_have_planted_is_not_used() {
    let project = Project::with_puppet(Flavour::Preview1, "");
    let planted = project.path(&format!("executa-wasm-{}", rustix::process::geteuid().as_raw()));
    fs::create_dir(&planted).unwrap();
    fs::set_permissions(&planted, PermissionsExt::from_mode(0o777)).unwrap();
    let mut command = project.command();
    command.arg("run").env_remove("EXECUTA_WASM_STATE_DIR").env_remove("XDG_DATA_HOME");
    serve(command.env("HOME", project.outside("missing")).env("TMPDIR", project.folder()));
    assert_eq!(fs::read_dir(planted).unwrap().count(), 0);
}

#[test]
fn an_unwritable_state_folder_is_explained() {
    let project = Project::with_puppet(Flavour::Preview1, "");
    let mut host =
        Host::start(project.command().arg("run").env("EXECUTA_WASM_STATE_DIR", project.path("tool.wasm/state")));
    assert_contains(&failure(&host.try_steps(json!([])), "MODULE_UNAVAILABLE"), "EXECUTA_WASM_STATE_DIR");
}

#[test]
fn a_large_module_serves_from_quick_code_until_optimised_code_is_ready() {
    let mut wasm = puppet(Flavour::Preview1);
    wasm_encoder::Section::append_to(
        &wasm_encoder::CustomSection { name: "padding".into(), data: vec![0; 1 << 20].into() },
        &mut wasm,
    );
    let project = Project::with_module(&wasm, "mode = 'pool'");
    let cache = project.outside("cache");
    let mut host = Host::start(&mut with_cache(&project, &cache));
    if cfg!(target_arch = "x86_64") {
        host.await_log("compiled Quick");
        host.steps(json!([["count"]]));
        host.await_log("now run optimised code");
    }
    host.steps(json!([]));
    // The instance with the quick code has made way.
    assert_eq!(host.steps(json!([["count"]])), json!([1]));
    assert_contains(&serve(&mut with_cache(&project, &cache)), "found Optimised");
}
