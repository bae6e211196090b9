//! What one module, and one invoke, may do. Decisions only: nothing here acts on them.

mod credentials;
mod declared;
mod mask;
mod mounts;
mod network;
mod paths;
mod reverse;
mod session;
mod settings;
mod trail;

use std::fmt::Display;
use std::sync::Arc;

pub use credentials::{Secret, hide_tokens};
pub use declared::{capabilities_to_grant, credentials_to_grant};
pub use mask::{MaskStream, Masker};
pub use mounts::{MountError, MountRules};
pub use network::{Allowance, Route, Ticket, origin_to_look_up, tickets};
pub use paths::{PathUse, escape_refusal, outside_refusal, read_only_refusal, special_file_refusal};
pub use settings::{BadSetting, Chooser, Chosen, ChosenFolders, Form, bare};
pub use trail::trail;

use crate::config::ModuleConfig;
use crate::protocol::Manifest;

/// The rights of one version of a module.
pub struct Grants {
    pub config: Arc<ModuleConfig>,
    /// What the module's own manifest may add, where the config omits a list.
    declared_capabilities: Vec<String>,
    credentials: Vec<String>,
}

/// Why something is not allowed, with the config line that would allow it.
#[derive(Debug)]
pub struct Refusal(pub String);

impl Grants {
    /// `is_lone` says that the config has no other module.
    pub fn new(config: Arc<ModuleConfig>, manifest: Option<&Manifest>, is_lone: bool) -> Self {
        let declared = manifest.filter(|_| config.follows_manifest(is_lone));
        let list = |pick: fn(&Manifest) -> &Vec<String>| declared.map(pick).cloned().unwrap_or_default();
        Self {
            declared_capabilities: match config.capabilities {
                Some(_) => Vec::new(),
                None => list(|manifest| &manifest.wanted_capabilities),
            },
            credentials: config.credentials.clone().unwrap_or_else(|| list(|manifest| &manifest.credentials)),
            config,
        }
    }

    pub fn credentials(&self) -> &[String] {
        &self.credentials
    }
}

impl Refusal {
    /// `entries` is the whole list that `key` should become.
    fn naming_line(
        config: &ModuleConfig,
        what: impl Display,
        key: &str,
        entries: impl Iterator<Item = impl Display>,
    ) -> Self {
        Self::with_line(config, what, &format!("{key} = {}", toml_list(entries)))
    }

    fn with_line(config: &ModuleConfig, what: impl Display, line: &str) -> Self {
        let (name, table) = (&config.name, config.table());
        Self(format!("module \"{name}\" may not {what}; to allow it, put this under {table}: {line}"))
    }
}

fn toml_list(entries: impl Iterator<Item = impl Display>) -> String {
    // A JSON string is a TOML string too, whatever a guest has put in it.
    let quoted: Vec<_> = entries.map(|entry| serde_json::Value::from(entry.to_string()).to_string()).collect();
    format!("[{}]", quoted.join(", "))
}
