//! What Anna's CLI uploads for a tool: `executa.json`, the published manifest and the archives.

use std::path::Path;

use serde_json::{Map, Value};

use super::archive::{self, Listed};
use super::json::{difference, read_any_json, read_json};
use super::report::Report;
use super::runtime;
use crate::author::listing::{self, Listing};
use crate::author::platform::Platform;
use crate::protocol::finding::{Findings, Rule, quote, quote_field};
use crate::protocol::manifest_rules;

const LISTING: Rule = Rule("publish.listing");
const MANIFEST: Rule = Rule("publish.manifest");
const VERSION: Rule = Rule("publish.version");
const DISTRIBUTION: Rule = Rule("publish.distribution");

const TEXT_FIELDS: [&str; 7] = ["slug", "name", "version", "description", "executa_type", "tool_id", "type"];
const ANY_PLATFORM_KEYS: [&str; 3] = ["*", "any", "universal"];
const PACK: &str = "run `executa-wasm pack`";

/// `described` is the tool's answer to `describe`, where it could be asked.
pub fn examine(folder: &Path, described: Option<&Value>, report: &mut Report) {
    let path = folder.join(listing::FILE_NAME);
    let mut found = Findings::default();
    let mut archives = Vec::new();
    let mut published = None;
    if !path.exists() {
        found.add(LISTING.blocked(format!("there is no {}", listing::FILE_NAME), format!("{PACK}, which writes one")));
    } else if let Some(listing) = read_json(&path, LISTING, &mut found).and_then(|_| Listing::read(folder).ok()) {
        if listing.text("executa_type") == Some("skill") {
            found.add(LISTING.blocked("this is a skill, and only tools are checked", "none needed"));
            return report.add(path.display(), found);
        }
        fields(&listing, &mut found);
        runtime::examine(&listing, &mut found);
        published = manifest(&listing, described, &mut found);
        if let Some(manifest) = described.or(published.as_ref()) {
            version(&listing, manifest, &mut found);
        }
        archives = distribution(&listing, &mut found);
    }
    found.block_rest(&[MANIFEST, VERSION, DISTRIBUTION], "a file that it needs is missing or unusable");
    // With a `describe` to compare it to, the module's own section has judged it.
    if let Some(published) = published.as_ref().filter(|_| described.is_none()) {
        found.0.extend(manifest_rules::verdicts(Some(published)).0);
    }
    report.add(path.display(), found);
    for listed in archives {
        archive::examine_listed(&listed, described.or(published.as_ref()), report);
    }
}

