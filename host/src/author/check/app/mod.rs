//! An Anna App: whether its manifest fits its schema, and its files name each bundled tool by the same handle.

mod page;
mod schema;

use std::path::{Component, Path, PathBuf};

use serde_json::Value;

pub use self::page::FILE_NAME;
use self::page::PAGE;
use self::schema::SCHEMA;
use super::json::read_json;
use crate::author::listing;
use crate::protocol::finding::{Findings, Rule, quote, quote_field};

const MANIFEST: &str = "manifest.json";
/// The folder that Anna's CLI uploads as the App's pages.
const BUNDLE: &str = "bundle";
const HANDLE_PREFIX: &str = "bundled:";

const FILES: Rule = Rule("app.files");
const FOLDERS: Rule = Rule("app.folders");
const EXECUTAS: Rule = Rule("app.executas");
const HOST_API: Rule = Rule("app.host-api");
const ENTRY: Rule = Rule("app.entry");

/// The findings, and the folders of the bundled tools.
pub fn examine(root: &Path) -> (Findings, Vec<PathBuf>) {
    let mut found = Findings::default();
    let app = read_json(&root.join(FILE_NAME), FILES, &mut found);
    let manifest = read_json(&root.join(MANIFEST), FILES, &mut found);
    found.otherwise_pass(FILES, format!("{FILE_NAME} and {MANIFEST} are JSON objects"));
    let mut folders = Vec::new();
    if let (Some(app), Some(manifest)) = (app, manifest) {
        schema::examine(&manifest, &mut found);
        let handles = bundled(root, &app, &mut folders, &mut found);
        let declared = executas(&manifest, &handles, &mut found);
        host_api(&manifest, &declared, &mut found);
        let pages = entries(&root.join(BUNDLE), &manifest, &mut found);
        if !found.failed(ENTRY) {
            let allowed = |handle: &str| is_allowed(&manifest, &declared, handle);
            page::examine(&root.join(BUNDLE), &pages, &handles, allowed, &mut found);
        }
    }
    found.block_rest(&[SCHEMA, FOLDERS, EXECUTAS, HOST_API, ENTRY, PAGE], "a file that it needs is unusable");
    (found, folders)
}

fn bundled(root: &Path, app: &Value, folders: &mut Vec<PathBuf>, found: &mut Findings) -> Vec<String> {
    let bundled = &app["bundled_executas"];
    if !bundled.is_null() && !bundled.is_object() {
        found.add(FOLDERS.fail(
            format!("`bundled_executas` is {}", quote(bundled)),
            r#"make it an object keyed by handle: {"calc": {"path": "executas/calc"}}"#,
        ));
    }
    let mut handles = Vec::new();
    for (handle, entry) in bundled.as_object().into_iter().flatten() {
        handles.push(handle.clone());
        let folder = entry["path"].as_str().filter(|path| !Path::new(path).has_root()).map(|path| root.join(path));
        match folder.filter(|folder| folder.join(listing::FILE_NAME).is_file()) {
            Some(folder) => folders.push(folder.components().collect()),
            None => found.add(FOLDERS.fail(
                format!(
                    "the `path` of `{handle}` is {}, where there is no {}",
                    quote_field(entry.get("path")),
                    listing::FILE_NAME
                ),
                "give the tool's folder, relative to the App's",
            )),
        }
    }
    found.otherwise_pass(FOLDERS, format!("each bundled tool has a folder with an {}", listing::FILE_NAME));
    handles
}

/// A tool that the App manifest depends on.
struct Declared<'a> {
    /// `required` or `optional`.
    need: &'static str,
    id: &'a str,
}

