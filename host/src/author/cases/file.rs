//! A file with one case, or a list of them.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde_json::value::RawValue;

use super::case::{Case, Outcome, Text};
use super::layout::laid_out;
use crate::artifact::replace_file;
use crate::author::json_text::{explain, read_text};

/// Above what a recording can come to.
const MAX_FILE_BYTES: u64 = 256 << 20;

pub struct CaseFile {
    pub path: PathBuf,
    pub cases: Vec<Case>,
    text: String,
}

impl CaseFile {
    pub fn read(path: &Path) -> Result<Self> {
        let is_small = path.metadata().map_or(true, |metadata| metadata.len() <= MAX_FILE_BYTES);
        ensure!(
            is_small,
            "{} has over {} MiB; keep data in a folder further down",
            path.display(),
            MAX_FILE_BYTES >> 20
        );
        Self::parse(path, read_text(path)?)
    }

    pub fn parse(path: &Path, text: String) -> Result<Self> {
        let cases = cases(&text).with_context(|| format!("bad case file {}", path.display()))?;
        Ok(Self { path: path.into(), cases, text })
    }

    /// Writes each outcome that was accepted, and leaves all else as it was typed.
    pub fn rewrite(&self) -> Result<()> {
        // The cases may have taken a while.
        ensure!(
            read_text(&self.path)? == self.text,
            "{} has changed meanwhile; run the command again",
            self.path.display()
        );
        let (mut text, newline) = (self.text.clone(), if self.text.contains("\r\n") { "\r\n" } else { "\n" });
        for case in self.cases.iter().rev() {
            let Some(Outcome { key, value }) = &case.accepted else { continue };
            let span = case.outcome_span.clone();
            let line = self.text[..span.start].rsplit('\n').next().unwrap_or_default();
            let line_break = format!("{newline}{}", &line[..line.len() - line.trim_start().len()]);
            let lead = if span.is_empty() { format!(",{line_break}") } else { String::new() };
            let value = laid_out(&value.clone().into()).replace('\n', &line_break);
            text.replace_range(span, &format!("{lead}\"{key}\": {value}"));
        }
        replace_file(&self.path, text.as_bytes()).with_context(|| format!("cannot write {}", self.path.display()))
    }
}

fn cases(text: &str) -> Result<Vec<Case>> {
    let whole: &RawValue = serde_json::from_str(text).map_err(|error| explain(error, text))?;
    let (cases, text) = (serde_json::from_str(whole.get()).unwrap_or_else(|_| vec![whole]), Text::new(text));
    cases.into_iter().map(|case| Case::parse(case, &text)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fault_is_named_with_its_line() {
        for (member, expected) in [
            (r#""argumnets": {}"#, "unknown key `argumnets` (did you mean `arguments`?)"),
            (r#""arguments": []"#, "`arguments` must be an object"),
            (r#""name": 1"#, "`name` must be a string"),
            (r#""deadline_in_s": -1"#, "a number of seconds"),
            (r#""deadline_in_s": 1e9"#, "at most"),
            (r#""steps": {}"#, "a list of mocks"),
            (r#""steps": [{"call": "storage/get"}]"#, "add a `result`"),
            (r#""steps": [{"http": {"url": "/items"}}]"#, "a whole URL"),
            (r#""steps": [{"http": {"path": "/"}, "response": {"status": 99}}]"#, "from 200 to 599"),
            (r#""data": 1, "error": 2"#, "only one of"),
            (r#""data": {"$between": [2, 1]}"#, "the lower first"),
            (r#""data": 1,"#, "no trailing comma"),
        ] {
            let error = format!("{:#}", cases(&format!("[{{\r\n\"tool\": \"é\",\r\n{member}}}]")).err().unwrap());
            assert!(error.contains("line 3") && error.contains(expected), "{member}: {error}");
        }
    }

    proptest::proptest! {
        #![proptest_config(crate::seeded(2000))]

        #[test]
        fn no_text_panics(text in r#"\[?\{("tool":"é",?|"d\\u0061ta" ?:|"steps":\[?|[{}\]\n1,]){0,8}"#) {
            for case in cases(&text).unwrap_or_default() {
                proptest::prop_assert!(text.get(case.outcome_span).is_some());
            }
        }
    }
}
