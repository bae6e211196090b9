//! Finds the config that a command line, or Anna's bare launch, means.

use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};
use std::{env, fs, io};

use super::{Config, FILE_NAME, ModuleConfig, Mount};

/// The folder of an archive that has the host.
pub const HOST_FOLDER: &str = "bin";

#[derive(Debug, thiserror::Error)]
pub enum ConfigError {
    #[error("cannot read {}: {cause}; give a .wasm file, a config file, or a folder that holds {FILE_NAME}", path.display())]
    Unreadable { path: PathBuf, cause: io::Error },
    #[error("{}, line {line}: {message}", file.display())]
    Invalid { file: PathBuf, line: usize, message: String },
    #[error("{}: {table}: {message}", file.display())]
    Mount { file: PathBuf, table: String, message: String },
}

impl Config {
    /// `target` is a `.wasm` file, a config file, or a folder that holds one.
    pub fn load(target: &Path) -> Result<Self, ConfigError> {
        let path = if target.is_dir() { target.join(FILE_NAME) } else { target.to_owned() };
        let unreadable = |cause| ConfigError::Unreadable { path: path.clone(), cause };
        let file = in_real_folder(&path).map_err(unreadable)?;
        if file.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("wasm")) {
            fs::metadata(&file).map_err(unreadable)?;
            return Ok(Self::bare(file));
        }
        let bytes = fs::read(&file).map_err(unreadable)?;
        if bytes.starts_with(b"\0asm") {
            return Ok(Self::bare(file));
        }
        Self::parse(&bytes, &file)
    }

    /// The config to serve when Anna starts the binary with no arguments.
    pub fn find_installed() -> Option<PathBuf> {
        let beside_or_above = this_host().into_iter().flat_map(Path::ancestors).skip(1).take(2).map(Path::to_owned);
        let home = env::var_os("EXECUTA_HOME").filter(|home| !home.is_empty()).map(PathBuf::from);
        beside_or_above.chain(home).map(|folder| folder.join(FILE_NAME)).find(|file| file.is_file())
    }

    /// Whether it and the running host lie as `pack` lays them out.
    pub fn is_of_this_hosts_archive(&self) -> bool {
        self.target.ends_with(FILE_NAME) && this_host().and_then(Path::parent) == Some(&self.folder().join(HOST_FOLDER))
    }

    /// The folder that the config's paths are relative to.
    pub fn folder(&self) -> &Path {
        self.target.parent().unwrap_or(&self.target)
    }

    pub fn module(&self, name: &str) -> Result<&ModuleConfig, String> {
        self.modules.iter().find(|module| module.name == name).map(Arc::as_ref).ok_or_else(|| {
            let names = Vec::from_iter(self.modules.iter().map(|module| module.name.as_str()));
            format!("the config has no module {name:?}; its modules are {}", names.join(", "))
        })
    }

    /// Of all modules.
    pub fn mounts(&self) -> impl Iterator<Item = &Mount> {
        self.modules.iter().flat_map(|module| &module.mounts)
    }

    /// Of all modules, so a name that several read comes more than once.
    pub fn settings(&self) -> impl Iterator<Item = &str> {
        self.modules.iter().flat_map(|module| module.settings())
    }

    /// With each module as [`ModuleConfig::for_any_user`] has it.
    pub fn for_any_user(&self) -> Self {
        Self { modules: self.modules.iter().map(|module| module.for_any_user().into()).collect(), ..self.clone() }
    }

    /// For an author who tries what was just built, which is not signed yet, and which no update may displace.
    pub fn as_built(&self) -> Self {
        let as_built = |module: &Arc<ModuleConfig>| {
            let mut module = ModuleConfig::clone(module);
            if module.update.take().is_some() {
                // With `update`, a list that is left out is empty.
                module.capabilities.get_or_insert_default();
                module.credentials.get_or_insert_default();
            }
            Arc::new(module)
        };
        Self { trust: None, modules: self.modules.iter().map(as_built).collect(), ..self.clone() }
    }

    fn bare(file: PathBuf) -> Self {
        let name = file.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        let modules = vec![ModuleConfig::with_defaults(name, file.clone()).into()];
        Self { target: file, is_bare: true, executa: None, trust: None, modules }
    }
}

/// The real path of this executable. It is read once, as an upgrade turns the links that lead to it.
pub fn this_host() -> Option<&'static Path> {
    static PATH: LazyLock<Option<PathBuf>> = LazyLock::new(|| env::current_exe().and_then(fs::canonicalize).ok());
    PATH.as_deref()
}

/// Resolves the links in a file's folder but not the file itself, which may be swapped.
fn in_real_folder(path: &Path) -> io::Result<PathBuf> {
    let absolute = std::path::absolute(path)?;
    match (absolute.parent(), absolute.file_name()) {
        (Some(folder), Some(name)) => Ok(folder.canonicalize()?.join(name)),
        _ => Ok(absolute),
    }
}
