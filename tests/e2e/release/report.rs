//! Reads what `check --json` prints.

use std::collections::BTreeSet;
use std::process::Command;

use serde_json::Value;

use crate::support::{Finished, Project, assert_contains};

pub struct Report {
    items: Vec<Value>,
    pub stderr: String,
}

impl Report {
    pub fn of(project: &Project, arguments: &[&str]) -> Self {
        Self::from(project.command().arg("check").args(arguments))
    }

    /// Also holds every report to what scripts and readers rely on.
    pub fn from(check: &mut Command) -> Self {
        let Finished { code, stdout, stderr } = Finished::of(check.arg("--json"));
        let json: Value = serde_json::from_str(&stdout).unwrap_or_else(|_| panic!("no report:\n{stderr}"));
        let report = Self { items: json["items"].as_array().unwrap().clone(), stderr };
        assert_eq!(code, Some(i32::from(!report.rules("FAIL").is_empty())), "{stdout}");
        for item in &report.items {
            assert!(documented("").contains(item["rule"].as_str().unwrap()), "docs/check.md lacks {item}");
            assert!(item["evidence"].is_string() && item["fix"].is_string() == (item["status"] != "PASS"), "{item}");
        }
        report
    }

    pub fn rules(&self, status: &str) -> Vec<&str> {
        let items = self.items.iter().filter(|item| item["status"] == status);
        Vec::from_iter(items.map(|item| item["rule"].as_str().unwrap()).collect::<BTreeSet<_>>())
    }

    /// The evidence, fix and notes of a rule's items.
    pub fn about(&self, rule: &str) -> String {
        let items = self.items.iter().filter(|item| item["rule"] == rule);
        let parts = items
            .flat_map(|item| [&item["evidence"], &item["fix"]].into_iter().chain(item["notes"].as_array().unwrap()));
        parts.filter_map(Value::as_str).collect::<Vec<_>>().join("\n")
    }

    #[track_caller]
    pub fn assert_fails_only(&self, rule: &str, text: &str) {
        assert_eq!(self.rules("FAIL"), [rule], "expected {text:?} in {:#?}", self.items);
        assert_contains(&self.about(rule), text);
    }

    #[track_caller]
    pub fn assert_clean_but_for_blocked(&self, blocked: &[&str]) {
        assert_eq!((self.rules("FAIL"), self.rules("BLOCKED")), (vec![], blocked.to_vec()), "{:#?}", self.items);
    }
}

/// Fails unless these are all the rules that docs/check.md lists with these prefixes.
#[track_caller]
pub fn assert_covers<'a>(prefixes: &[&str], rules: impl IntoIterator<Item = &'a str>) {
    let expected: BTreeSet<_> = prefixes.iter().flat_map(|prefix| documented(prefix)).collect();
    assert_eq!(BTreeSet::from_iter(rules), expected);
}

fn documented(prefix: &str) -> BTreeSet<&'static str> {
    let rows = include_str!("../../../docs/check.md").lines();
    rows.filter_map(|row| Some(row.strip_prefix("| `")?.split_once("` |")?.0))
        .filter(|rule| rule.contains('.') && rule.starts_with(prefix))
        .collect()
}
