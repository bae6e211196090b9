//! The host's own folders, removed while it runs or shared with another host.

use std::fs;

use serde_json::{Value, json};

use crate::module_trees::{module, tree};
use crate::support::{Flavour, Host, Project, assert_contains, in_both_flavours};

// Windows lets nobody remove a folder that is in use.
#[cfg(unix)]
in_both_flavours!(removed_folders_are_made_again_in_every_mode);
in_both_flavours!(files_taken_from_the_cache_are_put_back);

fn project_with_files(flavour: Flavour) -> Project {
    let trees = [("app", tree(&[("seed", "app")])), ("code", tree(&[("deep/er", "code"), ("other", "")]))];
    Project::with_module(&module(flavour, &[], "", &trees), "")
}

fn host_with_its_own_cache(project: &Project, mode: &str) -> Host {
    project.configure(&format!("mode = '{mode}'"));
    Host::start(project.command().arg("run").env("EXECUTA_WASM_CACHE_DIR", project.outside("cache")))
}

fn use_every_folder(host: &mut Host) {
    let mut steps = Vec::from_iter(["/tmp/a", "/home/a", "/app/a"].map(|path| json!(["write_file", path, "x"])));
    // The sleep makes this call outlast the moment for which the host trusts its last look.
    steps.extend([json!(["read_file", "/app/seed"]), json!(["read_file", "/.code/deep/er"])]);
    steps.extend([json!(["remove", "/tmp/a"]), json!(["sleep", 2])]);
    assert_eq!(host.steps(Value::from(steps)), json!([null, null, null, "app", "code", null, null]));
}

#[cfg(unix)]
fn removed_folders_are_made_again_in_every_mode(flavour: Flavour) {
    let project = project_with_files(flavour);
    for mode in ["serial", "shared", "pool", "fresh"] {
        let mut host = host_with_its_own_cache(&project, mode);
        use_every_folder(&mut host);
        for folder in ["state/tmp", "state/local", "cache/files", "state"] {
            host.module_where("tool", |module| module["instances"] == u64::from(mode != "fresh"));
            fs::remove_dir_all(project.outside(folder)).unwrap();
            use_every_folder(&mut host);
        }
        assert_eq!(fs::read_to_string(project.home("tool").join("a")).unwrap(), "x");
        assert_eq!(host.module_where("tool", |_| true)["failures"], 0);
        assert_eq!(host.finish().contains("was removed, so module \"tool\" gets a new instance"), mode != "fresh");
    }
}

fn files_taken_from_the_cache_are_put_back(flavour: Flavour) {
    let project = project_with_files(flavour);
    let mut host = host_with_its_own_cache(&project, "fresh");
    use_every_folder(&mut host);
    let trees = fs::read_dir(project.outside("cache/files")).unwrap().map(|entry| entry.unwrap().path().join("deep"));
    assert_eq!(trees.filter(|folder| fs::remove_dir_all(folder).is_ok()).count(), 1);
    // New instances share one look at the files for a second.
    host.steps(json!([["sleep", 1000]]));
    use_every_folder(&mut host);
}

#[test]
fn a_second_host_on_a_serial_modules_home_says_so() {
    let project = Project::with_puppet(Flavour::Preview1, "");
    let serving = || {
        let mut host = project.host();
        host.steps(json!([]));
        host
    };
    let warning = "another host is using the /home of module \"tool\"";
    let (first, mut second) = (serving(), serving());
    assert_contains(&second.await_log(warning), "EXECUTA_WASM_STATE_DIR");
    assert!(!first.finish().contains(warning));
    assert_contains(&serving().finish(), warning);
    second.finish();

    let mut alone = serving();
    alone.try_steps(json!([["panic", "so that another instance starts"]]));
    alone.steps(json!([]));
    project.configure("mode = 'pool'");
    assert!(!serving().finish().contains(warning) && !alone.finish().contains(warning));
}
