//! The handles that an App's pages look up, read from their text without running them.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use crate::protocol::finding::{Findings, Rule};

pub const PAGE: Rule = Rule("app.page");

/// The file that gives each bundled tool its handle.
pub const FILE_NAME: &str = "app.json";
/// Anna's CLI writes this script, which maps each handle to the id that the server minted.
const IDS_SCRIPT: &str = "anna-tool-ids.js";
const IDS_GLOBAL: &str = "__ANNA_TOOL_IDS__";
const CODE_EXTENSIONS: [&str; 4] = ["html", "htm", "js", "mjs"];

pub fn examine(
    bundle: &Path,
    pages: &[PathBuf],
    handles: &[String],
    is_allowed: impl Fn(&str) -> bool,
    found: &mut Findings,
) {
    if pages.is_empty() {
        return found.add(PAGE.pass("the App has no page"));
    }
    let mut lookups = BTreeSet::new();
    let mut calls_tools = false;
    for (path, code) in code_files(bundle, found) {
        calls_tools |= code.contains("tools.invoke");
        let file = path.strip_prefix(bundle).unwrap_or(&path).display().to_string();
        lookups.extend(lookups_in(&code).map(|handle| (file.clone(), handle)));
    }
    let known: Vec<_> = lookups.iter().filter_map(|(file, handle)| Some((file, handle.as_ref()?))).collect();
    for (file, handle) in &known {
        if !handles.contains(handle) {
            let evidence = format!("{file} looks up `{handle}`, and {FILE_NAME} bundles {handles:?}");
            found.add(PAGE.fail(evidence, "spell the handle the same in both files"));
        } else if !is_allowed(handle) {
            let evidence = format!("{file} looks up `{handle}`, which the page may not call");
            found.add(PAGE.fail(evidence, "remove `ui.host_api.tools`, which only older hosts read"));
        }
    }
    let loads_ids = |page: &PathBuf| read_code(page).is_ok_and(|code| code.contains(IDS_SCRIPT));
    if !lookups.is_empty() && !pages.iter().any(loads_ids) {
        found.add(PAGE.fail(
            format!("the code reads {IDS_GLOBAL}, and no entry page loads {IDS_SCRIPT}"),
            format!("add <script src=\"{IDS_SCRIPT}\"></script> before the page's own script"),
        ));
    }
    let use_a_literal = format!("take each `tool_id` from window.{IDS_GLOBAL}[\"HANDLE\"]");
    if lookups.is_empty() && calls_tools && !handles.is_empty() {
        let evidence =
            format!("the code invokes tools but never reads {IDS_GLOBAL}, so its ids are wrong once published");
        found.add(PAGE.fail(evidence, use_a_literal));
    } else if let Some((file, _)) = lookups.first().filter(|_| known.is_empty()) {
        found
            .add(PAGE.blocked(format!("{file} computes its handles, which only running it would show"), use_a_literal));
    }
    let used: BTreeSet<_> = known.iter().map(|(_, handle)| handle).collect();
    found.otherwise_pass(PAGE, format!("the code looks up the handles {:?}", Vec::from_iter(used)));
}

fn code_files(bundle: &Path, found: &mut Findings) -> Vec<(PathBuf, String)> {
    let is_code = |path: &Path| {
        let extension = path.extension().unwrap_or_default();
        CODE_EXTENSIONS.iter().any(|code| extension == *code) && !path.ends_with(IDS_SCRIPT) && path.is_file()
    };
    let mut files = Vec::new();
    for entry in WalkDir::new(bundle).sort_by_file_name() {
        let read = entry.map_err(std::io::Error::from).and_then(|entry| {
            if is_code(entry.path()) {
                files.push((entry.path().to_owned(), read_code(entry.path())?));
            }
            Ok(())
        });
        if let Err(error) = read {
            found.add(PAGE.blocked(format!("cannot read all of {}: {error}", bundle.display()), "make it readable"));
        }
    }
    files
}

fn read_code(path: &Path) -> std::io::Result<String> {
    Ok(without_comments(&encoding_rs::UTF_8.decode(&fs::read(path)?).0))
}

/// Drops the comments that start a line. Telling the others from strings would take a parser.
fn without_comments(text: &str) -> String {
    let mut code = String::new();
    let mut rest = text.trim_start();
    while !rest.is_empty() {
        let comment =
            [("//", "\n"), ("/*", "*/"), ("<!--", "-->")].into_iter().find(|(open, _)| rest.starts_with(open));
        let (part, after) = rest.split_once(comment.map_or("\n", |(_, close)| close)).unwrap_or((rest, ""));
        if comment.is_none() {
            code.extend([part, "\n"]);
        }
        rest = after.trim_start();
    }
    code
}

/// One entry for each use of the global: the handle, where the text shows it.
fn lookups_in(code: &str) -> impl Iterator<Item = Option<String>> {
    code.split(IDS_GLOBAL).skip(1).map(|rest| {
        let rest = rest.trim_start();
        let rest = rest.strip_prefix("?.").or(rest.strip_prefix('.')).or(rest.starts_with('[').then_some(rest))?;
        let handle = match rest.strip_prefix('[').map(str::trim_start) {
            Some(index) => literal(index).or_else(|| {
                let name = identifier(index)?;
                index[name.len()..].trim_start().starts_with(']').then(|| constant(code, name))?
            }),
            None => identifier(rest).filter(|name| !rest[name.len()..].starts_with('(')),
        };
        handle.map(str::to_owned)
    })
}

/// The text of the string literal that `code` starts with, if that is the whole expression.
fn literal(code: &str) -> Option<&str> {
    let quote = code.chars().next().filter(|c| "\"'`".contains(*c))?;
    let (text, after) = code[1..].split_once(quote)?;
    (!text.contains("${") && !after.trim_start().starts_with('+')).then_some(text)
}

fn identifier(code: &str) -> Option<&str> {
    code.split(|c: char| !c.is_alphanumeric() && !"_$".contains(c)).next().filter(|name| !name.is_empty())
}

/// The string that a file's only `const` of this name holds.
fn constant<'a>(code: &'a str, name: &str) -> Option<&'a str> {
    let mut values =
        code.split("const ").skip(1).filter_map(|rest| rest.strip_prefix(name)?.trim_start().strip_prefix('='));
    let value = values.next()?;
    values.next().is_none().then(|| literal(value.trim_start()))?
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_the_usual_ways_to_look_up_a_handle() {
        let cases = [
            (r#"window.__ANNA_TOOL_IDS__["calc"]"#, Some("calc")),
            ("globalThis.__ANNA_TOOL_IDS__?.[ 'my-calc' ]", Some("my-calc")),
            ("window.__ANNA_TOOL_IDS__?.calc ?? fallback", Some("calc")),
            ("const HANDLE = `calc`;\nwindow.__ANNA_TOOL_IDS__[HANDLE]", Some("calc")),
            ("// __ANNA_TOOL_IDS__.old\n/* a\n__ANNA_TOOL_IDS__.old */ __ANNA_TOOL_IDS__.calc", Some("calc")),
            ("const ids = window.__ANNA_TOOL_IDS__;", None),
            ("window.__ANNA_TOOL_IDS__[`tool-${n}`]", None),
            ("window.__ANNA_TOOL_IDS__['tool-' + n]", None),
            ("window.__ANNA_TOOL_IDS__.hasOwnProperty(name)", None),
        ];
        for (code, expected) in cases {
            let found: Vec<_> = lookups_in(&without_comments(code)).collect();
            assert_eq!(found, [expected.map(str::to_owned)], "{code}");
        }
    }
}
