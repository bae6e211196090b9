//! The result of a check, for people and for scripts.

use std::fmt;

use serde::Serialize;
use serde_json::{Value, json};

use crate::log::printable;
use crate::protocol::finding::{Finding, Findings, Outcome};

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "UPPERCASE")]
enum Status {
    Pass,
    Fail,
    Blocked,
}

#[derive(Serialize)]
struct Item {
    subject: String,
    rule: &'static str,
    status: Status,
    evidence: String,
    fix: Option<String>,
    notes: Vec<String>,
}

#[derive(Default)]
pub struct Report {
    items: Vec<Item>,
}

impl Report {
    /// Each verdict becomes an item; a note goes to the first item of its rule.
    pub(super) fn add(&mut self, subject: impl fmt::Display, findings: Findings) {
        let mut items = Vec::new();
        let mut notes = Vec::new();
        for finding in findings.0 {
            let status = match finding.outcome {
                Outcome::Pass => Status::Pass,
                Outcome::Fail => Status::Fail,
                Outcome::Blocked => Status::Blocked,
                Outcome::Note => {
                    notes.push(finding);
                    continue;
                }
            };
            let Finding { rule, evidence, fix, .. } = finding;
            let subject = subject.to_string();
            items.push(Item { subject, rule: rule.0, status, evidence, fix, notes: Vec::new() });
        }
        for note in notes {
            if let Some(item) = items.iter_mut().find(|item| item.rule == note.rule.0) {
                item.notes.push(note.to_string());
            }
        }
        self.items.append(&mut items);
    }

    pub fn has_failure(&self) -> bool {
        self.count(Status::Fail) > 0
    }

    pub fn to_json(&self) -> Value {
        json!({
            "pass": self.count(Status::Pass),
            "fail": self.count(Status::Fail),
            "blocked": self.count(Status::Blocked),
            "items": self.items,
        })
    }

    fn count(&self, status: Status) -> usize {
        self.items.iter().filter(|item| item.status == status).count()
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let width = self.items.iter().map(|item| item.rule.len()).max().unwrap_or(0);
        for section in self.items.chunk_by(|a, b| a.subject == b.subject) {
            writeln!(f, "{}", printable(&section[0].subject))?;
            for item in section {
                let status = match item.status {
                    Status::Pass => "PASS",
                    Status::Fail => "FAIL",
                    Status::Blocked => "BLOCKED",
                };
                writeln!(f, "  {status:7}  {:width$}  {}", item.rule, printable(&item.evidence))?;
                if let Some(fix) = &item.fix {
                    writeln!(f, "           fix: {}", printable(fix))?;
                }
                for note in &item.notes {
                    writeln!(f, "           note: {}", printable(note))?;
                }
            }
            writeln!(f)?;
        }
        let [pass, fail, blocked] = [Status::Pass, Status::Fail, Status::Blocked].map(|status| self.count(status));
        writeln!(f, "{pass} PASS, {fail} FAIL, {blocked} BLOCKED")
    }
}
