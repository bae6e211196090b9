//! `call`: plays Anna for one invoke.

mod arguments;
mod mock_file;
mod profile;
mod record;

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, bail};

use super::json_text::{explain, read_text};
use super::{UsageError, build, naming, settings, test};
use crate::agent::{self, Client, Gap, Hosted, Invoke, Recording, Script, Services, Setting, Until};
use crate::bridge::Purpose;
use crate::config::{Config, Places};
use crate::log;
use crate::protocol::{Json, Manifest, Object};
use crate::sandbox::{Haste, Instruments, Sampler};

pub struct Call {
    pub tool: String,
    /// `KEY=VALUE`, already split.
    pub pairs: Vec<(String, String)>,
    /// A JSON object, or `@` and the path of a file that holds one.
    pub arguments: Option<String>,
    /// `NAME=VALUE`, or the `NAME` of an environment variable.
    pub credentials: Vec<String>,
    pub mocks: Vec<PathBuf>,
}

/// How to run a call, and the files to write beside its result.
#[derive(Default)]
pub struct Extras {
    pub record: Option<PathBuf>,
    pub profile: Option<PathBuf>,
    pub haste: Haste,
}

struct Reply {
    /// The invoke's result, or `{"error": …}` for a JSON-RPC error.
    json: Json,
    /// Why the call failed, if it did.
    failure: Option<String>,
}

impl Call {
    /// The files that it reads.
    pub(super) fn files(&self) -> impl Iterator<Item = PathBuf> {
        self.mocks
            .iter()
            .cloned()
            .chain(self.arguments.as_deref().and_then(|given| given.strip_prefix('@')).map(Into::into))
    }
}

/// `target` is the config as it was typed.
pub fn warn_if_stale(config: &Config, target: &Path) {
    let inputs = if config.is_bare { Vec::new() } else { build::inputs_of(config).unwrap_or_default() };
    if let Some(source) = inputs.iter().find_map(build::Inputs::newer_source) {
        let dir = if target.is_dir() { target } else { config.folder() };
        let change = if source.exists() { "is newer than" } else { "is gone, but still in" };
        let source = source.strip_prefix(config.folder()).unwrap_or(&source).display().to_string();
        let (source, dir) = (log::clean(&source), naming::shell_word(dir));
        note!("warning: {source} {change} the module, which answers as it was built. Run: executa-wasm build {dir}");
    }
}

/// Prints the result, and fails if the call did. Once `until` comes, it stops the tool and removes its temporary files.
pub fn call(config: &Config, call: &Call, extras: &Extras, until: &Until) -> Result<()> {
    let mocks = mock_file::read(&call.mocks).map_err(UsageError)?;
    let mut credentials = settings::from_arguments(&call.credentials).map_err(UsageError)?;
    settings::anchor_folders(config, &mut credentials, Path::new("."));
    let mut arguments =
        call.arguments.as_deref().map(given_arguments).transpose().map_err(UsageError)?.unwrap_or_default();
    extras.record.as_deref().map(record::check_place).transpose().map_err(UsageError)?;
    extras.profile.as_deref().map(profile::check_place).transpose().map_err(UsageError)?;

    let script = Script::new(Setting::Call { tell: tell_of });
    script.begin(mocks, extras.record.as_ref().map(|_| Recording::default()));
    let sampler = extras.profile.as_ref().map(|_| Arc::new(Sampler::default()));
    let instruments = Instruments { interceptor: Some(script.clone()), sampler: sampler.clone(), haste: extras.haste };
    let storage = Places::from_environment().executa(config).join("storage");
    let services = Services::new(script.clone(), storage, |text| note!("{text}"));
    let mut client = Client::new(Hosted::start(config.clone(), Purpose::Call, &instruments)?, services)?;

    let manifest = Manifest::parse(&agent::greet(&mut client, until)?.to_bytes())?;
    settings::warn_of_slips(config, &credentials, &manifest.credentials);
    let tool = manifest.tool(&call.tool);
    arguments::add_pairs(&mut arguments, &call.pairs, tool.map(|tool| &tool.entry)).map_err(UsageError)?;

    let invoke = Invoke::new(&call.tool, arguments, credentials)?;
    let ticket = client.send("invoke", Some(invoke.params()));
    let response = client.wait(ticket, until).inspect_err(|_| client.cancel(ticket));
    drop(client);
    // A tool that never answers is one that its author wants a profile of.
    let profiled =
        extras.profile.as_deref().zip(sampler).map(|(file, sampler)| profile::write(file, &sampler.timelines()));
    let response = response?.to_object().unwrap_or_default();
    let Reply { json, failure } = reply(&response);
    log::flush();
    writeln!(io::stdout(), "{}", json.pretty())?;
    profiled.transpose()?;
    if let Some(file) = extras.record.as_deref().filter(|_| tool.is_some() || failure.is_none()) {
        record::write(file, &script, invoke, &response, config, until)?;
    }
    match (failure, tool) {
        (None, _) => Ok(()),
        (Some(cause), Some(_)) => bail!("the call failed: {cause}"),
        (Some(cause), None) => {
            let names = Vec::from_iter(manifest.tools.iter().map(|tool| tool.name.as_str()));
            bail!("the call failed: {cause}; the manifest's tools are {}", log::clean(&names.join(", ")))
        }
    }
}

fn tell_of(gap: &Gap) {
    note!("{}", test::gap_lines(gap, "Add this line to a file, and pass the file with --mock:").join("\n"));
}

fn reply(response: &Object) -> Reply {
    let Some(json) = response.get("result").cloned() else {
        let error = response.get("error").cloned().unwrap_or(Json::NULL);
        let message: Option<String> = error.to_object().and_then(|error| error.decode("message"));
        let failure = Some(log::clean(&message.unwrap_or_default()));
        return Reply { json: Object::default().with("error", error).into(), failure };
    };
    let result = json.to_object().unwrap_or_default();
    let failure = (result.decode("success") != Some(true)).then(|| match result.get("error") {
        Some(error) => log::clean(&error.decode().unwrap_or_else(|| error.to_string())),
        None => r#"the result lacks "success": true, which Anna counts as a failure"#.to_owned(),
    });
    Reply { json, failure }
}

fn given_arguments(given: &str) -> Result<Object> {
    let text = given.strip_prefix('@').map_or_else(|| Ok(given.to_owned()), |file| read_text(Path::new(file)))?;
    let text = text.trim_start_matches('\u{feff}');
    let json = Json::parse(text).map_err(|error| explain(error, text)).context("--args is not valid JSON")?;
    json.to_object().context(r#"--args must be one JSON object, such as '{"name":"Ada"}'"#)
}
