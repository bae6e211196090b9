//! `runtime` in `executa.json`: the programs that an Agent must have before it installs the tool.

use serde_json::Value;

use crate::author::listing::Listing;
use crate::config;
use crate::protocol::finding::{Findings, Rule, quote};

const RUNTIME: Rule = Rule("publish.runtime");

const PROGRAMS: [&str; 2] = ["node", "chrome"];
const OPERATORS: [&str; 7] = [">=", "<=", ">", "<", "=", "^", "~"];

/// Only for a listing that has one.
pub fn examine(listing: &Listing, found: &mut Findings) {
    let runtime = &listing.file.value["runtime"];
    if runtime.is_null() {
        return;
    }
    let (requires, fallback) = (&runtime["requires"], &runtime["fallback"]);
    if !runtime.is_object() || !(requires.is_null() || requires.is_object()) {
        let fix = r#"write it as {"requires": {"node": ">=22 <23"}}"#;
        found.add(RUNTIME.fail(format!("`runtime` is {}", quote(runtime)), fix));
    }
    if !fallback.is_null() && fallback != "fail" && fallback != "bundled" {
        found.add(RUNTIME.fail(format!("`runtime.fallback` is {}", quote(fallback)), r#"use "fail" or "bundled""#));
    }
    for (program, range) in requires.as_object().into_iter().flatten() {
        let name = quote(&program.as_str().into());
        if !is_range(range) {
            let fix = format!(r#"use versions after {}, as in ">=22 <23 || ^24""#, OPERATORS.join(" "));
            found.add(RUNTIME.fail(format!("the range for {name} is {}", quote(range)), fix));
        } else if !PROGRAMS.contains(&program.as_str()) {
            found.add(RUNTIME.note(format!("Anna documents no runtime {name}"), "require only node or chrome"));
        }
    }
    let ships_archives =
        listing.active_profile().ok().flatten().is_none_or(|it| it.get("type").is_some_and(|it| it == "binary"));
    let is_packed = ships_archives && listing.folder.join(config::FILE_NAME).exists();
    if let Some(evidence) = listing.needless_requirement().filter(|_| is_packed && !found.failed(RUNTIME)) {
        found.add(RUNTIME.fail(evidence, "remove `runtime.requires`"));
    }
    found.otherwise_pass(RUNTIME, "it keeps no user from installing the tool without cause");
}

fn is_range(range: &Value) -> bool {
    let is_comparison = |word: &str| {
        let version = OPERATORS.iter().find_map(|operator| word.strip_prefix(operator)).unwrap_or(word);
        // Anna's page shows neither wildcards nor a space after an operator, and forbids neither.
        version.is_empty() || version.split('.').all(|part| part.parse::<u32>().is_ok() || ["x", "*"].contains(&part))
    };
    let is_conjunction = |text: &str| !text.trim().is_empty() && text.split_whitespace().all(is_comparison);
    range.as_str().is_some_and(|text| text.split("||").all(is_conjunction))
}
