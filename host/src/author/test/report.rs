//! What `test` prints: text for people, or JSON.

use std::path::Path;

use serde_json::{Value, json};

use super::replay::Verdict;
use crate::agent::Gap;
use crate::author::difference;
use crate::log::printable;

const PASSED: &str = "passed";
const UPDATED: &str = "updated";
const FAILED: &str = "failed";

#[derive(Default)]
pub(super) struct Report {
    cases: Vec<Value>,
    has_acceptable: bool,
}

impl Report {
    /// Gives the case's lines of text.
    pub(super) fn add(
        &mut self,
        file: &Path,
        line: usize,
        name: String,
        verdict: &Verdict,
        is_updated: bool,
    ) -> String {
        let status = match verdict.has_passed() {
            true => PASSED,
            false if is_updated => UPDATED,
            false => FAILED,
        };
        self.has_acceptable |= status == FAILED && verdict.acceptable().is_some();
        let mut case = json!({ "name": name, "file": file.display().to_string(), "line": line, "status": status });
        if let Some((expected, actual)) = verdict.mismatch.as_ref().map(|mismatch| mismatch.sides()) {
            (case["expected"], case["actual"]) = (expected, actual);
        }
        let mock = |gap: &Gap| gap.mock.as_deref().and_then(|mock| serde_json::from_str::<Value>(mock).ok());
        let unmocked = verdict.gaps.iter().map(|gap| json!({ "message": gap.complaint, "mock": mock(gap) }));
        let unused = verdict.unused.iter().map(|(line, title)| json!({ "line": line, "step": title }));
        for (key, list) in [("unmocked", Vec::from_iter(unmocked)), ("unused", unused.collect())] {
            if !list.is_empty() {
                case[key] = list.into();
            }
        }
        self.cases.push(case);
        let heading = match status {
            PASSED => format!("{status}  {name}"),
            FAILED => format!("FAILED  {name} ({}:{line})", file.display()),
            _ => format!("{status} {name} ({}:{line})", file.display()),
        };
        printable(heading) + &explained(verdict)
    }

    pub(super) fn has_passed(&self) -> bool {
        self.count(FAILED) == 0
    }

    pub(super) fn summary(&self) -> String {
        let shown = [PASSED, UPDATED, FAILED].into_iter().filter(|&status| status == PASSED || self.count(status) > 0);
        let counts = Vec::from_iter(shown.map(|status| format!("{} {status}", self.count(status)))).join(", ");
        let hint = if self.has_acceptable {
            ". If a new result is right, accept it with `executa-wasm test --update`"
        } else {
            ""
        };
        counts + hint
    }

    pub(super) fn to_json(&self) -> Value {
        json!({ PASSED: self.count(PASSED), UPDATED: self.count(UPDATED), FAILED: self.count(FAILED), "cases": self.cases })
    }

    fn count(&self, status: &str) -> usize {
        self.cases.iter().filter(|case| case["status"] == status).count()
    }
}

/// Indented lines, each after a line break. Causes come before their effect.
pub fn explained(verdict: &Verdict) -> String {
    let mut lines = Vec::from_iter(verdict.gaps.iter().flat_map(|gap| gap_lines(gap, "Add this to `steps`:")));
    for (line, title) in &verdict.unused {
        lines.push(printable(format!("the tool never asked for the step on line {line}, {title}")));
    }
    if let Some(mismatch) = &verdict.mismatch {
        let has_expected = mismatch.expected.is_some();
        lines.push(
            if has_expected { "the result differs (- expected, + actual):" } else { "the case expects nothing yet:" }
                .into(),
        );
        let (expected, actual) = mismatch.sides();
        lines.extend(difference::lines(&expected, &actual));
    }
    lines.iter().map(|line| format!("\n    {line}")).collect()
}

pub fn gap_lines(gap: &Gap, advice: &str) -> Vec<String> {
    let mut lines = vec![gap.complaint.clone()];
    if let Some(near) = &gap.near {
        lines.push(format!("The mock on line {} comes close (- its, + the tool's):", near.line));
        lines.extend(difference::lines(&near.expected, &near.actual).iter().map(|line| crate::log::clean(line)));
    }
    lines.extend(gap.mock.iter().flat_map(|mock| [advice.to_owned(), mock.clone()]));
    lines
}
