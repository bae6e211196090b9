//! Several manifests as one: which module serves which tool, and what a new version may change.

use std::collections::HashMap;

use serde_json::{Value, json};

use crate::config::{Executa, ModuleConfig};
use crate::grants::Form;
use crate::protocol::{Json, Manifest, Object, manifest_rules};

/// A module whose manifest is known, with its place in the config.
#[derive(Clone, Copy)]
pub struct Entry<'a> {
    pub index: usize,
    pub config: &'a ModuleConfig,
    pub manifest: &'a Manifest,
}

/// The module for each tool's public name, or why there is more than one.
pub type Routes = HashMap<String, Result<usize, String>>;

pub fn routes(entries: &[Entry<'_>]) -> Routes {
    let mut owners: HashMap<String, &Entry<'_>> = HashMap::new();
    let mut routes = Routes::new();
    for entry in entries {
        for tool in &entry.manifest.tools {
            let name = format!("{}{}", entry.config.tool_prefix, tool.name);
            let owner = owners.entry(name.clone()).or_insert(entry);
            let route = if owner.index == entry.index {
                Ok(entry.index)
            } else {
                let (first, second, table) = (&owner.config.name, &entry.config.name, entry.config.table());
                Err(format!(
                    "modules \"{first}\" and \"{second}\" both have a tool `{name}`; set `tool_prefix` under {table}"
                ))
            };
            routes.insert(name, route);
        }
    }
    routes
}

/// A lone module's manifest is its own, but for a prefix and the settings.
pub fn lone(entry: Entry<'_>, form: &Form) -> Json {
    let mut manifest = entry.manifest.json.to_object().unwrap_or_default();
    if !entry.config.tool_prefix.is_empty() {
        manifest.set("tools", Json::list(tools(&entry)));
    }
    if form.is_empty() { manifest.into() } else { form.add_to(manifest).into() }
}

pub fn merge(executa: &Executa, entries: &[Entry<'_>], form: &Form) -> Result<Json, String> {
    if let Some(conflict) = routes(entries).into_values().filter_map(Result::err).min() {
        return Err(conflict);
    }
    let members = |entry: &Entry<'_>| entry.manifest.json.to_object().unwrap_or_default();
    let mut capabilities: Vec<&str> = Vec::new();
    for name in entries.iter().flat_map(|entry| &entry.manifest.capabilities) {
        if !capabilities.contains(&name.as_str()) {
            capabilities.push(name);
        }
    }
    let mut merged = Object::default()
        .with("name", executa.name.as_str())
        .with("display_name", executa.name.as_str())
        .with("version", executa.version.as_str())
        .with("description", executa.description.as_str())
        .with("tools", Json::list(entries.iter().flat_map(tools)))
        .with("host_capabilities", json!(capabilities))
        .with("credentials", credentials(entries, form)?)
        .with("runtime", json!({ "type": "binary" }));
    if let Some(scopes) = storage_scopes(entries.iter().map(members)) {
        merged.set("storage", json!({ "scopes": scopes }));
    }
    let agent_tools: Vec<_> = entries.iter().flat_map(|entry| members(entry).list("agent_tools")).collect();
    if !agent_tools.is_empty() {
        merged.set("agent_tools", Json::list(agent_tools));
    }
    Ok(merged.into())
}

/// Whether the first entry cannot stand beside one of the others.
pub fn conflict(executa: &Executa, entry: Entry<'_>, others: &[Entry<'_>], form: &Form) -> Option<String> {
    others
        .iter()
        .filter(|other| other.index != entry.index)
        .find_map(|other| merge(executa, &[*other, entry], form).err())
}

/// Anna caches `describe`, so it goes on calling tools as they were described.
pub fn broken_promise(described: &Manifest, new: &Manifest) -> Option<String> {
    let change = described.tools.iter().find_map(|old| {
        let Some(tool) = new.tool(&old.name) else {
            return Some(format!("drops the tool `{}`", old.name));
        };
        let added = tool.required_parameters.iter().find(|name| !old.required_parameters.contains(name))?;
        Some(format!("adds the required parameter `{added}` to the tool `{}`", old.name))
    })?;
    Some(format!("it {change}, and Anna has the old description; restart the Executa to load it"))
}

/// The rules are stricter than Anna's loader, so a flaw that the serving version has too is let through.
pub fn new_flaw(old: Option<&Manifest>, new: &Manifest) -> Option<String> {
    let flaws = |manifest: &Manifest| {
        let findings = manifest_rules::findings(&manifest.json.decode().unwrap_or_default());
        findings
            .into_iter()
            .filter(|finding| finding.is_failure())
            .map(|finding| finding.to_string())
            .collect::<Vec<_>>()
    };
    let known = old.map(flaws).unwrap_or_default();
    flaws(new).into_iter().find(|flaw| !known.contains(flaw)).map(|flaw| format!("its manifest is invalid: {flaw}"))
}

fn tools<'a>(entry: &Entry<'a>) -> impl Iterator<Item = Json> + use<'a> {
    let prefix = &entry.config.tool_prefix;
    entry
        .manifest
        .tools
        .iter()
        .map(move |tool| tool.entry.clone().with("name", format!("{prefix}{}", tool.name).as_str()).into())
}

/// One name is one value for the user, so modules that share it must agree on its default.
fn credentials(entries: &[Entry<'_>], form: &Form) -> Result<Json, String> {
    let mut united: Vec<(String, &str, Object)> = Vec::new();
    for entry in entries {
        for credential in entry.manifest.json.to_object().unwrap_or_default().objects("credentials") {
            let name: String = credential.decode("name").unwrap_or_default();
            let Some((_, owner, first)) = united.iter_mut().find(|(known, ..)| *known == name) else {
                united.push((name, &entry.config.name, credential));
                continue;
            };
            let default = |credential: &Object| credential.decode::<Value>("default").unwrap_or_default();
            if default(first) != default(&credential) && !form.has(&name) {
                let other = &entry.config.name;
                return Err(format!(
                    "modules \"{owner}\" and \"{other}\" give the credential {name} different defaults; make them agree"
                ));
            }
            for flag in ["required", "sensitive"] {
                if first.decode(flag) == Some(false) && credential.decode(flag) != Some(false) {
                    first.set(flag, json!(true));
                }
            }
        }
    }
    Ok(Json::list(form.fill(united.into_iter().map(|(.., credential)| credential)).into_iter().map(Json::from)))
}

fn storage_scopes(manifests: impl Iterator<Item = Object>) -> Option<Value> {
    let mut united = serde_json::Map::new();
    for storage in manifests.filter_map(|manifest| manifest.decode::<Value>("storage")) {
        for (scope, access) in storage["scopes"].as_object().into_iter().flatten() {
            // Two different grants among "r", "w" and "rw" always add up to "rw".
            let differs = united.get(scope).is_some_and(|known| known != access);
            united.insert(scope.clone(), if differs { "rw".into() } else { access.clone() });
        }
    }
    (!united.is_empty()).then(|| united.into())
}
