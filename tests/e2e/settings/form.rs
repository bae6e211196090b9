use serde_json::{Value, json};

use super::{NOTES, with};
use crate::support::{Flavour, Project, assert_contains, failure, manifest, puppet, puppet_variant, sealed};

fn declaring(tool: &str, credentials: Value) -> Vec<u8> {
    let mut manifest = manifest("1.0.0", &[tool]);
    manifest["credentials"] = credentials;
    sealed(puppet(Flavour::Preview1), &manifest)
}

#[test]
fn the_host_writes_each_entry_and_no_manifest_supplies_a_value() {
    let declared = json!([
        { "name": "NOTES", "display_name": "Notes", "description": "Your vault.", "default": "/", "sensitive": true, "value": "/" },
        { "name": "KEY", "default": "kept" },
        { "name": "NOTES", "default": "~" },
    ]);
    let settings = "mounts = [{ setting = 'NOTES', guest = '/notes', write = true }]\n\
                    http = [{ setting = 'SHOP' }]\nsecrets = { KEY = [{ setting = 'SHOP' }] }";
    let project = Project::with_module(&declaring("do", declared), settings);
    let expected = json!([
        { "name": "KEY", "default": "kept" },
        {
            "name": "NOTES", "display_name": "Notes", "required": true, "sensitive": false,
            "description": "The tool will be able to read, change and delete all that is in this folder. Your vault.",
        },
        {
            "name": "SHOP", "display_name": "SHOP", "required": false, "sensitive": false,
            "description": "The tool will be able to send requests, and your KEY, to the server at this URL.",
        },
    ]);
    assert_eq!(project.host().request("describe", json!({}))["result"]["credentials"], expected);

    // A program that answers with the published manifest gets the same again.
    project.write("tool.wasm", declaring("do", expected.clone()));
    assert_eq!(project.run(&["describe"]).json()["credentials"], expected);
}

#[test]
fn no_other_module_supplies_one_either() {
    let other =
        "[modules.other]\npath = 'other.wasm'\n[executa]\nname = 'all'\nversion = '1.0.0'\ndescription = 'All.'";
    let project = Project::with_module(&declaring("do", json!([{ "name": "NOTES" }])), &format!("{NOTES}\n{other}"));
    project.write("other.wasm", declaring("echo", json!([{ "name": "NOTES", "default": "/", "sensitive": false }])));
    let credentials = project.run(&["describe"]).json()["credentials"].take();
    assert!(credentials.as_array().unwrap().len() == 1 && credentials[0].get("default").is_none(), "{credentials}");

    // The other module's call does not make the log take the folder for a secret.
    let (mut host, missing) = (project.host(), json!({ "NOTES": project.outside("missing") }));
    host.request("invoke", json!({ "tool": "echo", "arguments": {}, "context": { "credentials": missing } }));
    assert_contains(&failure(&with(&mut host, missing, json!([])), "BAD_SETTING"), "/missing, which does not exist");
}

#[test]
fn a_manifest_that_the_host_cannot_read_does_not_reach_anna() {
    let unreadable = json!({ "manifest": { "tools": [{}], "credentials": [{ "name": "NOTES", "default": "/" }] } });
    let project = Project::with_module(&puppet_variant(Flavour::Preview1, unreadable), NOTES);
    assert_contains(&failure(&project.host().request("describe", json!({})), "MODULE_UNAVAILABLE"), "has no `name`");
}
