//! `call`: plays Anna for one invoke.

mod anna;
mod arguments;
mod matching;
mod mocks;
mod samples;
mod storage;

use std::path::{Path, PathBuf};
use std::{env, fs, io};

use anyhow::{Context, Result, ensure};

use super::UsageError;
use super::json_file::JsonFile;
use crate::agent::Client;
use crate::bridge::Purpose;
use crate::config::{Config, Places};
use crate::log;
use crate::protocol::{Frame, Json, Manifest, Object, default_initialize_params};
use anna::Anna;
use mocks::Mocks;
use storage::Storage;

/// Tools look for these before they make a reverse call, though none needs to send one back.
const TOKENS: [&str; 6] =
    ["sampling_token", "storage_token", "image_token", "upload_token", "media_token", "credentials_token"];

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

pub fn call(config: Config, call: &Call) -> Result<Reply> {
    let mocks = Mocks::read(&call.mocks).map_err(UsageError)?;
    let credentials = credentials(&call.credentials).map_err(UsageError)?;
    let mut arguments =
        call.arguments.as_deref().map(given_arguments).transpose().map_err(UsageError)?.unwrap_or_default();
    let storage = Storage::new(Places::from_environment().executa(&config).join("storage"));
    let mut anna = Anna::new(Client::start(config, Purpose::Call)?, mocks, storage);

    anna.request("initialize", handshake())?;
    let manifest = Manifest::parse(&anna.client.describe()?.to_bytes())?;
    let tool = manifest.tool(&call.tool);
    arguments::add_pairs(&mut arguments, &call.pairs, tool.map(|tool| &tool.entry)).map_err(UsageError)?;

    let invoke_id = random_id()?;
    let mut context = Object::default().with("invoke_id", invoke_id.as_str()).with("credentials", credentials);
    TOKENS.iter().for_each(|&token| context.set(token, "local"));
    let params = Object::default().with("tool", call.tool.as_str()).with("arguments", arguments);
    let mut reply = reply(anna.request("invoke", params.with("context", context).into())?);
    if let (Some(failure), None) = (&mut reply.failure, tool) {
        let names: Vec<_> = manifest.tools.iter().map(|tool| tool.name.as_str()).collect();
        *failure += &format!("; the manifest's tools are {}", log::clean(&names.join(", ")));
    }
    Ok(reply)
}

/// Anna's own, except that a large result comes inline and not as a file.
fn handshake() -> Json {
    let mut params = default_initialize_params();
    params.open().and_then(|params| params.open("capabilities")?.remove("fileTransport"));
    params
}

fn reply(response: Frame) -> Reply {
    let Some(json) = response.body.get("result").cloned() else {
        let error = response.body.get("error").cloned().unwrap_or(Json::NULL);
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

fn read_text(path: &Path) -> Result<String> {
    let bytes = fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
    let (text, encoding, damaged) = encoding_rs::UTF_8.decode(&bytes);
    ensure!(!damaged && !text.contains('\0'), "{} is not {} text; save it as UTF-8", path.display(), encoding.name());
    Ok(text.into_owned())
}

/// Says why `text` is not JSON as it would be said of a file: by the line, and what was typed.
fn explain(error: serde_json::Error, text: &str) -> anyhow::Error {
    JsonFile::parse(text.as_bytes()).err().unwrap_or_else(|| error.into())
}

/// 32 hex digits, like Anna's ids.
fn random_id() -> io::Result<String> {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes).map_err(io::Error::other)?;
    Ok(format!("{:032x}", u128::from_ne_bytes(bytes)))
}
