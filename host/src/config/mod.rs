//! `executa-wasm.toml`, parsed into checked types. docs/config.md describes the file.

mod mode;
mod module;
mod mount;
mod origin;
mod origins;
mod parse;
mod places;
mod private;
mod reader;
mod target;
#[cfg(test)]
mod tests;
mod timezone;
mod values;

use std::path::PathBuf;
use std::sync::Arc;

pub use mode::Mode;
pub use module::{BuildCommand, ModuleConfig, Source, Update};
pub use mount::{Folder, Mount};
pub use origin::{Origin, OriginPattern};
pub use origins::Origins;
pub use places::Places;
pub use private::{create_private, keep_newest, private_builder, remove_older_than};
pub use target::{ConfigError, HOST_FOLDER, this_host};
pub use timezone::Timezone;
pub use values::{is_identifier, parse_public_key};

pub const FILE_NAME: &str = "executa-wasm.toml";

#[derive(Clone, Debug)]
pub struct Config {
    /// The config file, or else the bare `.wasm` that runs with the defaults.
    /// Absolute, with the links in its folder resolved.
    pub target: PathBuf,
    pub is_bare: bool,
    pub executa: Option<Executa>,
    pub trust: Option<Trust>,
    /// Never empty.
    pub modules: Vec<Arc<ModuleConfig>>,
}

/// The top level of the manifest that several modules share.
#[derive(Clone, Debug)]
pub struct Executa {
    pub name: String,
    pub version: String,
    pub description: String,
}

#[derive(Clone, Debug)]
pub struct Trust {
    /// Never empty.
    pub keys: Vec<minisign::PublicKey>,
}
