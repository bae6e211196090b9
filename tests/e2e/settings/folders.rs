use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use super::{NOTES, read_owner, users_folder, with};
use crate::support::{Flavour, Host, Project, assert_contains, failure, in_both_flavours, outputs, symlink};

const WRITABLE: &str = "mounts = [{ setting = 'NOTES', guest = '/notes', write = true }]";

in_both_flavours!(the_guest_gets_the_chosen_folder_and_never_its_real_path);

fn the_guest_gets_the_chosen_folder_and_never_its_real_path(flavour: Flavour) {
    let project = Project::with_puppet(flavour, NOTES);
    let (ada, mut host) = (users_folder(&project, "ada"), project.host());
    let steps =
        json!([["read_file", "/notes/owner"], ["write_file", "/notes/new", ""], ["params"], ["list", "/notes/.."]]);
    let seen = outputs(&with(&mut host, json!({ "NOTES": ada }), steps));
    assert_eq!((&seen[0], &seen[2]["context"]["credentials"]), (&json!("ada"), &json!({ "NOTES": "/notes" })));
    assert!(seen[1]["error"].is_string() && seen[3]["error"].is_string() && !ada.join("new").exists(), "{seen}");
    host.await_log(r#"mounts = [{ setting = "NOTES", guest = "/notes", write = true }]"#);

    let context = json!({ "credentials": { "NOTES": ada }, "storage_token": "real" });
    let id = host.begin_steps(json!([["params"]]), context);
    assert_eq!(outputs(&host.response(id))[0]["context"]["storage_token"], "executa-wasm-token");
    let mixed = json!({ "NOTES": ada, "API_KEY": "granted", "OTHER": "withheld" });
    let seen = outputs(&with(&mut host, mixed, json!([["params"]])));
    assert_eq!(seen[0]["context"]["credentials"], json!({ "NOTES": "/notes", "API_KEY": "granted" }));

    for unset in [json!({}), json!({ "NOTES": null }), json!({ "NOTES": " \"\" " })] {
        let seen = outputs(&with(&mut host, unset, json!([["read_file", "/notes/owner"], ["params"]])));
        assert!(seen[0]["error"].is_string() && seen[1]["context"]["credentials"] == json!({}), "{seen}");
    }
    host.await_log("has no /notes, as the call has no value for the setting NOTES");
}

#[test]
fn every_way_of_typing_one_folder_reaches_one_instance() {
    let project = Project::with_puppet(Flavour::Preview1, WRITABLE);
    let folder = users_folder(&project, "user/My Notes");
    let mut host = Host::start(project.command().arg("run").env("HOME", project.outside("user")));
    let real = folder.to_str().unwrap();
    let spellings = [
        real.into(),
        format!(" \"{real}/\"\r\n"),
        real.replace('/', "\\"),
        "~/My Notes".into(),
        r"'~\My Notes\'".into(),
    ];
    for (count, typed) in (1..).zip(spellings) {
        let steps = json!([["count"], ["write_file", "/notes/last", typed]]);
        assert_eq!(outputs(&with(&mut host, json!({ "NOTES": typed }), steps)), json!([count, null]));
        assert_eq!(fs::read_to_string(folder.join("last")).unwrap(), typed);
    }
}

#[test]
fn no_call_runs_in_an_instance_that_has_anothers_folder() {
    for mode in ["serial", "shared", "pool", "fresh"] {
        let project = Project::with_puppet(Flavour::Preview1, &format!("{NOTES}\nmode = '{mode}'\ninstances = 2"));
        let users = ["ada", "bob", "cy"].map(|name| (json!({ "NOTES": users_folder(&project, name) }), json!(name)));
        let mut host = project.host();
        let calls = Vec::from_iter([0, 0, 1, 3, 2, 4, 0, 1, 1, 3, 4, 2].repeat(3).into_iter().map(|user| {
            let credentials = match users.get(user) {
                Some((credentials, _)) => credentials.clone(),
                None if user == 3 => json!({}),
                None => json!({ "NOTES": project.outside("missing") }),
            };
            (user, host.begin_steps(read_owner(), json!({ "credentials": credentials })))
        }));
        for (user, id) in calls {
            let response = host.response(id);
            match users.get(user) {
                Some((_, name)) => assert_eq!(outputs(&response)[0], *name, "{mode}"),
                None if user == 3 => assert!(outputs(&response)[0]["error"].is_string(), "{mode}: {response}"),
                None => assert_contains(&failure(&response, "BAD_SETTING"), "does not exist"),
            }
        }
        host.finish();
    }
}

#[test]
fn a_folder_that_is_refused_fails_that_call_in_words_for_the_user() {
    let mounts = "mounts = [{ setting = 'NOTES', guest = '/notes', write = true }, { setting = 'OTHER', guest = '/other' }, \
                  { host = '../shared/data', guest = '/data' }]";
    let project = Project::with_puppet(Flavour::Preview1, mounts);
    let (ada, inner) = (users_folder(&project, "ada"), users_folder(&project, "ada/inner"));
    users_folder(&project, "shared/data");
    symlink(project.state(), project.outside("link")).unwrap();
    let mut host = project.host();
    let notes = |path: &Path| json!({ "NOTES": path });
    let cases = [
        (notes(&project.outside("gone")), "gone, which does not exist. Create it or choose another folder"),
        (notes(&ada.join("owner")), "owner, which is a file. Choose the folder that holds it"),
        (notes(&project.state()), "overlaps the state folder"),
        (notes(&project.state().join("local")), "overlaps the state folder"),
        (notes(&project.outside("link")), "overlaps the state folder"),
        (notes(&project.outside("")), "overlaps the state folder"),
        (notes(&project.folder()), "would let the tool change the config"),
        (notes(&project.outside("shared")), "would let the tool change another of its folders"),
        (notes(&inner.join("..")), "a folder that the tool may change"),
        (json!({ "NOTES": ada, "OTHER": inner }), "The setting OTHER names"),
        (json!({ "NOTES": "ada" }), "is not a full path"),
        (json!({ "NOTES": "/".repeat(1 << 20) }), "is too long"),
        (json!({ "NOTES": ["/"] }), "is not text"),
    ];
    for (credentials, words) in cases {
        let message = failure(&with(&mut host, credentials, read_owner()), "BAD_SETTING");
        assert_contains(&message, words);
        assert!(
            message.starts_with("The setting ") && message.ends_with(" in this tool's settings in Anna."),
            "{message}"
        );
        assert_ne!(host.request("health", json!({}))["result"]["status"], "error");
    }
    assert_eq!(outputs(&with(&mut host, notes(&ada), read_owner())), json!(["ada"]));
}

#[test]
fn one_modules_folder_may_not_lie_inside_one_that_another_may_change() {
    let other = "[modules.other]\npath = 'tool.wasm'\ntool_prefix = 'other_'\n\
                 mounts = [{ setting = 'OUT', guest = '/out', write = true }]\n\
                 [executa]\nname = 'all'\nversion = '1.0.0'\ndescription = 'All.'";
    let project = Project::with_puppet(Flavour::Preview1, &format!("{NOTES}\n{other}"));
    let ([outer, inner, apart], mut host) = (["a", "a/b", "c"].map(|it| users_folder(&project, it)), project.host());
    assert_eq!(outputs(&with(&mut host, json!({ "NOTES": inner, "OUT": apart }), read_owner())), json!(["a/b"]));
    let refusal = failure(&with(&mut host, json!({ "NOTES": inner, "OUT": outer }), read_owner()), "BAD_SETTING");
    assert_contains(&refusal, "a folder that the tool may change");
}

#[cfg(unix)]
#[test]
fn a_folder_that_goes_or_is_replaced_is_looked_at_anew() {
    let project = Project::with_puppet(Flavour::Preview1, NOTES);
    let (folder, mut host) = (users_folder(&project, "ada"), project.host());
    let mut read = || {
        // Calls in quick succession share one look at the folders, so another process runs between them.
        project.run(&["--version"]).ok();
        with(&mut host, json!({ "NOTES": folder }), read_owner())
    };
    assert_eq!(outputs(&read()), json!(["ada"]));
    fs::rename(&folder, project.outside("moved")).unwrap();
    assert_contains(&failure(&read(), "BAD_SETTING"), "does not exist");
    fs::rename(users_folder(&project, "new"), &folder).unwrap();
    assert_eq!(outputs(&read()), json!(["new"]));
}

#[cfg(unix)]
#[test]
fn a_link_that_the_guest_left_leads_no_later_setting_elsewhere() {
    let project = Project::with_puppet(Flavour::Preview1, WRITABLE);
    let (ada, _bob, mut host) = (users_folder(&project, "ada"), users_folder(&project, "bob"), project.host());
    let plant = json!([["symlink", "../bob", "/notes/work"], ["make_folder", "/notes/plain"]]);
    assert_eq!(outputs(&with(&mut host, json!({ "NOTES": ada }), plant)), json!([null, null]));
    let refusal = failure(&with(&mut host, json!({ "NOTES": ada.join("work") }), read_owner()), "BAD_SETTING");
    assert_contains(&refusal, "which the tool could have made");
    assert_eq!(
        outputs(&with(&mut host, json!({ "NOTES": ada.join("plain") }), json!([["list", "/notes"]]))),
        json!([[]])
    );
}

#[test]
fn no_argument_reply_or_variable_sets_one() {
    let project = Project::with_puppet(Flavour::Preview1, &format!("{NOTES}\npass_env = ['NOTES']"));
    let folder = users_folder(&project, "ada");
    let mut host = Host::start(project.command().arg("run").env("NOTES", &folder));
    let claim = json!({ "NOTES": folder, "credentials": { "NOTES": folder }, "context": { "credentials": { "NOTES": folder } } });
    let mut arguments = claim.clone();
    arguments["steps"] = json!([["call", "storage/get", claim], ["read_file", "/notes/owner"]]);
    for _ in 0..2 {
        let id =
            host.begin("invoke", json!({ "tool": "do", "arguments": arguments, "credentials": { "NOTES": folder } }));
        let call = host.reverse_call();
        host.reply(&call, claim.clone());
        assert!(matches!(outputs(&host.response(id))[1]["error"], Value::String(_)));
    }
}
