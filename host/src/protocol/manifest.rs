//! What the host needs to know of a `describe` result.

use std::time::Duration;

use serde::de::IgnoredAny;
use serde_json::Value;

use super::json::on_one_line;
use super::{Json, Object};

const KEYS: &str = "aps.kv";
const FILES: &str = "aps.files";

/// A manifest, read leniently: whatever Anna would load, the host can run.
#[derive(Clone, Debug)]
pub struct Manifest {
    /// Exactly what the module said, on one line.
    pub json: Json,
    pub name: Option<String>,
    pub version: Option<String>,
    pub tools: Vec<Tool>,
    /// The names under `host_capabilities`.
    pub capabilities: Vec<String>,
    /// Those, and the storage capabilities that it asks for in other words.
    pub wanted_capabilities: Vec<String>,
    /// The names under `credentials`.
    pub credentials: Vec<String>,
}

#[derive(Clone, Debug)]
pub struct Tool {
    pub name: String,
    pub timeout: Option<Duration>,
    pub required_parameters: Vec<String>,
    pub entry: Object,
}

#[derive(Debug, thiserror::Error)]
pub enum ManifestError {
    #[error("the manifest is not a JSON object ({0})")]
    NotAnObject(#[from] serde_json::Error),
    #[error("the manifest has no `tools` list at its top level")]
    NoTools,
    #[error("tool {0} of the manifest has no `name`")]
    UnnamedTool(usize),
}

impl Manifest {
    pub fn parse(text: &[u8]) -> Result<Self, ManifestError> {
        // Putting it on one line would hide a line break inside a string.
        serde_json::from_slice::<IgnoredAny>(text)?;
        let members = Object::parse(&on_one_line(text))?;
        let tools = members.get("tools").and_then(Json::to_list).ok_or(ManifestError::NoTools)?;
        let tools = (1..).zip(&tools).map(|(n, tool)| Tool::parse(tool).ok_or(ManifestError::UnnamedTool(n)));
        let capabilities = capability_names(&members);
        Ok(Self {
            name: members.decode("name"),
            version: members.decode("version"),
            tools: tools.collect::<Result<_, _>>()?,
            wanted_capabilities: with_implied_storage(&capabilities, &members),
            capabilities,
            credentials: members.objects("credentials").filter_map(|entry| entry.decode("name")).collect(),
            json: members.into(),
        })
    }

    /// The version, if it is a semantic one.
    pub fn number(&self) -> Option<semver::Version> {
        self.version.as_ref()?.parse().ok()
    }

    pub fn tool(&self, name: &str) -> Option<&Tool> {
        self.tools.iter().find(|tool| tool.name == name)
    }
}

/// Anna also reads them from a map of flags, as `initialize` spells them.
fn capability_names(members: &Object) -> Vec<String> {
    match members.decode::<serde_json::Map<_, _>>("host_capabilities") {
        Some(flags) => flags.into_iter().filter(|(_, flag)| *flag == true).map(|(name, _)| name).collect(),
        None => members.list("host_capabilities").filter_map(|name| name.decode()).collect(),
    }
}

/// For a declared scope, Anna gives the one token that serves both `storage/*` and `files/*`.
fn with_implied_storage(declared: &[String], members: &Object) -> Vec<String> {
    let storage: Value = members.decode("storage").unwrap_or_default();
    let wants_both = declared.iter().any(|name| name == "aps" || name.starts_with("aps.scope."))
        || storage["scopes"].as_object().is_some_and(|scopes| !scopes.is_empty());
    let mut wanted = declared.to_vec();
    for (capability, flag) in [(KEYS, "kv"), (FILES, "files")] {
        if (wants_both || storage[flag] == true) && !declared.iter().any(|name| name == capability) {
            wanted.push(capability.to_owned());
        }
    }
    wanted
}

impl Tool {
    fn parse(json: &Json) -> Option<Self> {
        let entry = json.to_object()?;
        let seconds = entry.decode::<f64>("timeout").filter(|seconds| *seconds > 0.0);
        Some(Self {
            name: entry.decode("name")?,
            timeout: seconds.map(|seconds| Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX)),
            required_parameters: entry
                .objects("parameters")
                .filter(|parameter| parameter.decode("required") != Some(false))
                .filter_map(|parameter| parameter.decode("name"))
                .collect(),
            entry,
        })
    }
}
