//! Where the host keeps its files. The layout below the state folder is a stored
//! format: docs/architecture.md lists it, and it must not change without a migration.

use std::env;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};

use super::{Config, HOST_FOLDER, ModuleConfig, create_private};

const FOLDER_NAME: &str = "executa-wasm";
/// No folder can be made below this, so the first use fails and names the variable to set.
const NOWHERE: &str = if cfg!(windows) { "NUL" } else { "/dev/null" };

#[derive(Clone, Debug)]
pub struct Places {
    pub cache: PathBuf,
    pub state: PathBuf,
}

impl Places {
    pub fn from_environment() -> Self {
        let set = |name| env::var_os(name).and_then(|path| std::path::absolute(path).ok());
        let ours = |base: Option<PathBuf>| base.map(|base| base.join(FOLDER_NAME));
        let state = set("EXECUTA_WASM_STATE_DIR")
            .or_else(|| ours(set("ANNA_WORKSPACE_DIR")))
            .or_else(|| ours(dirs::data_local_dir()).filter(|folder| home_exists(folder)))
            .unwrap_or_else(last_resort);
        let cache = set("EXECUTA_WASM_CACHE_DIR")
            // On Windows the cache and data folders are one, hence the extra level.
            .or_else(|| ours(dirs::cache_dir()).map(|folder| folder.join("code")).filter(|folder| home_exists(folder)))
            .unwrap_or_else(|| state.join("code"));
        Self { cache, state }
    }

    /// Everything that lasts for one Executa. No module has a say in its name.
    pub fn executa(&self, config: &Config) -> PathBuf {
        if let Some(tool_id) = installed_tool_id(config) {
            return self.state.join("installed").join(tool_id);
        }
        let digest = Sha256::digest(config.target.as_os_str().as_encoded_bytes());
        self.state.join("local").join(&format!("{digest:x}")[..32])
    }

    pub fn home(&self, config: &Config, module: &ModuleConfig) -> PathBuf {
        self.module(config, module).join("home")
    }

    /// Holds every running host's `/tmp` folders.
    pub fn scratch(&self) -> PathBuf {
        self.state.join("tmp")
    }

    /// Holds large responses until Anna has read them.
    pub fn outbox(&self) -> PathBuf {
        self.state.join("outbox")
    }

    pub fn module(&self, config: &Config, module: &ModuleConfig) -> PathBuf {
        let name = if config.is_bare { "bare" } else { &module.name };
        self.executa(config).join("modules").join(name)
    }
}

/// Service accounts have homes such as `/nonexistent`.
fn home_exists(folder: &Path) -> bool {
    dirs::home_dir().is_none_or(|home| !folder.starts_with(&home) || home.is_dir())
}

fn last_resort() -> PathBuf {
    #[cfg(unix)]
    let name = format!("{FOLDER_NAME}-{}", rustix::process::geteuid().as_raw());
    #[cfg(not(unix))]
    let name = FOLDER_NAME;
    let folder = env::temp_dir().join(name);
    if !folder.is_symlink() && create_private(&folder).is_ok() {
        return folder;
    }
    // Another user got there first. State that does not last is better than state in their hands.
    tempfile::Builder::new()
        .prefix(FOLDER_NAME)
        .tempdir()
        .map_or_else(|_| PathBuf::from(NOWHERE), |folder| folder.keep())
}

/// Anna installs into `tools/<tool_id>/v<version>/`, beside a `current` link.
fn installed_tool_id(config: &Config) -> Option<&OsStr> {
    let named = |path: &Path, name: &str| path.file_name().is_some_and(|actual| actual == name);
    let folder = config.folder();
    let install = if named(folder, HOST_FOLDER) { folder.parent()? } else { folder };
    let tool = install.parent()?;
    let is_version = matches!(install.file_name()?.as_encoded_bytes(), [b'v', b'0'..=b'9', ..] | b"current");
    let is_annas = named(tool.parent()?, "tools") || tool.join("current").is_symlink();
    tool.file_name().filter(|_| is_version && is_annas && !config.is_bare)
}
