//! Where uv may look for packages and how it chooses: the project's settings, and then pip's.

use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::Result;
use toml::{Table, Value};
use url::Url;

use super::lock::is_pypi;
use super::pip_options::{PipOptions, absolute};
use super::poetry;
use super::requirement::is_archive;
use crate::author::build::python::pyproject::{PyProject, items, read_toml, strings};

/// The keys of `[tool.uv]` that carry over. The others concern a virtual environment, or are handled by name.
const CARRIED: [&str; 17] = [
    "allow-insecure-host",
    "build-constraint-dependencies",
    "dependency-metadata",
    "exclude-dependencies",
    "exclude-newer",
    "exclude-newer-package",
    "extra-index-url",
    "find-links",
    "index",
    "index-strategy",
    "index-url",
    "keyring-provider",
    "native-tls",
    "no-index",
    "prerelease",
    "resolution",
    "system-certs",
];
const LOCATIONS: [&str; 3] = ["index-url", "extra-index-url", "find-links"];
const DEFAULT_INDEX_VARIABLES: [&str; 2] = ["UV_DEFAULT_INDEX", "UV_INDEX_URL"];
const EXTRA_INDEX_VARIABLES: [&str; 2] = ["UV_INDEX", "UV_EXTRA_INDEX_URL"];
/// uv reads these by itself.
const CHOOSING_VARIABLES: [&str; 9] = [
    "UV_DEFAULT_INDEX",
    "UV_INDEX_URL",
    "UV_INDEX",
    "UV_EXTRA_INDEX_URL",
    "UV_FIND_LINKS",
    "UV_INDEX_STRATEGY",
    "UV_EXCLUDE_NEWER",
    "UV_PRERELEASE",
    "UV_RESOLUTION",
];