fn fields(listing: &Listing, found: &mut Findings) {
    let value = &listing.file.value;
    let mut refuse = |key: &str, fix: &str| {
        found.add(LISTING.fail(format!("`{key}` is {}", quote_field(value.get(key))), fix));
    };
    for key in TEXT_FIELDS {
        match (key, listing.text(key)) {
            ("executa_type", Some("tool")) | ("type", Some("binary" | "python" | "node" | "go")) => {}
            ("executa_type", _) => refuse(key, "set it to \"tool\""),
            ("type", _) => refuse(key, "set it to \"binary\""),
            (_, None) => refuse(key, "give it as a string"),
            (_, Some(_)) => {}
        }
    }
    let is_argv = |list: &Vec<Value>| !list.is_empty() && list.iter().all(Value::is_string);
    if !value["command"].is_null() && !value["command"].as_array().is_some_and(is_argv) {
        refuse("command", r#"make it a list of arguments: ["executa-wasm", "run"]"#);
    }
    found.otherwise_pass(LISTING, "it has the fields for publishing and for `anna-app dev`");
}

fn manifest(listing: &Listing, described: Option<&Value>, found: &mut Findings) -> Option<Value> {
    let path = listing.manifest_path();
    let name = path.strip_prefix(&listing.folder).unwrap_or(&path).display();
    let build = "save the answer to `describe` there, as `executa-wasm build` and `executa-wasm pack` do";
    if !path.exists() {
        found.add(MANIFEST.fail(format!("there is no {name}, which Anna's CLI publishes"), build));
        return None;
    }
    let published = read_any_json(&path, MANIFEST, found)?;
    match described.map(|described| difference(&published, described)) {
        Some(Some(difference)) => found.add(MANIFEST.fail(format!("in {name} {difference} from `describe`"), build)),
        Some(None) => found.add(MANIFEST.pass(format!("{name} equals `describe`"))),
        None => found.block_rest(&[MANIFEST], "there is no `describe` to compare it with"),
    }
    Some(published)
}

fn version(listing: &Listing, manifest: &Value, found: &mut Findings) {
    let (listed, actual) = (listing.file.value.get("version"), manifest.get("version"));
    found.add(if listed == actual {
        VERSION.pass(format!("both files say {}", quote_field(actual)))
    } else {
        VERSION.fail(
            format!("`version` is {}, and the manifest's is {}", quote_field(listed), quote_field(actual)),
            format!("set `version` in {} to the manifest's", listing::FILE_NAME),
        )
    });
}

fn distribution(listing: &Listing, found: &mut Findings) -> Vec<Listed> {
    let profile = match listing.active_profile() {
        Ok(Some(profile)) => profile,
        Ok(None) => {
            found.add(DISTRIBUTION.blocked("there is no `distribution`, so there are no archives to check", PACK));
            return Vec::new();
        }
        Err(error) => {
            found.add(DISTRIBUTION.fail(error.to_string(), format!("correct it, or remove it and {PACK}")));
            return Vec::new();
        }
    };
    let elsewhere = "give `check` each archive itself";
    let map = |key| profile.get(key).and_then(Value::as_object).filter(|map| !map.is_empty());
    let kind = profile.get("type");
    found.add(match (kind.and_then(Value::as_str), map("binary_artifacts"), map("binary_urls")) {
        (Some("binary"), Some(artifacts), None) => return listed_archives(listing, artifacts, found),
        (Some("binary"), None, Some(_)) => {
            DISTRIBUTION.blocked("the archives are at URLs, which are not fetched", elsewhere)
        }
        (Some("binary"), ..) => DISTRIBUTION.fail(
            "a binary profile needs exactly one of `binary_artifacts` and `binary_urls`",
            format!("remove `binary_urls`, and {PACK}"),
        ),
        (Some(other @ ("local" | "uv" | "npm" | "pipx" | "homebrew")), ..) => {
            DISTRIBUTION.blocked(format!("the active profile is `{other}`, which lists no archives"), elsewhere)
        }
        _ => DISTRIBUTION.fail(format!("the profile's `type` is {}", quote_field(kind)), "set it to \"binary\""),
    });
    Vec::new()
}

fn listed_archives(listing: &Listing, artifacts: &Map<String, Value>, found: &mut Findings) -> Vec<Listed> {
    let mut archives = Vec::new();
    for (key, artifact) in artifacts {
        let platform = key.parse::<Platform>();
        let path = artifact["path"].as_str().map(|path| listing.artifact_path(path, key));
        match (&platform, path) {
            (Err(error), _) if !ANY_PLATFORM_KEYS.contains(&key.as_str()) => {
                found.add(DISTRIBUTION.fail(error, "rename the entry of `binary_artifacts`"));
            }
            (_, Some(path)) if path.is_file() => {
                format(key, &artifact["format"], &path, found);
                let entrypoint = artifact["entrypoint"].as_str().map(str::to_owned);
                archives.push(Listed { path, platform: platform.ok(), entrypoint });
            }
            (_, Some(path)) => found.add(DISTRIBUTION.fail(format!("{key} has no file at {}", path.display()), PACK)),
            (_, None) => found.add(DISTRIBUTION.fail(format!("{key} is {}, with no `path`", quote(artifact)), PACK)),
        }
    }
    let platforms: Vec<_> = artifacts.keys().filter_map(|key| key.parse::<Platform>().ok()).collect();
    for absent in Platform::RELEASED.into_iter().filter(|platform| !platforms.contains(platform)) {
        if let Some(other) = platforms.iter().find(|other| other.os() == absent.os()) {
            let evidence = format!("{absent} has no archive, so Anna would give its users the one for {other}");
            found.add(DISTRIBUTION.note(evidence, format!("{PACK} with --hosts")));
        }
    }
    found.otherwise_pass(
        DISTRIBUTION,
        format!("there is an archive for {}", Vec::from_iter(artifacts.keys().cloned()).join(", ")),
    );
    archives
}

fn format(key: &str, declared: &Value, path: &Path, found: &mut Findings) {
    let Some(actual) = archive::Format::of(path) else { return };
    if !declared.is_null() && !declared.as_str().is_some_and(|name| actual.names().contains(&name)) {
        let fix = format!("set it to \"{}\"", actual.names()[0]);
        found.add(DISTRIBUTION.fail(format!("the `format` of {key} is {}", quote(declared)), fix));
    }
}
