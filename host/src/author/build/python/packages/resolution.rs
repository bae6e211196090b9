//! Has uv choose a version of each package, for a platform that it does not know.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, bail};
use pep440_rs::Version;
use toml::{Table, Value, toml};
use url::Url;

use super::lock::Origin;
use super::marker::{Environment, GUEST, GUEST_PLATFORM, GUEST_PYTHON};
use super::request::Request;
use super::requirement::{Source, file_url};
use super::settings::extend;
use super::uv::{Uv, attempt};
use crate::author::build::python::pyproject::{items, read_toml};

/// uv passes over a version with no file for the platforms that it is asked about. Asking about this one
/// too keeps those that have only native wheels, whose Python files may be enough.
const WHEEL_PLATFORM: &str = "sys_platform == 'linux' and platform_machine == 'x86_64' and os_name == 'posix' \
                              and implementation_name == 'cpython' and platform_python_implementation == 'CPython'";
/// For a pinned version whose only files are wheels for an older Python.
const OLDER_PYTHONS: [&str; 3] = ["3.13", "3.12", "3.11"];
pub(super) const OUTPUT: &str = "pylock.toml";

pub(super) struct Resolution {
    pub(super) packages: Vec<Resolved>,
    /// The version that the packages' markers were evaluated for.
    pub(super) python: &'static str,
}

pub(super) struct Resolved {
    pub(super) name: String,
    pub(super) version: String,
    /// Of its archive or commit, if it is not from an index.
    pub(super) url: Option<String>,
    /// For each wheel with no native code, its `sha256:HEX` if the index gives that.
    pub(super) pure_wheels: Vec<Option<String>>,
}

/// The versions that each recipe fits, by its package's name.
pub(in super::super) type Fitting = BTreeMap<String, BTreeSet<Version>>;

/// A release that is newer than its recipe gives way to one that fits, if the lock and the requirements allow.
pub(super) fn resolve(uv: &Uv, request: &Request, fitting: &Fitting) -> Result<Resolution> {
    let newest = resolve_freely(uv, request)?;
    let fits = |package: &Resolved| Some(fitting.get(&package.name)?.contains(&package.version.parse().ok()?));
    let is_free = |it: &Resolved| it.url.is_none() && request.lock.find(&it.name, &it.version).is_none();
    let unfit = Vec::from_iter(newest.packages.iter().filter(|it| fits(it) == Some(false) && is_free(it)));
    if unfit.is_empty() {
        return Ok(newest);
    }
    let mut bounded = request.clone();
    bounded
        .constraints
        .extend(unfit.iter().filter_map(|it| Some(format!("{}<={}", it.name, fitting[&it.name].last()?))));
    // uv could also meet a bound by going back to a release that has no such dependency.
    let is_better = |other: &Resolution| {
        unfit.iter().all(|unfit| other.packages.iter().any(|it| it.name == unfit.name && fits(it) == Some(true)))
    };
    let better = resolve_freely(uv, &bounded).ok().filter(is_better);
    Ok(better.unwrap_or(newest))
}

fn resolve_freely(uv: &Uv, request: &Request) -> Result<Resolution> {
    let guest = GUEST_PLATFORM.map(|(variable, value)| format!("{variable} == '{value}'")).join(" and ");
    let both = format!("({guest}) or ({WHEEL_PLATFORM})");
    let mut complaint = match compile(uv, request, GUEST_PYTHON, &both)? {
        Ok(resolution) => return Ok(resolution),
        Err(complaint) => complaint,
    };
    if complaint.contains("No solution found") {
        // What only Linux needs may be the obstacle.
        complaint = match compile(uv, request, GUEST_PYTHON, &guest)? {
            Ok(resolution) => return Ok(resolution),
            Err(complaint) => complaint,
        };
        for python in OLDER_PYTHONS.into_iter().filter(|_| complaint.contains("wheel")) {
            if let Ok(resolution) = compile(uv, request, python, &both)? {
                return Ok(resolution);
            }
        }
    }
    // These lines are about our question to uv, and would send the author the wrong way.
    let is_about_question =
        |line: &&str| line.contains("for split (markers:") || line.starts_with("hint: While the active Python");
    complaint = Vec::from_iter(complaint.lines().filter(|line| !is_about_question(line))).join("\n").trim().into();
    let foreign = request.lock.preferred().find_map(|pin| match &pin.origin {
        Origin::OtherIndex(index) if complaint.contains(&pin.name) => Some((&pin.name, index)),
        _ => None,
    });
    if let Some((name, index)) = foreign {
        let file = request.lock.file_name;
        complaint += &format!("\n\n{file} has `{name}` from {index}; name that index in UV_INDEX, or lock again");
    }
    bail!("uv cannot choose the project's packages: {}", complaint.trim_start_matches("cause: "))
}