pub(super) struct Settings {
    /// A `[tool.uv]` table that means the same in any folder.
    pub(super) table: Table,
    /// Variables to give uv in place of this process's.
    pub(super) overriding: Vec<(&'static str, String)>,
    pub(super) connection: Vec<(&'static str, String)>,
    /// What else decides the result, for the cache's key.
    pub(super) surroundings: String,
}

impl Settings {
    /// `script` is the entry's inline metadata, and `of_file` has the options of `requirements.txt`.
    pub(super) fn new(
        root: &Path,
        project: &PyProject,
        script: &PyProject,
        of_file: &PipOptions,
        of_machine: &PipOptions,
    ) -> Result<Self> {
        let of_script = script.get("tool.uv").and_then(Value::as_table).zip(script.path.parent());
        let mut table = of_script.map(|(settings, folder)| carried(settings, folder)).unwrap_or_default();
        for (key, value) in project_table(root)? {
            match value {
                Value::Array(values) => extend(&mut table, &key, values),
                value => _ = table.entry(key).or_insert(value),
            }
        }
        extend(&mut table, "index", poetry::indexes(project).into_iter().map(Value::Table));
        let of_user = user_files().iter().filter_map(|path| read_toml(path).transpose()).collect::<Result<Vec<_>>>()?;

        let is_set = |name: &&str| env::var_os(name).is_some_and(|url| !url.is_empty());
        let mut overriding = Vec::new();
        let uv_has_default =
            of_user.iter().chain([&table]).any(names_default_index) || DEFAULT_INDEX_VARIABLES.iter().any(is_set);
        if let Some(url) = of_file.index_url.as_ref().or(of_machine.index_url.as_ref().filter(|_| !uv_has_default)) {
            overriding.extend(DEFAULT_INDEX_VARIABLES.map(|name| (name, url.clone())));
        }
        let uv_has_indexes = uv_has_default
            || of_user.iter().chain([&table]).any(names_extra_index)
            || EXTRA_INDEX_VARIABLES.iter().any(is_set);
        for options in [of_file, of_machine] {
            add_extra_indexes(&mut table, &options.extra_index_urls, uv_has_indexes);
            add_pip_options(&mut table, options);
        }

        let variables = CHOOSING_VARIABLES.map(env::var_os);
        let mut folders = Vec::from_iter(strings(table.get("find-links")));
        folders.extend(items(table.get("index")).filter_map(|index| index.get("url")?.as_str()));
        let of_variable = env::var("UV_FIND_LINKS").unwrap_or_default();
        let listings = Vec::from_iter(folders.into_iter().chain(of_variable.split(',')).map(listing));
        let surroundings = format!("{variables:?} {overriding:?} {of_user:?} {listings:?}");
        Ok(Self { table, overriding, connection: of_machine.connection.clone(), surroundings })
    }

    /// Whether any setting names this index.
    pub(super) fn mentions(&self, index: &str) -> bool {
        let without_scheme = index.rsplit("://").next().unwrap_or_default().trim_end_matches('/');
        self.table.to_string().contains(without_scheme) || self.surroundings.contains(without_scheme)
    }
}

pub(super) fn extend(table: &mut Table, key: &str, values: impl IntoIterator<Item = impl Into<Value>>) {
    let all = Vec::from_iter(items(table.get(key)).cloned().chain(values.into_iter().map(Into::into)));
    if !all.is_empty() {
        table.insert(key.into(), all.into());
    }
}

/// pip takes the best version from all indexes. uv stops at the first that has the name, and tries the default last.
fn add_extra_indexes(table: &mut Table, urls: &[String], uv_has_indexes: bool) {
    if uv_has_indexes {
        // Those indexes were set up for uv's rule, under which PyPI must not come before them.
        extend(table, "extra-index-url", urls.iter().filter(|url| !is_pypi(url)).cloned());
    } else if !urls.is_empty() {
        extend(table, "extra-index-url", urls.to_vec());
        table.entry("index-strategy").or_insert("unsafe-best-match".into());
    }
}

fn add_pip_options(table: &mut Table, options: &PipOptions) {
    extend(table, "allow-insecure-host", options.trusted_hosts.clone());
    // pip passes over a folder that is not there, and uv would stop.
    let is_there = |link: &&String| local_path(link).is_none_or(|path| path.exists());
    extend(table, "find-links", options.find_links.iter().filter(is_there).cloned());
    if options.no_index {
        table.insert("no-index".into(), true.into());
    }
    if options.pre {
        table.entry("prerelease").or_insert("allow".into());
    }
}

/// Like uv, takes the nearest `uv.toml` or `[tool.uv]`.
fn project_table(root: &Path) -> Result<Table> {
    if let Some(named) = env::var_os("UV_CONFIG_FILE").filter(|path| !path.is_empty()) {
        return Ok(carried(&read_toml(&root.join(named))?.unwrap_or_default(), root));
    }
    for folder in root.ancestors() {
        // A broken file in a folder above is another project's concern.
        let pyproject = PyProject::read(folder).ok().flatten().unwrap_or_default();
        let embedded = pyproject.get("tool.uv").and_then(Value::as_table);
        if let Some(table) = read_toml(&folder.join("uv.toml"))?.as_ref().or(embedded) {
            return Ok(carried(table, folder));
        }
    }
    Ok(Table::new())
}

fn carried(settings: &Table, base: &Path) -> Table {
    let for_pip = |key| settings.get("pip")?.get(key);
    let found = CARRIED.iter().filter_map(|&key| Some((key.to_owned(), settings.get(key).or(for_pip(key))?.clone())));
    let mut table = Table::from_iter(found);
    for (key, value) in &mut table {
        if key == "index" || LOCATIONS.contains(&key.as_str()) {
            make_absolute(value, base);
        }
    }
    table
}

fn make_absolute(value: &mut Value, base: &Path) {
    match value {
        Value::String(location) => *location = absolute(location, base),
        Value::Array(values) => values.iter_mut().for_each(|value| make_absolute(value, base)),
        Value::Table(index) => index.get_mut("url").into_iter().for_each(|url| make_absolute(url, base)),
        _ => {}
    }
}

fn names_default_index(settings: &Table) -> bool {
    settings.contains_key("index-url")
        || items(settings.get("index")).any(|index| index.get("default").and_then(Value::as_bool) == Some(true))
        || settings.get("pip").and_then(Value::as_table).is_some_and(names_default_index)
}

fn names_extra_index(settings: &Table) -> bool {
    settings.contains_key("extra-index-url")
        || items(settings.get("index")).any(|index| index.get("explicit").and_then(Value::as_bool) != Some(true))
}

fn user_files() -> Vec<PathBuf> {
    let folders = if cfg!(windows) {
        [dirs::config_dir(), env::var_os("ProgramData").map(PathBuf::from), None]
    } else {
        let own = env::var_os("XDG_CONFIG_HOME").map(PathBuf::from);
        [own.or(dirs::home_dir().map(|home| home.join(".config"))), Some("/etc/xdg".into()), Some("/etc".into())]
    };
    folders.into_iter().flatten().map(|folder| folder.join("uv/uv.toml")).collect()
}

fn local_path(location: &str) -> Option<PathBuf> {
    if location.contains("://") {
        Url::parse(location).ok().filter(|url| url.scheme() == "file")?.to_file_path().ok()
    } else {
        Some(location.into())
    }
}

/// Changes when a wheel in a folder of them does.
fn listing(location: &str) -> Vec<String> {
    let entries = local_path(location).and_then(|folder| fs::read_dir(folder).ok()).into_iter().flatten().flatten();
    let archives = entries.filter(|entry| is_archive(&entry.file_name().to_string_lossy()));
    let mut files = Vec::from_iter(archives.filter_map(|entry| {
        let metadata = fs::metadata(entry.path()).ok()?;
        Some(format!("{:?} {} {:?}", entry.file_name(), metadata.len(), metadata.modified().ok()))
    }));
    files.sort();
    files
}
