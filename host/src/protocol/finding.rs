//! What a rule can say about the thing that it looked at.

use std::fmt;

use serde_json::Value;

/// The most characters of an author's value that evidence repeats.
const QUOTE_CHARS: usize = 80;

/// One thing that `check` looks at. Scripts select items by this name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rule(pub &'static str);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    Pass,
    Fail,
    /// Not run, so nothing is known.
    Blocked,
    /// A harmless oddity, which changes no verdict.
    Note,
}

#[derive(Clone, Debug)]
pub struct Finding {
    pub rule: Rule,
    pub outcome: Outcome,
    pub evidence: String,
    pub fix: Option<String>,
}

impl Rule {
    pub fn pass(self, evidence: impl Into<String>) -> Finding {
        self.finding(Outcome::Pass, evidence.into(), None)
    }

    pub fn fail(self, evidence: impl Into<String>, fix: impl Into<String>) -> Finding {
        self.finding(Outcome::Fail, evidence.into(), Some(fix.into()))
    }

    pub fn blocked(self, evidence: impl Into<String>, fix: impl Into<String>) -> Finding {
        self.finding(Outcome::Blocked, evidence.into(), Some(fix.into()))
    }

    pub fn note(self, evidence: impl Into<String>, fix: impl Into<String>) -> Finding {
        self.finding(Outcome::Note, evidence.into(), Some(fix.into()))
    }

    fn finding(self, outcome: Outcome, evidence: String, fix: Option<String>) -> Finding {
        Finding { rule: self, outcome, evidence, fix }
    }
}

impl Finding {
    pub fn is_failure(&self) -> bool {
        self.outcome == Outcome::Fail
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.fix {
            Some(fix) => write!(f, "{}. Fix: {fix}", self.evidence),
            None => f.write_str(&self.evidence),
        }
    }
}

/// The findings about one subject, as they are collected.
#[derive(Default)]
pub struct Findings(pub Vec<Finding>);

impl Findings {
    pub fn add(&mut self, finding: Finding) {
        self.0.push(finding);
    }

    /// For a fault that would otherwise be reported for every line or request.
    pub fn fail_once(&mut self, failure: Finding) {
        if !self.failed(failure.rule) {
            self.add(failure);
        }
    }

    /// Passes a rule that was run, unless it found something.
    pub fn otherwise_pass(&mut self, rule: Rule, evidence: impl Into<String>) {
        if !self.has_verdict(rule) {
            self.add(rule.pass(evidence));
        }
    }

    /// Blocks each of these rules that has no verdict yet.
    pub fn block_rest(&mut self, rules: &[Rule], reason: &str) {
        for &rule in rules {
            if !self.has_verdict(rule) {
                self.add(rule.blocked(format!("not run: {reason}"), "fix that, then check again"));
            }
        }
    }

    pub fn failed(&self, rule: Rule) -> bool {
        self.0.iter().any(|finding| finding.rule == rule && finding.is_failure())
    }

    fn has_verdict(&self, rule: Rule) -> bool {
        self.0.iter().any(|finding| finding.rule == rule && finding.outcome != Outcome::Note)
    }
}

/// A value as evidence: JSON on one line, cut short.
pub fn quote(value: &Value) -> String {
    let text = value.to_string();
    match text.char_indices().nth(QUOTE_CHARS) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text,
    }
}

/// Like [`quote`], for a field that may be absent.
pub fn quote_field(value: Option<&Value>) -> String {
    value.map_or_else(|| "missing".to_owned(), quote)
}
