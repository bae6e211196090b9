//! The lists that a first config needs, so that a tool can do what its manifest declares.

use std::collections::HashSet;

use crate::protocol::Manifest;
use crate::protocol::methods::FAMILIES;

/// For `capabilities`. A name that grants no method is left out: it has no effect there, or is an error.
pub fn capabilities_to_grant(manifest: &Manifest) -> Vec<String> {
    let grants_a_method = |name: &&String| {
        FAMILIES.iter().flat_map(|family| family.methods).any(|method| method.capabilities.contains(&name.as_str()))
    };
    each_once(manifest.wanted_capabilities.iter().filter(grants_a_method))
}

/// For `credentials`.
pub fn credentials_to_grant(manifest: &Manifest) -> Vec<String> {
    each_once(manifest.credentials.iter().filter(|name| !name.is_empty()))
}

fn each_once<'a>(names: impl Iterator<Item = &'a String>) -> Vec<String> {
    let mut seen = HashSet::new();
    names.filter(|name| seen.insert(*name)).cloned().collect()
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn manifest(mut members: Value) -> Manifest {
        members["tools"] = json!([]);
        Manifest::parse(members.to_string().as_bytes()).unwrap()
    }

    #[test]
    fn the_lists_hold_each_name_that_has_an_effect_once() {
        let declared = manifest(json!({
            "host_capabilities": ["web.search", "llm.smaple", "aps.scope.user.read", "credentials/getToken", "web.search", 7],
            "credentials": [{ "name": "KEY" }, { "name": "" }, { "name": "KEY" }, { "name": "URL" }],
        }));
        assert_eq!(capabilities_to_grant(&declared), ["web.search", "aps.kv", "aps.files"]);
        assert_eq!(credentials_to_grant(&declared), ["KEY", "URL"]);
    }

    #[test]
    fn storage_is_asked_for_in_each_way_that_anna_reads() {
        let cases: [(_, &[&str]); 8] = [
            (json!({ "host_capabilities": ["aps.scope.admin"] }), &["aps.kv", "aps.files"]),
            (json!({ "host_capabilities": ["aps"] }), &["aps.kv", "aps.files"]),
            (json!({ "host_capabilities": ["aps.files"] }), &["aps.files"]),
            (json!({ "host_capabilities": { "aps.kv": true, "aps.files": false } }), &["aps.kv"]),
            (json!({ "storage": { "scopes": { "user": "rw" } } }), &["aps.kv", "aps.files"]),
            (json!({ "storage": { "kv": true, "files": false } }), &["aps.kv"]),
            (json!({ "storage": { "scopes": {} } }), &[]),
            (json!({ "storage": "yes" }), &[]),
        ];
        for (members, expected) in cases {
            assert_eq!(capabilities_to_grant(&manifest(members.clone())), expected, "{members}");
        }
    }
}
