//! Kinds of file that a module goes without, told by their names.

use std::path::Path;

use crate::author::build::paths::{has_extension, name};
use crate::author::listing;
use crate::author::platform::Platform;
use crate::config;

const CACHE_FOLDERS: [&str; 2] = ["__pycache__", "node_modules"];
/// A folder that holds one of these is a virtual environment or a toolchain's cache.
const CACHE_MARKERS: [&str; 3] = ["pyvenv.cfg", "conda-meta", "CACHEDIR.TAG"];

/// Git tracks no empty folder, so people put one of these in it.
const FOLDER_KEEPERS: [&str; 3] = [".gitkeep", ".keep", ".gitignore"];

const KEY_EXTENSIONS: [&str; 7] = ["key", "env", "ppk", "p8", "kdbx", "tfstate", "tfvars"];
/// What credentials are saved as. A source file is never left out for its name.
const SETTINGS_EXTENSIONS: [&str; 10] = ["json", "yaml", "yml", "toml", "ini", "cfg", "conf", "txt", "csv", "pickle"];
#[rustfmt::skip]
const CREDENTIAL_NAMES: [&str; 14] = [
    "credentials", "creds", "secret", "secrets", "token", "accesstoken", "authtoken", "refreshtoken", "apikey",
    "apikeys", "password", "cookies", "serviceaccount", "serviceaccountkey",
];
/// Google names a download `client_secret_ID.json`, and people write `gcp-credentials.json`.
const CREDENTIAL_NAME_START: &str = "clientsecret";
const CREDENTIAL_NAME_ENDS: [&str; 3] = ["credentials", "secrets", "serviceaccount"];
/// Besides `requirements*.txt`, the files that say where packages come from.
#[rustfmt::skip]
const PACKAGE_LISTS: [&str; 13] = [
    "pyproject.toml", "uv.toml", "uv.lock", "poetry.lock", "Pipfile", "Pipfile.lock", "pip.conf", "pip.ini",
    "package-lock.json", "npm-shrinkwrap.json", "pnpm-lock.yaml", "yarn.lock", "bun.lock",
];

/// Why a file is not in the module.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Reason {
    Secret,
    Link,
    Name,
    Special,
    Ignored,
    Excluded,
    Hidden,
    Cache,
    Output,
}

impl Reason {
    pub(super) fn label(self) -> &'static str {
        match self {
            Self::Secret => "keys and credentials",
            Self::Link => "links that lead outside or nowhere",
            Self::Name => "names that not every system allows",
            Self::Special => "not regular files",
            Self::Ignored => "ignored by git",
            Self::Excluded => "under `exclude`",
            Self::Hidden => "hidden",
            Self::Cache => "environments and caches",
            Self::Output => "for building and publishing",
        }
    }
}

pub(super) fn is_hidden(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
}

pub(super) fn keeps_a_folder(file: &Path) -> bool {
    FOLDER_KEEPERS.contains(&name(file))
}

pub(super) fn is_cache_folder(folder: &Path) -> bool {
    CACHE_FOLDERS.contains(&name(folder))
        || has_extension(folder, &["egg-info"])
        || CACHE_MARKERS.iter().any(|marker| folder.join(marker).exists())
}

pub(super) fn is_named_like_a_secret(file: &Path) -> bool {
    let stem = file.file_prefix().unwrap_or_default().to_string_lossy().to_ascii_lowercase().replace(['-', '_'], "");
    let says_so = CREDENTIAL_NAMES.contains(&stem.as_str())
        || stem.starts_with(CREDENTIAL_NAME_START)
        || CREDENTIAL_NAME_ENDS.iter().any(|end| stem.ends_with(end))
        || file.parent().is_some_and(|folder| folder.ends_with("secrets"));
    let holds_settings = file.extension().is_none() || has_extension(file, &SETTINGS_EXTENSIONS);
    has_extension(file, &KEY_EXTENSIONS) || name(file).starts_with(".env") || (says_so && holds_settings)
}

/// A URL such as `https://me:TOKEN@host` in a list of packages. A `${VARIABLE}` there gives nothing away.
pub(super) fn logs_in_to_an_index(file: &Path, bytes: &[u8]) -> bool {
    let is_list = PACKAGE_LISTS.contains(&name(file))
        || name(file).contains("requirements") && has_extension(file, &["txt", "in"]);
    let has_login = |rest: &str| {
        let authority = rest.split(|c: char| c.is_whitespace() || "/\"'".contains(c)).next().unwrap_or_default();
        authority.split_once('@').is_some_and(|(login, _)| !login.contains("${"))
    };
    is_list && {
        let text = encoding_rs::UTF_8.decode(bytes).0;
        ["http://", "https://"].iter().any(|scheme| text.split(scheme).skip(1).any(has_login))
    }
}

/// What `build`, `keygen` and `pack` write. With any of it inside, no module would equal the one before.
pub(super) fn is_output(file: &Path) -> bool {
    let name = name(file);
    let is_archive_for = |platform: &Platform| {
        let stem = name.strip_suffix(platform.archive_format()).and_then(|name| name.strip_suffix('.'));
        stem.is_some_and(|stem| stem.ends_with(platform.key()))
    };
    [config::FILE_NAME, listing::FILE_NAME].contains(&name)
        || has_extension(file, &["wasm", "pub"])
        || Platform::ALL.iter().any(is_archive_for)
}
