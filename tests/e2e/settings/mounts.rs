//! Mounts with `~`, variables and `optional`.

use serde_json::json;

use super::users_folder;
use crate::support::{Finished, Flavour, Host, Project, assert_contains, failure, symlink};

#[test]
fn a_tilde_and_variables_expand() {
    let mounts = r"mounts = [{ host = '~\notes/', guest = '/a' }, { host = '${BASE}/user/${LEAF}s', guest = '/b' }, { host = '$LEAF', guest = '/c' }]";
    let project = Project::with_puppet(Flavour::Preview1, mounts);
    users_folder(&project, "user/notes");
    project.write("$LEAF/owner", "literal");
    let mut command = project.command();
    command.arg("run").env("HOME", project.outside("user")).env("BASE", project.outside("")).env("LEAF", "note");
    let steps = json!([["read_file", "/a/owner"], ["read_file", "/b/owner"], ["read_file", "/c/owner"]]);
    assert_eq!(Host::start(&mut command).steps(steps), json!(["user/notes", "user/notes", "literal"]));

    let refusal = Finished::of(command.env("BASE", "")).failed(2);
    assert_contains(
        &refusal,
        "the mount ${BASE}/user/${LEAF}s needs BASE, which is not set; set it, or add optional = true",
    );
    // What only asks for the manifest needs no folder of the author's.
    Finished::of(project.command().arg("describe").env_remove("BASE")).ok();
}

#[test]
fn an_optional_folder_is_judged_whenever_an_instance_starts() {
    let mounts = "mode = 'fresh'\nmounts = [{ host = '../later', guest = '/later', optional = true }, \
                  { host = '${EXECUTA_WASM_NEVER_SET}', guest = '/unset', optional = true }]";
    let project = Project::with_puppet(Flavour::Preview1, mounts);
    let (mut host, read) = (project.host(), json!([["read_file", "/later/owner"], ["list", "/unset"]]));
    assert!(host.steps(read.clone()).as_array().unwrap().iter().all(|output| output["error"].is_string()));
    host.await_log("has no /later, as the optional folder");

    let later = users_folder(&project, "later");
    assert_eq!(host.steps(read.clone())[0], "later");

    std::fs::remove_dir_all(&later).unwrap();
    symlink(project.state(), later).unwrap();
    assert_contains(&failure(&host.try_steps(read), "MODULE_UNAVAILABLE"), "overlaps the host's state folder");
    assert_contains(&project.run(&["run"]).failed(2), "overlaps the host's state folder");
}
