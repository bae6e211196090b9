//! One `[modules.NAME]` table.

use std::path::PathBuf;
use std::time::Duration;

use url::Url;

use super::{Folder, Mode, Mount, Origins, Timezone};

const DEFAULT_INSTANCES: usize = 8;
const DEFAULT_MEMORY_BYTES: u64 = 256 << 20;
const DEFAULT_DISK_BYTES: u64 = 1 << 30;
pub(super) const DEFAULT_UPDATE_INTERVAL: Duration = Duration::from_secs(600);

#[derive(Clone, Debug)]
pub struct ModuleConfig {
    pub name: String,
    /// Absolute. Links are left in, since changing one swaps the module.
    pub path: PathBuf,
    pub source: Source,
    pub args: Vec<String>,
    /// A guest path. `None` when the key is left out.
    pub cwd: Option<String>,
    /// `None` when the key is left out.
    pub timezone: Option<Timezone>,
    pub threads: bool,
    pub mode: Mode,
    pub instances: usize,
    pub memory: u64,
    pub disk: u64,
    pub timeout: Option<Duration>,
    /// Capability and method names. `None` when the key is left out.
    pub capabilities: Option<Vec<String>>,
    /// `None` when the key is left out.
    pub credentials: Option<Vec<String>>,
    pub http: Origins,
    pub secrets: Vec<(String, Origins)>,
    pub env: Vec<(String, String)>,
    pub pass_env: Vec<String>,
    pub mounts: Vec<Mount>,
    pub tool_prefix: String,
    pub update: Option<Update>,
}

/// The keys that only `build` reads.
#[derive(Clone, Debug, Default)]
pub struct Source {
    /// Absolute. `None` means the config's folder.
    pub dir: Option<PathBuf>,
    pub entry: Option<String>,
    pub include: Vec<String>,
    pub exclude: Vec<String>,
    pub build: Option<BuildCommand>,
}

/// A compiler that `build` does not know. It runs in the source folder, where `output` starts too.
#[derive(Clone, Debug)]
pub struct BuildCommand {
    pub program: String,
    pub arguments: Vec<String>,
    pub output: String,
}

#[derive(Clone, Debug)]
pub struct Update {
    pub url: Url,
    pub every: Duration,
}

impl ModuleConfig {
    pub fn with_defaults(name: String, path: PathBuf) -> Self {
        Self {
            name,
            path,
            source: Source::default(),
            args: Vec::new(),
            cwd: None,
            timezone: None,
            threads: false,
            mode: Mode::Serial,
            instances: DEFAULT_INSTANCES,
            memory: DEFAULT_MEMORY_BYTES,
            disk: DEFAULT_DISK_BYTES,
            timeout: None,
            capabilities: None,
            credentials: None,
            http: Origins::default(),
            secrets: Vec::new(),
            env: Vec::new(),
            pass_env: Vec::new(),
            mounts: Vec::new(),
            tool_prefix: String::new(),
            update: None,
        }
    }

    /// The names of the credentials in which the end user gives it a folder or an origin.
    pub fn settings(&self) -> impl Iterator<Item = &str> {
        self.mounts.iter().filter_map(Mount::setting).chain(self.http.settings.iter().map(String::as_str))
    }

    /// Whether its manifest fills in a list that the config leaves out. `is_lone` says that there is no other module.
    pub fn follows_manifest(&self, is_lone: bool) -> bool {
        // Beside other modules, or replaced from afar, a module must not pick its own rights.
        is_lone && self.update.is_none()
    }

    /// For an author's commands, which must not depend on the folders of the author's own account.
    pub fn for_any_user(&self) -> Self {
        let mut module = self.clone();
        module.mounts.iter_mut().for_each(|it| it.optional |= matches!(it.folder, Folder::Expanded { .. }));
        module
    }

    /// The module's table header, for messages that name a key.
    pub fn table(&self) -> String {
        let name = self.name.chars().map(|c| if is_name_character(c) { c } else { '_' });
        format!("[modules.{}]", name.collect::<String>())
    }
}

/// A module's name is also a folder's name, on every platform.
pub(super) fn is_name_character(character: char) -> bool {
    character.is_alphanumeric() || matches!(character, '-' | '_')
}
