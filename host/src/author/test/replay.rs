//! Runs cases, each in a new instance with empty storage.

use std::mem;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::agent::{self, Client, Gap, Hosted, Mocks, Script, Services, Setting, Until, pattern};
use crate::author::cases::{Case, Outcome};
use crate::author::settings;
use crate::bridge::Purpose;
use crate::config::{Config, Mode};
use crate::protocol::{Object, code};
use crate::sandbox::{Haste, Instruments};

pub struct Replay<'a> {
    config: Config,
    client: Client<Services>,
    script: Arc<Script>,
    until: &'a Until,
}

pub struct Verdict {
    pub(super) mismatch: Option<Mismatch>,
    pub(super) gaps: Vec<Gap>,
    /// The line and the title of each mock that nothing asked for.
    pub(super) unused: Vec<(usize, String)>,
}

pub(super) struct Mismatch {
    pub(super) expected: Option<Outcome>,
    /// With the patterns that still fit.
    pub(super) actual: Outcome,
}

impl<'a> Replay<'a> {
    pub fn start(config: &Config, until: &'a Until) -> Result<Self> {
        let mut config = config.as_built().for_any_user();
        config.modules.iter_mut().for_each(|module| Arc::make_mut(module).mode = Mode::Fresh);
        let script = Script::new(Setting::Test);
        let instruments = Instruments { interceptor: Some(script.clone()), sampler: None, haste: Haste::Always };
        let services = Services::new(script.clone(), PathBuf::new(), |_| {});
        let mut client = Client::new(Hosted::start(config.clone(), Purpose::Test, &instruments)?, services)?;
        agent::greet(&mut client, until)?;
        Ok(Self { config, client, script, until })
    }

    /// It takes the case's mocks.
    pub fn run(&mut self, case: &mut Case) -> Result<Verdict> {
        let storage = TempDir::with_prefix("executa-wasm-").context("cannot create a temporary folder")?;
        self.client.role = Services::new(self.script.clone(), storage.path().join("storage"), |_| {});
        self.script.begin(Mocks::of_case(mem::take(&mut case.mocks)), None);
        settings::anchor_folders(&self.config, &mut case.invoke.credentials, self.config.folder());
        let invoke = self.client.send("invoke", Some(case.invoke.params()));
        let response = self.client.wait(invoke, self.until)?.to_object().unwrap_or_default();
        let (mocks, gaps) = self.script.end();
        let unused = mocks.unused().map(|mock| (mock.line, mock.title())).collect();
        Ok(Verdict { mismatch: mismatch(case.expected.as_ref(), &response), gaps, unused })
    }
}

impl Verdict {
    pub fn has_passed(&self) -> bool {
        self.mismatch.is_none() && self.gaps.is_empty() && self.unused.is_empty()
    }

    /// The new outcome, if that is all that differs. Nobody wants one that came of a missing mock or a crash.
    pub(super) fn acceptable(&self) -> Option<&Outcome> {
        self.mismatch
            .as_ref()
            .filter(|_| self.gaps.is_empty() && self.unused.is_empty())
            .filter(|it| !it.is_a_breakdown())
            .map(|it| &it.actual)
    }
}

impl Mismatch {
    /// The tool gave no answer of its own, and the case did not expect an error either.
    fn is_a_breakdown(&self) -> bool {
        let Outcome { key, value } = &self.actual;
        let is_the_hosts = value["code"] == code::INTERNAL_ERROR && value["data"]["errorCode"].is_string();
        let expects_one = self.expected.as_ref().is_some_and(|expected| expected.key == "error");
        *key == "error" && !expects_one && (is_the_hosts || value["code"] == code::METHOD_NOT_FOUND)
    }

    /// Each under its key.
    pub(super) fn sides(&self) -> (Value, Value) {
        let keyed = |Outcome { key, value }: &Outcome| json!({ *key: value });
        (self.expected.as_ref().map_or(json!({}), keyed), keyed(&self.actual))
    }
}

fn mismatch(expected: Option<&Outcome>, response: &Object) -> Option<Mismatch> {
    let part = |key| if key == "data" { agent::data_of(response) } else { response.get(key).cloned() };
    let actual = match expected.and_then(|expected| Some((expected, pattern::value_of(&part(expected.key)?)))) {
        Some((expected, actual)) if pattern::fits(&expected.value, &actual) => return None,
        Some((expected, actual)) => Outcome { key: expected.key, value: pattern::mended(&expected.value, &actual) },
        None => {
            let (key, value) = agent::outcome(response);
            Outcome { key, value: pattern::value_of(&pattern::exact_json(&value)) }
        }
    };
    Some(Mismatch { expected: expected.cloned(), actual })
}
