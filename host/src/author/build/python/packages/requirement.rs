//! One dependency (PEP 508), and the places other than the default index that it can come from.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use pep440_rs::VersionSpecifiers;
use percent_encoding::percent_decode_str;
use url::Url;

use super::marker::{Environment, GUEST};
use super::name::{checked_name, is_name_character};

/// How PDM, Hatch and uv write the project's folder in a URL.
const PROJECT_FOLDER: [&str; 4] =
    ["file:///${PROJECT_ROOT}/", "file://${PROJECT_ROOT}/", "${PROJECT_ROOT}/", "{root:uri}/"];
const ARCHIVES: [&str; 7] = [".whl", ".zip", ".tar", ".tar.gz", ".tgz", ".tar.bz2", ".tar.xz"];

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Requirement {
    /// Normalised, like the extras.
    pub(super) name: String,
    pub(super) extras: BTreeSet<String>,
    /// Such as `>=1,<2`, or empty.
    pub(super) versions: String,
    pub(super) marker: String,
    pub(super) source: Option<Source>,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Source {
    Folder(PathBuf),
    Archive(PathBuf),
    /// Of an archive, or with `git+` of a repository.
    Url(String),
    Index {
        name: String,
        url: String,
        is_flat: bool,
    },
}

impl Requirement {
    /// A path in `text` is taken from `base`.
    pub(super) fn parse(text: &str, base: &Path) -> Result<Self> {
        let parse = || {
            let text = text.trim();
            let (name, rest) = text.split_at(text.find(|c| !is_name_character(c)).unwrap_or(text.len()));
            let (extras, rest) = match rest.trim_start().strip_prefix('[') {
                Some(rest) => rest.split_once(']').context("a `]` is missing")?,
                None => ("", rest),
            };
            let mut requirement = Self { name: checked_name(name)?, extras: parse_extras(extras)?, ..Self::default() };
            let marker = if let Some(rest) = rest.trim_start().strip_prefix('@') {
                let (location, marker) = split_location(rest);
                requirement.source = Some(Source::at(location, base));
                marker
            } else {
                let (versions, marker) = rest.split_once(';').unwrap_or((rest, ""));
                let versions = versions.trim().trim_start_matches('(').trim_end_matches([')', ',']);
                requirement.versions = versions.split_whitespace().collect();
                if let Err(error) = requirement.versions.parse::<VersionSpecifiers>() {
                    // uv mends some old spellings, such as `>=1.*`, and refuses the others itself.
                    ensure!(requirement.versions.starts_with(['<', '>', '!', '~']), "{error}");
                }
                marker
            };
            GUEST.satisfies(marker)?;
            Ok(Self { marker: marker.trim().into(), ..requirement })
        };
        parse().with_context(|| format!("`{text}` is not a requirement such as `requests>=2`"))
    }

    pub(super) fn named(name: &str) -> Self {
        Self { name: name.into(), ..Self::default() }
    }

    pub(super) fn name_and_extras(&self) -> String {
        match Vec::from_iter(self.extras.iter().map(String::as_str)).join(",").as_str() {
            "" => self.name.clone(),
            extras => format!("{}[{extras}]", self.name),
        }
    }

    /// Narrows it to where `marker` holds too.
    pub(super) fn only_if(mut self, marker: &str) -> Self {
        self.marker = if self.marker.is_empty() { marker.into() } else { format!("({}) and ({marker})", self.marker) };
        self
    }
}

impl Source {
    /// From a URL or a path.
    pub(super) fn at(location: &str, base: &Path) -> Self {
        let in_project = PROJECT_FOLDER.iter().find_map(|prefix| location.strip_prefix(prefix));
        let relative_url = location.strip_prefix("file:").filter(|path| !path.starts_with('/'));
        let path = if let Some(path) = in_project.or(relative_url) {
            PathBuf::from(&*percent_decode_str(path.split('#').next().unwrap_or_default()).decode_utf8_lossy())
        } else if let Some(url) = Url::parse(location).ok().filter(|url| url.scheme().len() > 1) {
            match url.to_file_path() {
                Ok(path) if url.scheme() == "file" => path,
                _ => return Self::Url(location.into()),
            }
        } else {
            location.split("#egg=").next().unwrap_or_default().into()
        };
        if is_archive(&path.to_string_lossy()) { Self::Archive(base.join(path)) } else { Self::Folder(base.join(path)) }
    }

    pub(super) fn git(repository: &str, revision: Option<&str>, subdirectory: Option<&str>) -> Self {
        let repository = repository.trim_start_matches("git+");
        // Poetry takes `user@host:path`, as git does.
        let repository = match repository.contains("://") {
            true => repository.to_owned(),
            false => format!("ssh://{}", repository.replacen(':', "/", 1)),
        };
        let revision = revision.map(|revision| format!("@{revision}")).unwrap_or_default();
        Self::url(&format!("git+{repository}{revision}"), subdirectory)
    }

    pub(super) fn url(url: &str, subdirectory: Option<&str>) -> Self {
        Self::Url(subdirectory.map_or(url.into(), |folder| format!("{url}#subdirectory={folder}")))
    }
}

/// Those that the guest needs when it asks for `extra`, which may be empty.
pub(super) fn applicable(requirements: &[Requirement], extra: &str) -> Result<Vec<Requirement>> {
    let mut found = Vec::new();
    for requirement in requirements {
        if (Environment { extra, ..GUEST }).satisfies(&requirement.marker)? {
            found.push(Requirement { marker: String::new(), ..requirement.clone() });
        }
    }
    Ok(found)
}

pub(super) fn parse_extras(list: &str) -> Result<BTreeSet<String>> {
    list.split(',').map(str::trim).filter(|extra| !extra.is_empty()).map(checked_name).collect()
}

/// A URL may hold a `;`, so the one before a marker has a space beside it.
pub(super) fn split_location(text: &str) -> (&str, &str) {
    let (location, marker) = text.split_once(" ;").or(text.split_once("; ")).unwrap_or((text, ""));
    (location.trim(), marker.trim())
}

pub(super) fn is_archive(path: &str) -> bool {
    ARCHIVES.iter().any(|ending| path.ends_with(ending))
}

pub(super) fn file_url(path: &Path) -> Result<String> {
    Url::from_file_path(path).map(String::from).map_err(|()| anyhow!("cannot name {} in a URL", path.display()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_requirement_has_one_spelling() {
        let parse = |text| Requirement::parse(text, Path::new("base"));
        let found = parse("My__Lib.x [B, a_1] (>= 1, <2) ; os_name == 'nt'").unwrap();
        assert_eq!(
            [found.name_and_extras(), found.versions, found.marker],
            ["my-lib-x[a-1,b]", ">=1,<2", "os_name == 'nt'"]
        );
        for (text, source) in [
            ("a @ {root:uri}/../my%20lib", Source::Folder("base/../my lib".into())),
            ("a@file:lib ; os_name == 'nt'", Source::Folder("base/lib".into())),
            ("a @ ./a-1-py3-none-any.whl", Source::Archive("base/a-1-py3-none-any.whl".into())),
            ("a @ git+ssh://git@example.test/a;b@v1", Source::Url("git+ssh://git@example.test/a;b@v1".into())),
        ] {
            assert_eq!(parse(text).unwrap().source, Some(source));
        }
        for broken in ["", "-a", "a[b", "a=1", "a 1.0", "a; nonsense", "é"] {
            assert!(parse(broken).is_err(), "{broken}");
        }
    }
}