fn compile(uv: &Uv, request: &Request, python: &'static str, platforms: &str) -> Result<Result<Resolution, String>> {
    let (mut dependencies, mut options) = (request.dependencies.clone(), request.options.clone());
    let mut overrides = request.overrides.clone();
    for (name, stand_in) in &request.stand_ins {
        let requirement = stand_in.write(name, &uv.folder().join("local").join(name))?;
        if stand_in.version.is_some() { &mut dependencies } else { &mut overrides }.push(requirement);
    }
    extend(&mut options, "override-dependencies", overrides);
    extend(&mut options, "constraint-dependencies", request.constraints.clone());
    extend(&mut options, "environments", [format!("python_version == '{python}' and ({platforms})")]);
    uv.write_project(&dependencies, options)?;
    // uv keeps the versions that it finds in its output file, as far as they still fit.
    fs::write(uv.folder().join(OUTPUT), preferences(request).to_string())?;

    let mut command = uv.pip("compile");
    command.args(["pyproject.toml", "--universal", "--python-version", python, "--output-file", OUTPUT]);
    if !request.unnamed.is_empty() {
        fs::write(uv.folder().join("unnamed.in"), request.unnamed.join("\n"))?;
        command.arg("unnamed.in");
    }
    if let Err(complaint) = attempt(&mut command)? {
        return Ok(Err(complaint));
    }
    let output = read_toml(&uv.folder().join(OUTPUT))?.context("uv wrote no result")?;
    let mut packages = Vec::new();
    for package in items(output.get("packages")) {
        if (Environment { python, ..GUEST }).satisfies(text(package, "marker").unwrap_or_default())? {
            packages.push(resolved(package, request, uv.folder())?);
        }
    }
    Ok(Ok(Resolution { packages, python }))
}

fn preferences(request: &Request) -> Table {
    let packages = Vec::from_iter(request.lock.preferred().filter_map(|pin| {
        let (name, version) = (pin.name.clone(), pin.version.clone()?);
        let mut package = toml! { name = name version = version };
        match &pin.origin {
            Origin::Folder(_) | Origin::Archive => return None,
            Origin::Git(commit) => _ = package.insert("vcs".into(), commit.clone().into()),
            Origin::PyPi | Origin::OtherIndex(_) => {}
        }
        Some(package)
    }));
    toml! { lock-version = "1.0" created-by = "executa-wasm" packages = packages }
}

fn resolved(package: &Value, request: &Request, base: &Path) -> Result<Resolved> {
    let name = text(package, "name").context("uv's result has a package with no name")?;
    let location = |file: &Value| location(file, base).map(|url| with_password(&url, request));
    let source = if let Some(commit) = package.get("vcs") {
        Some(Source::git(&location(commit)?, text(commit, "commit-id"), text(commit, "subdirectory")))
    } else if let Some(file) = package.get("archive").or(package.get("directory")) {
        Some(Source::url(&location(file)?, text(file, "subdirectory")))
    } else {
        None
    };
    let is_pure = |wheel: &&Value| {
        let file = ["name", "url", "path"].iter().find_map(|key| text(wheel, key)).unwrap_or_default();
        file.contains("-none-any.whl")
    };
    let hash = |wheel: &Value| Some(format!("sha256:{}", text(wheel.get("hashes")?, "sha256")?));
    Ok(Resolved {
        name: name.into(),
        version: text(package, "version").unwrap_or_default().into(),
        url: if let Some(Source::Url(url)) = source { Some(url) } else { None },
        pure_wheels: items(package.get("wheels")).filter(is_pure).map(hash).collect(),
    })
}

/// The URL of a file in uv's result, which is in the folder `base`.
pub(super) fn location(file: &Value, base: &Path) -> Result<String> {
    match text(file, "url") {
        Some(url) => Ok(url.into()),
        None => file_url(&base.join(text(file, "path").unwrap_or_default())),
    }
}

/// uv leaves out of its result the user and password that the project gave for a host.
fn with_password(location: &str, request: &Request) -> String {
    let Ok(mut url) = Url::parse(location) else { return location.into() };
    let given = request.dependencies.iter().chain(&request.unnamed).filter_map(|text| text.rsplit(" @ ").next());
    let mut given = given.filter_map(|text| Url::parse(text.trim_start_matches("git+")).ok());
    let is_same_place =
        |given: &Url| given.host() == url.host() && given.port() == url.port() && given.path().starts_with(url.path());
    if let Some(given) = given.find(is_same_place) {
        _ = (url.set_username(given.username()), url.set_password(given.password()));
    }
    url.into()
}

fn text<'a>(table: &'a Value, key: &str) -> Option<&'a str> {
    table.get(key)?.as_str()
}
