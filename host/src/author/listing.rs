//! `executa.json`: how Anna's CLI lists, runs and publishes a tool.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use serde_json::{Map, Value, json};

use super::json_file::JsonFile;

pub const FILE_NAME: &str = "executa.json";
pub const DEFAULT_MANIFEST_FILE: &str = "manifest.json";

pub struct Listing {
    pub folder: PathBuf,
    pub file: JsonFile,
}

/// A `distribution` with a profile for `pack`'s archives.
pub struct Distribution {
    pub value: Value,
    /// Where that profile is, as a key of `profiles`; `None` when it is the only one.
    profile: Option<String>,
}

impl Listing {
    pub fn read(folder: &Path) -> Result<Self> {
        let path = folder.join(FILE_NAME);
        let file = JsonFile::read(&path)?;
        ensure!(file.value.is_object(), "{} must hold a JSON object", path.display());
        Ok(Self { folder: folder.to_owned(), file })
    }

    pub fn first(folder: &Path, slug: &str, manifest: &Value) -> Result<Self> {
        let value = first_value(slug, manifest);
        Ok(Self { folder: folder.to_owned(), file: JsonFile::parse(format!("{value:#}\n").as_bytes())? })
    }

    pub fn text(&self, key: &str) -> Option<&str> {
        self.file.value[key].as_str().filter(|text| !text.is_empty())
    }

    /// The protocol manifest that Anna's CLI publishes.
    pub fn manifest_path(&self) -> PathBuf {
        self.folder.join(self.text("manifest_file").unwrap_or(DEFAULT_MANIFEST_FILE))
    }

    /// What `runtime.requires` would do to a packed module, which uses none of the Agent's programs.
    pub fn needless_requirement(&self) -> Option<String> {
        let runtime = &self.file.value["runtime"];
        let programs =
            runtime["requires"].as_object().filter(|it| !it.is_empty() && runtime["fallback"] != "bundled")?;
        let programs = Vec::from_iter(programs.keys().map(|name| name.escape_debug().to_string())).join(" and ");
        Some(format!(
            "`runtime.requires` fails the install on an Agent without {programs}, which a packed module never uses"
        ))
    }

    /// The profile that Anna's CLI publishes, if there is a `distribution`.
    pub fn active_profile(&self) -> Result<Option<&Map<String, Value>>> {
        let distribution = &self.file.value["distribution"];
        if distribution.is_null() {
            return Ok(None);
        }
        let profile = match distribution.get("profiles") {
            Some(profiles) => distribution["active"]
                .as_str()
                .and_then(|name| profiles.get(name))
                .context("`distribution.active` names none of `distribution.profiles`")?,
            None => distribution,
        };
        profile.as_object().map(Some).context("the `distribution` profile is not an object")
    }

    /// The file that the `path` of an entry of `binary_artifacts` means.
    pub fn artifact_path(&self, path: &str, platform: &str) -> PathBuf {
        let path = path
            .replace("{platform}", platform)
            .replace("{version}", self.text("version").unwrap_or_default())
            .replace("{tool_id}", self.text("tool_id").unwrap_or_default());
        self.folder.join(path)
    }

    /// Finds the profile for local archives, or adds one beside those that serve another purpose.
    pub fn distribution(&self) -> Result<Distribution> {
        let mut value = match &self.file.value["distribution"] {
            Value::Null => json!({"type": "binary"}),
            Value::Object(members) => Value::Object(members.clone()),
            _ => bail!("`distribution` in {FILE_NAME} must be an object; correct or remove it"),
        };
        if value.get("profiles").is_none() {
            if takes_archives(&value) {
                return Ok(Distribution { value, profile: None });
            }
            value = json!({"active": "default", "profiles": {"default": value}});
        }
        let active = value["active"].as_str().map(str::to_owned);
        let profiles = value["profiles"].as_object_mut().with_context(|| {
            format!("`distribution.profiles` in {FILE_NAME} must be an object; correct or remove it")
        })?;
        let mut candidates = active.iter().chain(profiles.keys());
        let mut name = candidates.find(|name| profiles.get(*name).is_some_and(takes_archives)).cloned();
        if name.is_none() {
            let mut free = "binary".to_owned();
            while profiles.contains_key(&free) {
                free += "-wasm";
            }
            profiles.insert(free.clone(), json!({"type": "binary"}));
            name = Some(free);
        }
        Ok(Distribution { value, profile: name })
    }
}

impl Distribution {
    /// Always an object.
    pub fn profile(&mut self) -> &mut Value {
        match &self.profile {
            Some(name) => &mut self.value["profiles"][name],
            None => &mut self.value,
        }
    }

    /// The profile's name, when Anna's CLI would publish another.
    pub fn inactive_profile(&self) -> Option<&str> {
        self.profile.as_deref().filter(|name| self.value["active"] != *name)
    }
}

/// The listing that a tool with this manifest starts from.
pub fn first_value(slug: &str, manifest: &Value) -> Value {
    json!({
        "slug": slug,
        "name": manifest["display_name"].as_str().unwrap_or(slug),
        "version": manifest["version"],
        "description": manifest["description"],
        "executa_type": "tool",
        "tool_id": format!("tool-dev-{slug}"),
        "type": "binary",
        "command": ["executa-wasm", "run"],
    })
}

/// A binary profile has local archives or URLs, never both.
fn takes_archives(profile: &Value) -> bool {
    profile["type"] == "binary" && profile["binary_urls"].is_null()
}