fn executas<'a>(manifest: &'a Value, handles: &[String], found: &mut Findings) -> Vec<Declared<'a>> {
    let mut declared = Vec::new();
    for need in ["required", "optional"] {
        let key = format!("{need}_executas");
        for entry in list(&manifest[&key], &key, EXECUTAS, found) {
            match entry["tool_id"].as_str() {
                Some(id) if declared.iter().any(|tool: &Declared<'_>| tool.id == id) => {
                    found.add(EXECUTAS.fail(format!("{} is listed twice", quote(&entry["tool_id"])), "keep one entry"));
                }
                Some(id) => declared.push(Declared { need, id }),
                None => found.add(EXECUTAS.fail(
                    format!("an entry of `{key}` is {}", quote(entry)),
                    r#"write it as {"tool_id": "bundled:HANDLE"}"#,
                )),
            }
        }
    }
    let used: Vec<_> = declared.iter().filter_map(|tool| tool.id.strip_prefix(HANDLE_PREFIX)).collect();
    for handle in used.iter().filter(|used| !handles.iter().any(|handle| handle == *used)) {
        found.add(EXECUTAS.fail(
            format!("{MANIFEST} needs `{HANDLE_PREFIX}{handle}`, and {FILE_NAME} bundles {handles:?}"),
            "spell the handle the same in both files",
        ));
    }
    for handle in handles.iter().filter(|handle| !used.contains(&handle.as_str())) {
        found.add(EXECUTAS.fail(
            format!("{FILE_NAME} bundles `{handle}`, which {MANIFEST} does not depend on"),
            format!(r#"add {{"tool_id": "{HANDLE_PREFIX}{handle}"}} to `required_executas`"#),
        ));
    }
    found.otherwise_pass(EXECUTAS, format!("both files have the handles {handles:?}"));
    declared
}

fn host_api(manifest: &Value, declared: &[Declared<'_>], found: &mut Findings) {
    let key = "ui.host_api.tools";
    for reference in list(&manifest["ui"]["host_api"]["tools"], key, HOST_API, found) {
        let text = reference.as_str().unwrap_or_default();
        if !matches!(text, "required:*" | "optional:*") && !declared.iter().any(|tool| tool.matches(text)) {
            let known: Vec<_> = declared.iter().map(|tool| format!("{}:{}", tool.need, tool.id)).collect();
            found.add(HOST_API.fail(
                format!("`{key}` has {}, which is not a tool that the App depends on", quote(reference)),
                format!("use one of {known:?}"),
            ));
        }
    }
    found.otherwise_pass(HOST_API, "the page is offered only tools that the App depends on");
}

impl Declared<'_> {
    /// As Anna's dispatcher matches an entry of `ui.host_api.tools`.
    fn matches(&self, reference: &str) -> bool {
        match reference.split_once(':') {
            Some((need, "*")) => need == self.need,
            Some(("required" | "optional", id)) => id == self.id,
            _ => reference == self.id,
        }
    }
}

fn is_allowed(manifest: &Value, declared: &[Declared<'_>], handle: &str) -> bool {
    let references = manifest["ui"]["host_api"]["tools"].as_array().map_or(&[][..], Vec::as_slice);
    let mut tools = declared.iter().filter(|tool| tool.id.strip_prefix(HANDLE_PREFIX) == Some(handle));
    references.is_empty()
        || tools.any(|tool| references.iter().filter_map(Value::as_str).any(|text| tool.matches(text)))
}

/// The pages that Anna opens.
fn entries(bundle: &Path, manifest: &Value, found: &mut Findings) -> Vec<PathBuf> {
    let ui = &manifest["ui"];
    if ui.is_null() {
        found.add(ENTRY.pass("the App has no `ui`"));
        return Vec::new();
    }
    let views = list(&ui["views"], "ui.views", ENTRY, found);
    let of_views =
        views.iter().flat_map(|view| [&view["entry"], &view["mobile_entry"]]).filter(|entry| !entry.is_null());
    let mut pages = Vec::new();
    for entry in [&ui["bundle"]["entry"]].into_iter().chain(of_views) {
        // An entry is a URL, so it may end in a route.
        let file = Path::new(entry.as_str().unwrap_or_default().split(['#', '?']).next().unwrap_or_default());
        let is_inside = file.components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir));
        let page = bundle.join(file);
        if pages.contains(&page) {
            continue;
        }
        if !is_inside || !page.is_file() {
            found.add(ENTRY.fail(
                format!("the entry page {} is not in {}", quote(entry), bundle.display()),
                format!("build the pages, or give `entry` relative to {BUNDLE}/"),
            ));
        }
        pages.push(page);
    }
    found.otherwise_pass(ENTRY, format!("every entry page is in {BUNDLE}/"));
    pages
}

fn list<'a>(value: &'a Value, key: &str, rule: Rule, found: &mut Findings) -> &'a [Value] {
    if !value.is_null() && !value.is_array() {
        found.add(rule.fail(format!("`{key}` is {}", quote(value)), "make it a list"));
    }
    value.as_array().map_or(&[], Vec::as_slice)
}
