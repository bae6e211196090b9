//! One case: a call, its mocks, and what it should give.

use std::collections::BTreeMap;
use std::ops::Range;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde_json::Value;
use serde_json::value::RawValue;

use crate::agent::{self, Invoke, Mock};
use crate::protocol::{Json, Object};

/// The last two are for the SDKs' conformance suite, and mean nothing here.
#[rustfmt::skip]
const KEYS: [&str; 11] = [
    "name", "tool", "arguments", "credentials", "deadline_in_s", "steps", "data", "result", "error", "sandbox_only", "except",
];
const OUTCOME_KEYS: [&str; 3] = ["data", "result", "error"];
const MAX_DEADLINE: Duration = Duration::from_secs(24 * 60 * 60);

pub struct Case {
    pub name: Option<String>,
    pub line: usize,
    pub invoke: Invoke,
    pub mocks: Vec<Mock>,
    /// `None` until `--update` adds it.
    pub expected: Option<Outcome>,
    /// What `--update` puts in its place.
    pub accepted: Option<Outcome>,
    /// The expected outcome's key and value in the file's text, or the empty place for them.
    pub(super) outcome_span: Range<usize>,
}

#[derive(Clone)]
pub struct Outcome {
    /// One of [`OUTCOME_KEYS`].
    pub key: &'static str,
    pub value: Value,
}

/// A file's text. A borrowed `RawValue` is a slice of it, and so knows its place.
pub(super) struct Text<'a> {
    text: &'a str,
    line_ends: Vec<usize>,
}

impl<'a> Text<'a> {
    pub(super) fn new(text: &'a str) -> Self {
        Self { text, line_ends: memchr::memchr_iter(b'\n', text.as_bytes()).collect() }
    }

    fn span(&self, value: &RawValue) -> Range<usize> {
        let start = value.get().as_ptr().addr() - self.text.as_ptr().addr();
        start..start + value.get().len()
    }

    fn line(&self, value: &RawValue) -> usize {
        self.line_ends.partition_point(|&end| end < self.span(value).start) + 1
    }

    /// Any error of `read` names the value's line.
    fn read<T>(&self, value: &'a RawValue, read: impl FnOnce(&'a str) -> Result<T>) -> Result<T> {
        read(value.get()).with_context(|| format!("line {}", self.line(value)))
    }
}

impl Case {
    pub(super) fn parse<'a>(case: &'a RawValue, text: &Text<'a>) -> Result<Self> {
        let members: BTreeMap<String, &RawValue> = text.read(case, |case| {
            serde_json::from_str(case)
                .map_err(|_| anyhow!("a case must be a JSON object; keep other data in a folder further down"))
        })?;
        for (key, value) in members.iter().filter(|(key, _)| !key.starts_with('_') && !KEYS.contains(&key.as_str())) {
            let hint = if members.contains_key("tool") { "" } else { ". Keep other data in a folder further down" };
            text.read(value, |_| {
                agent::refuse_key::<()>(key, "a case", &KEYS).map_err(|error| anyhow!("{error}{hint}"))
            })?;
        }
        let given = |key: &str| members.get(key).copied().filter(|value| value.get() != "null");
        let string = |key: &str| {
            let read = |value| serde_json::from_str(value).map_err(|_| anyhow!("`{key}` must be a string"));
            given(key).map(|value| text.read::<String>(value, read)).transpose()
        };
        let object = |key: &str| {
            let read = |value| Json::parse(value)?.to_object().with_context(|| format!("`{key}` must be an object"));
            given(key).map_or(Ok(Object::default()), |value| text.read(value, read))
        };
        let Some(tool) = string("tool")? else {
            bail!("line {}: the case lacks `tool`, the name of the tool to call", text.line(case))
        };
        let invoke = Invoke {
            id: Invoke::CASE_ID.into(),
            tool,
            arguments: object("arguments")?,
            credentials: object("credentials")?,
            deadline: given("deadline_in_s").map(|value| text.read(value, deadline)).transpose()?,
        };
        let list = |steps| serde_json::from_str(steps).map_err(|_| anyhow!("`steps` must be a list of mocks"));
        let steps: Vec<&RawValue> = given("steps").map_or(Ok(Vec::new()), |steps| text.read(steps, list))?;
        let mocks = steps
            .iter()
            .map(|step| text.read(step, |mock| Mock::parse(mock, text.line(step))))
            .collect::<Result<_>>()?;

        let mut stated = OUTCOME_KEYS.into_iter().filter_map(|key| Some((key, *members.get(key)?)));
        let (expected, outcome_span) = match (stated.next(), stated.next()) {
            (_, Some((_, second))) => {
                bail!("line {}: keep only one of `data`, `result` and `error`", text.line(second))
            }
            (Some((key, value)), None) => {
                let Range { start, end } = text.span(value);
                let key_start = text.text[..start].rmatch_indices('"').nth(1).map_or(start, |(at, _)| at);
                (
                    Some(Outcome { key, value: text.read(value, |value| agent::expected(&Json::parse(value)?))? }),
                    key_start..end,
                )
            }
            (None, None) => {
                let end = text.text[..text.span(case).end - 1].trim_end().len();
                (None, end..end)
            }
        };
        Ok(Self { name: string("name")?, line: text.line(case), invoke, mocks, expected, accepted: None, outcome_span })
    }
}

fn deadline(seconds: &str) -> Result<Duration> {
    let deadline = seconds.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    let deadline = deadline.context("`deadline_in_s` must be a number of seconds")?;
    ensure!(deadline <= MAX_DEADLINE, "`deadline_in_s` may be {} at most", MAX_DEADLINE.as_secs());
    Ok(deadline)
}
