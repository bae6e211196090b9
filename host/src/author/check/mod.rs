//! `check`: what would go wrong on a user's Agent, found before the release.
//! docs/check.md lists the rules.

mod app;
mod archive;
mod behaviour;
mod project;
mod publication;
mod report;

use std::path::Path;

use anyhow::{Result, anyhow, bail};
use serde_json::Value;

pub use self::behaviour::Invocation;
pub use self::report::Report;
use super::json_file::JsonFile;
use super::{UsageError, listing};
use crate::config;
use crate::protocol::finding::{Findings, Rule, quote, quote_field};
use crate::protocol::manifest_rules;

const MANIFEST_FILE: Rule = Rule("manifest.file");

/// Runs real tools only for `invocations`.
pub fn check(path: &Path, invocations: Vec<Invocation>) -> Result<Report> {
    let unusable = |why: String| {
        let kinds = "a module, a project's folder, an archive, an Anna App's folder or a manifest";
        UsageError(anyhow!("{} {why}; give {kinds}", path.display()))
    };
    path.metadata().map_err(|error| unusable(format!("cannot be read: {error}")))?;
    let holds = |name: &str| path.join(name).is_file();
    let folder = path.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."));
    let mut report = Report::default();
    let mut invocations = behaviour::Invocations::new(invocations);

    if holds(app::FILE_NAME) || path.ends_with(app::FILE_NAME) {
        let root = if path.is_dir() { path } else { folder };
        let (found, tools) = app::examine(root);
        report.add(root.join(app::FILE_NAME).display(), found);
        for tool in &tools {
            project::examine(tool, &mut invocations, &mut report);
        }
    } else if path.is_dir() {
        if !holds(config::FILE_NAME) && !holds(listing::FILE_NAME) {
            bail!(unusable(format!("holds no {}, {} or {}", config::FILE_NAME, listing::FILE_NAME, app::FILE_NAME)));
        }
        project::examine(path, &mut invocations, &mut report);
    } else if path.ends_with(listing::FILE_NAME) {
        project::examine(folder, &mut invocations, &mut report);
    } else if archive::is_archive(path) {
        archive::examine_alone(path, &mut invocations, &mut report);
    } else if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json")) {
        let mut found = Findings::default();
        let manifest = read_any_json(path, MANIFEST_FILE, &mut found);
        found.otherwise_pass(MANIFEST_FILE, "the file is JSON");
        found.0.extend(manifest_rules::verdicts(manifest.as_ref()).0);
        report.add(path.display(), found);
    } else {
        project::examine(path, &mut invocations, &mut report);
    }
    report.add(path.display(), invocations.leftovers());
    Ok(report)
}

/// A file that must hold an object; `None`, with a failure of `rule`, when it does not.
fn read_json(path: &Path, rule: Rule, found: &mut Findings) -> Option<Value> {
    let value = read_any_json(path, rule, found)?;
    if !value.is_object() {
        found.add(rule.fail(format!("{} holds {}", path.display(), quote(&value)), "make it a JSON object"));
    }
    value.is_object().then_some(value)
}

fn read_any_json(path: &Path, rule: Rule, found: &mut Findings) -> Option<Value> {
    let name = path.file_name().unwrap_or_default();
    match JsonFile::read(path) {
        Ok(file) => {
            if let Some(encoding) = file.marked_as {
                found.add(rule.note(
                    format!("{} is {} with a byte order mark", name.display(), encoding.name()),
                    "save it as plain UTF-8, since Anna's own tools may not read it",
                ));
            }
            Some(file.value)
        }
        Err(error) => {
            let evidence = format!("{}: {}", name.display(), error.root_cause());
            found.add(rule.fail(evidence, if path.exists() { "correct the file" } else { "create the file" }));
            None
        }
    }
}

/// Where two manifests first differ, in words; `None` when they are equal.
fn difference(first: &Value, second: &Value) -> Option<String> {
    fn at(path: String, first: Option<&Value>, second: Option<&Value>) -> Option<String> {
        match (first, second) {
            (Some(Value::Object(a)), Some(Value::Object(b))) => {
                a.keys().chain(b.keys()).find_map(|key| at(format!("{path}.{key}"), a.get(key), b.get(key)))
            }
            (Some(Value::Array(a)), Some(Value::Array(b))) => {
                (0..a.len().max(b.len())).find_map(|i| at(format!("{path}[{i}]"), a.get(i), b.get(i)))
            }
            _ => (first != second).then(|| {
                let path = path.strip_prefix('.').unwrap_or("the top level");
                format!("`{path}` is {}, against {}", quote_field(first), quote_field(second))
            }),
        }
    }
    at(String::new(), Some(first), Some(second))
}
