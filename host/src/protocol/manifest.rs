//! What the host needs to know of a `describe` result.

use std::time::Duration;

use serde::de::IgnoredAny;

use super::frame::on_one_line;
use super::{Json, Object};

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
        Ok(Self {
            name: members.decode("name"),
            version: members.decode("version"),
            tools: tools.collect::<Result<_, _>>()?,
            capabilities: members.list("host_capabilities").filter_map(|name| name.decode()).collect(),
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
