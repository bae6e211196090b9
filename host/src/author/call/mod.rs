//! `call`: plays Anna for one invoke.

mod arguments;
mod mock_file;
mod text;

use std::env;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use tokio_util::sync::CancellationToken;

use super::UsageError;
use crate::agent::{self, Client, Hosted, Services, Until};
use crate::bridge::Purpose;
use crate::config::{Config, Places};
use crate::log;
use crate::protocol::{Json, Manifest, Object};
use text::{explain, read_text};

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

pub struct Reply {
    /// The invoke's result, or `{"error": …}` for a JSON-RPC error.
    pub json: Json,
    /// Why the call failed, if it did.
    pub failure: Option<String>,
}

/// Once `interrupt` is cancelled, this stops the tool, removes its temporary files, and fails.
pub fn call(config: Config, call: &Call, interrupt: CancellationToken) -> Result<Reply> {
    let mocks = mock_file::read(&call.mocks).map_err(UsageError)?;
    let credentials = credentials(&call.credentials).map_err(UsageError)?;
    let mut arguments =
        call.arguments.as_deref().map(given_arguments).transpose().map_err(UsageError)?.unwrap_or_default();
    let storage = Places::from_environment().executa(&config).join("storage");
    let services = Services::new(mocks, storage, |text| note!("{text}"));
    let mut client = Client::new(Hosted::start(config, Purpose::Call)?, services)?;
    let until = Until::Interrupted(interrupt);

    let initialize = client.send("initialize", Some(agent::handshake()));
    let describe = client.send("describe", Some(Object::default().into()));
    client.wait(initialize, &until)?;
    let manifest = Manifest::parse(&agent::manifest_in(&client.wait(describe, &until)?)?.to_bytes())?;
    let tool = manifest.tool(&call.tool);
    arguments::add_pairs(&mut arguments, &call.pairs, tool.map(|tool| &tool.entry)).map_err(UsageError)?;

    let invoke = client.send("invoke", Some(agent::invoke_params(&call.tool, arguments, credentials)?));
    let response = client.wait(invoke, &until).inspect_err(|_| client.cancel(invoke))?;
    let mut reply = reply(&response.to_object().unwrap_or_default());
    if let (Some(failure), None) = (&mut reply.failure, tool) {
        let names: Vec<_> = manifest.tools.iter().map(|tool| tool.name.as_str()).collect();
        *failure += &format!("; the manifest's tools are {}", log::clean(&names.join(", ")));
    }
    Ok(reply)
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

fn credentials(given: &[String]) -> Result<Object> {
    let mut credentials = Object::default();
    for (position, credential) in (1..).zip(given) {
        // The message leaves the text out: what lacks a name may well be the secret itself.
        let (name, value) = match credential.split_once('=') {
            Some((name, value)) => (name, Some(value.to_owned())),
            None => (credential.as_str(), env::var(credential).ok()),
        };
        let value = value.filter(|_| !name.is_empty()).with_context(|| {
            format!("--credential number {position} is neither NAME=VALUE nor the name of a variable that is set")
        })?;
        credentials.set(name, value.as_str());
    }
    Ok(credentials)
}
