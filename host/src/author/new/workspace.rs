//! Keeps a new project and a Cargo or Go workspace around it out of each other's way.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use globset::GlobBuilder;
use toml::de::{DeTable, DeValue};

use super::starter::StarterFile;
use crate::artifact::replace_file;
use crate::author::language::Language;

/// Go takes the nearest such file, and builds no module that the workspace's own does not list.
const GO_WORK: &str = "go 1.24\n\nuse .\n";
/// The end of the Rust template's Cargo.toml.
const OWN_WORKSPACE: &str = "\n# Keeps the project apart";

/// A workspace's Cargo.toml, with the new folder under `exclude`.
pub(super) struct Exclusion {
    manifest: PathBuf,
    folder: String,
    text: String,
}

/// Adjusts the `files` that will be written to `dir`, and gives what has to change outside it.
pub(super) fn fit(dir: &Path, language: Language, files: &mut Vec<StarterFile>) -> Result<Option<Exclusion>> {
    let dir = resolved(dir)?;
    if language == Language::Go && dir.ancestors().skip(1).any(|folder| folder.join("go.work").is_file()) {
        files.push(StarterFile { path: "go.work".into(), text: GO_WORK.into() });
    }
    for root in dir.ancestors().skip(1) {
        let manifest = root.join("Cargo.toml");
        let text = fs::read_to_string(&manifest).unwrap_or_default();
        let Some(document) = DeTable::parse(&text).ok() else { continue };
        let Some(workspace) = document.get_ref().get("workspace").and_then(|it| it.get_ref().as_table()) else {
            continue;
        };
        let (members, excluded) = (folders(workspace, "members"), folders(workspace, "exclude"));
        let way = dir.strip_prefix(root)?;
        if members.iter().any(|member| Path::new(member) == way) {
            // The author has made room for it as a member.
            for file in files.iter_mut().filter(|file| file.path == Path::new("Cargo.toml")) {
                file.text.truncate(file.text.find(OWN_WORKSPACE).unwrap_or(file.text.len()));
            }
            return Ok(None);
        }
        // Cargo takes each folder that a pattern matches for a crate, and refuses another workspace among them.
        let is_new = |folder: &&Path| *folder == way || !root.join(folder).exists();
        let taken =
            way.ancestors().filter(is_new).filter(|folder| members.iter().any(|member| matches(member, folder))).last();
        let Some(taken) = taken.filter(|taken| !excluded.iter().any(|folder| taken.starts_with(folder))) else {
            return Ok(None);
        };
        let folder = Vec::from_iter(taken.iter().map(|name| name.to_string_lossy())).join("/");
        let text = with_excluded(&text, workspace, &toml::Value::from(&*folder).to_string());
        let text = text.with_context(|| format!("add {folder:?} to `exclude` in {} first", manifest.display()))?;
        return Ok(Some(Exclusion { manifest, folder, text }));
    }
    Ok(None)
}

impl Exclusion {
    pub(super) fn write(self) -> Result<()> {
        let Self { manifest, folder, text } = self;
        replace_file(&manifest, text.as_bytes())
            .with_context(|| format!("add {folder:?} to `exclude` in {}", manifest.display()))?;
        note!("Added {folder:?} to `exclude` in {}, whose `members` would have taken it in", manifest.display());
        Ok(())
    }
}

/// Canonical, though its end may not exist yet.
fn resolved(dir: &Path) -> Result<PathBuf> {
    let dir = std::path::absolute(dir)?;
    let real =
        dir.ancestors().find_map(|folder| Some(folder.canonicalize().ok()?.join(dir.strip_prefix(folder).ok()?)));
    Ok(real.unwrap_or(dir).components().collect())
}

fn folders<'a>(workspace: &'a DeTable<'_>, key: &str) -> Vec<&'a str> {
    let items = workspace.get(key).and_then(|list| list.get_ref().as_array()).into_iter().flatten();
    items
        .filter_map(|item| item.get_ref().as_str())
        .map(|folder| folder.trim_start_matches("./").trim_end_matches('/'))
        .collect()
}

fn matches(pattern: &str, folder: &Path) -> bool {
    GlobBuilder::new(pattern).literal_separator(true).build().is_ok_and(|glob| glob.compile_matcher().is_match(folder))
}

/// All else stays as it was typed. `None` if the workspace is not written as a `[workspace]` table.
fn with_excluded(text: &str, workspace: &DeTable<'_>, item: &str) -> Option<String> {
    let (at, added) = match workspace.get("exclude").map(|list| (list.span().start + 1, list.get_ref())) {
        Some((at, DeValue::Array(items))) => (at, if items.is_empty() { item.to_owned() } else { format!("{item}, ") }),
        Some(_) => return None,
        None => {
            let members = workspace.get_key_value("members")?.0.span().start;
            let line_start = text[..members].rfind('\n').map_or(0, |at| at + 1);
            let (before, newline) = (&text[line_start..members], if text.contains("\r\n") { "\r\n" } else { "\n" });
            (Some(members).filter(|_| before.trim().is_empty())?, format!("exclude = [{item}]{newline}{before}"))
        }
    };
    Some([&text[..at], &added, &text[at..]].concat())
}
