//! `uv.lock` and `poetry.lock`: the versions to keep, and the hashes that their files must have.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use toml::{Table, Value};
use url::Url;

use super::marker::GUEST;
use super::name::checked_name;
use super::requirement::Source;
use crate::author::build::python::pyproject::{items, read_toml, strings};

const FILE_NAMES: [&str; 2] = ["uv.lock", "poetry.lock"];
const PYPI: &str = "pypi.org";

#[derive(Debug, Default)]
pub(super) struct Lock {
    /// Empty if the project has no lock.
    pub(super) file_name: &'static str,
    pub(super) pins: Vec<Pin>,
}

#[derive(Debug)]
pub(super) struct Pin {
    pub(super) name: String,
    pub(super) version: Option<String>,
    /// Each as `sha256:HEX`.
    pub(super) hashes: Vec<String>,
    pub(super) has_wheel: bool,
    pub(super) origin: Origin,
    /// A lock may hold several versions of a name, each for some platforms or Pythons.
    is_for_guest: bool,
}

#[derive(Debug)]
pub(super) enum Origin {
    PyPi,
    OtherIndex(String),
    Folder(PathBuf),
    Archive,
    /// As the `vcs` table of a `pylock.toml`.
    Git(Table),
}

impl Lock {
    pub(super) fn read(folder: &Path) -> Result<Self> {
        for file_name in FILE_NAMES {
            let tool = file_name.trim_end_matches(".lock");
            let advice = || format!("{file_name} is damaged; restore it, or delete it and run `{tool} lock`");
            let Some(table) = read_toml(&folder.join(file_name)).with_context(advice)? else { continue };
            let format = table.get("version").and_then(Value::as_integer).unwrap_or(1);
            ensure!(format == 1, "{file_name} has format {format}, and this executa-wasm reads only format 1");
            let pins = items(table.get("package")).map(|package| pin(package, folder));
            return Ok(Self { file_name, pins: pins.collect::<Result<_>>().with_context(advice)? });
        }
        Ok(Self::default())
    }

    /// One pin for each name: the guest's, or else the last, which is the newest.
    pub(super) fn preferred(&self) -> impl Iterator<Item = &Pin> {
        self.pins.chunk_by(|a, b| a.name == b.name).filter_map(|pins| pins.iter().max_by_key(|pin| pin.is_for_guest))
    }

    pub(super) fn find(&self, name: &str, version: &str) -> Option<&Pin> {
        let pins = self.pins.iter().filter(|pin| pin.name == name && pin.version.as_deref() == Some(version));
        pins.max_by_key(|pin| pin.is_for_guest)
    }

    pub(super) fn folder_of(&self, name: &str) -> Option<Source> {
        self.pins.iter().find_map(|pin| match &pin.origin {
            Origin::Folder(folder) if pin.name == name => Some(Source::Folder(folder.clone())),
            _ => None,
        })
    }
}

pub(super) fn is_pypi(index: &str) -> bool {
    Url::parse(index).is_ok_and(|url| url.host_str() == Some(PYPI))
}

fn pin(package: &Value, folder: &Path) -> Result<Pin> {
    let name = checked_name(package.get("name").and_then(Value::as_str).context("a package has no name")?)?;
    let files = Vec::from_iter(["sdist", "wheels", "files"].into_iter().flat_map(|key| items(package.get(key))));
    let mut markers = strings(package.get("resolution-markers").or(package.get("markers")));
    Ok(Pin {
        name,
        version: package.get("version").and_then(Value::as_str).map(Into::into),
        hashes: files.iter().filter_map(|file| file.get("hash")?.as_str()).map(Into::into).collect(),
        has_wheel: files.iter().any(|file| file.to_string().contains(".whl")),
        origin: package.get("source").map_or(Origin::PyPi, |source| origin(source, folder)),
        is_for_guest: markers.any(|marker| GUEST.satisfies(marker).unwrap_or_default()),
    })
}

fn origin(source: &Value, folder: &Path) -> Origin {
    let text = |key| source.get(key).and_then(Value::as_str);
    let of_poetry = |kind| text("url").filter(|_| text("type") == Some(kind));
    if let Some(index) = text("registry").or(of_poetry("legacy")) {
        if is_pypi(index) { Origin::PyPi } else { Origin::OtherIndex(index.into()) }
    } else if let Some(path) = text("editable").or(text("directory")).or(text("virtual")).or(of_poetry("directory")) {
        Origin::Folder(folder.join(path))
    } else if let Some(mut url) = text("git").and_then(|url| Url::parse(url).ok()) {
        let asked = url.query_pairs().find(|(key, _)| ["rev", "tag", "branch"].contains(&&**key));
        let (asked, commit) = (asked.map(|(_, value)| value.into_owned()), url.fragment().map(str::to_owned));
        url.set_query(None);
        url.set_fragment(None);
        git(url.as_str(), asked.as_deref(), commit.as_deref())
    } else if let Some(url) = of_poetry("git").filter(|url| Url::parse(url).is_ok()) {
        git(url, text("reference").filter(|name| *name != "HEAD"), text("resolved_reference"))
    } else {
        Origin::Archive
    }
}

fn git(url: &str, asked: Option<&str>, commit: Option<&str>) -> Origin {
    let fields = [("type", Some("git")), ("url", Some(url)), ("requested-revision", asked), ("commit-id", commit)];
    Origin::Git(fields.into_iter().filter_map(|(key, value)| Some((key.into(), value?.into()))).collect())
}
