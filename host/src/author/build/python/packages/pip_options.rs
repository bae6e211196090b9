//! pip's settings for where packages come from, which uv does not read.

use std::env;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use configparser::ini::Ini;

use crate::author::build::python::pyproject::read_text;

const FILE_NAME: &str = if cfg!(windows) { "pip.ini" } else { "pip.conf" };

#[derive(Clone, Debug, Default)]
pub(super) struct PipOptions {
    pub(super) index_url: Option<String>,
    pub(super) extra_index_urls: Vec<String>,
    pub(super) find_links: Vec<String>,
    pub(super) trusted_hosts: Vec<String>,
    pub(super) constraints: Vec<PathBuf>,
    pub(super) no_index: bool,
    pub(super) pre: bool,
    /// The variables that tell uv of pip's certificates, proxy and timeout.
    pub(super) connection: Vec<(&'static str, String)>,
}

impl PipOptions {
    /// From pip's files and variables. Asking `pip config` would start a process in every build.
    pub(super) fn of_machine(pip: Option<&Path>, base: &Path) -> Result<Self> {
        let mut settings = std::collections::BTreeMap::new();
        let files = config_files(pip).iter().map(|path| read_ini(path)).collect::<Result<Vec<_>>>()?;
        for section in ["global", "install"] {
            for (key, value) in files.iter().flatten().filter_map(|file| file.get_map_ref().get(section)).flatten() {
                settings.insert(option_name(key), value.clone().unwrap_or_default());
            }
        }
        for (key, value) in env::vars_os() {
            if let Some((key, value)) = key.to_str().and_then(|key| key.strip_prefix("PIP_")).zip(value.to_str())
                && !value.is_empty()
            {
                settings.insert(option_name(key), value.into());
            }
        }
        let mut options = Self::default();
        for (option, value) in settings {
            if ["extra-index-url", "find-links", "trusted-host", "constraint"].contains(&option.as_str()) {
                value.split_whitespace().for_each(|item| _ = options.set(&option, item, base));
            } else if !value.is_empty() {
                options.set(&option, value.trim(), base);
            }
        }
        Ok(options)
    }

    /// Tells whether the option is one of these.
    pub(super) fn set(&mut self, option: &str, value: &str, base: &Path) -> bool {
        let is_on = ["1", "true", "yes", "on", "y", "t"].contains(&value.to_lowercase().as_str());
        match option {
            "index-url" => self.index_url = Some(absolute(value, base)),
            "extra-index-url" => self.extra_index_urls.push(absolute(value, base)),
            "find-links" => self.find_links.push(absolute(value, base)),
            "trusted-host" => self.trusted_hosts.push(value.into()),
            "constraint" => self.constraints.push(base.join(value)),
            "no-index" => self.no_index = is_on,
            "pre" => self.pre = is_on,
            "cert" => self.connection.push(("SSL_CERT_FILE", absolute(value, base))),
            "client-cert" => self.connection.push(("SSL_CLIENT_CERT", absolute(value, base))),
            "proxy" => self.connection.push(("ALL_PROXY", value.into())),
            "timeout" | "default-timeout" if value.parse::<u32>().is_ok() => {
                self.connection.push(("UV_HTTP_TIMEOUT", value.into()));
            }
            "keyring-provider" if value == "subprocess" => self.connection.push(("UV_KEYRING_PROVIDER", value.into())),
            _ => return false,
        }
        true
    }
}

/// Leaves a URL as it is.
pub(super) fn absolute(location: &str, base: &Path) -> String {
    match location.strip_prefix("~/").zip(dirs::home_dir()) {
        Some((rest, home)) => home.join(rest).display().to_string(),
        None if location.contains("://") => location.into(),
        None => base.join(location).display().to_string(),
    }
}

/// As Python's `configparser` reads it.
pub(super) fn read_ini(path: &Path) -> Result<Option<Ini>> {
    let Some(text) = read_text(path)? else { return Ok(None) };
    let mut ini = Ini::new_cs();
    ini.set_multiline(true);
    ini.set_inline_comment_symbols(Some(&[]));
    ini.read(text).map_err(|error| anyhow!("cannot read {}: {error}", path.display()))?;
    Ok(Some(ini))
}

fn option_name(key: &str) -> String {
    key.trim_start_matches('-').to_lowercase().replace('_', "-")
}

/// A later one wins.
fn config_files(pip: Option<&Path>) -> Vec<PathBuf> {
    let variable = |name| env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    let named = variable("PIP_CONFIG_FILE");
    if named.as_ref().is_some_and(|path| path == Path::new(if cfg!(windows) { "nul" } else { "/dev/null" })) {
        return Vec::new();
    }
    let mut folders = Vec::new();
    if cfg!(windows) {
        folders.extend(variable("ProgramData").map(|folder| folder.join("pip")));
    } else {
        let shared = env::var_os("XDG_CONFIG_DIRS").unwrap_or("/etc/xdg".into());
        folders.extend(env::split_paths(&shared).map(|folder| folder.join("pip")));
        folders.extend(["/etc", "/Library/Application Support/pip"].map(PathBuf::from));
    }
    if !named.as_ref().is_some_and(|path| path.exists()) {
        let home = dirs::home_dir();
        folders.extend(home.as_ref().map(|home| home.join(if cfg!(windows) { "pip" } else { ".pip" })));
        folders.extend(home.filter(|_| cfg!(target_os = "macos")).map(|home| home.join(".config/pip")));
        folders.extend(dirs::config_dir().map(|folder| folder.join("pip")));
    }
    // The environment that pip is installed in.
    let pip = pip.and_then(|pip| pip.canonicalize().ok());
    folders.extend(pip.as_deref().and_then(|pip| pip.ancestors().nth(2)).map(Path::to_owned));
    folders.into_iter().map(|folder| folder.join(FILE_NAME)).chain(named).collect()
}
