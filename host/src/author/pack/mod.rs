//! `pack`: one release archive for each platform, in the layout that Anna installs.

mod archive;
mod code;
mod contents;
mod data;
mod gather;
mod hosts;
mod permissions;
pub(super) mod private_keys;
mod publication;

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use rayon::prelude::*;
use serde_json::{Value, json};

pub use self::archive::{ARCHIVE_MANIFEST, MAX_UNPACKED_BYTES};
use self::code::Code;
use self::contents::Contents;
use self::hosts::Release;
use self::publication::Publication;
use super::build::Step;
use super::platform::Platform;
use super::{UsageError, releasable, rights};
use crate::config::{self, Config};
use crate::protocol::manifest_rules;

pub struct Request {
    pub project: PathBuf,
    pub platforms: Vec<Platform>,
    /// A release's folder or URL.
    pub hosts: Option<PathBuf>,
    pub hosts_key: Option<String>,
    pub out: Option<PathBuf>,
    /// Whether large modules travel with their compiled code.
    pub compiles: bool,
}

pub struct Packed {
    pub archives: Vec<PathBuf>,
    pub warnings: Vec<String>,
    /// What the packed modules may do.
    pub rights: String,
}

/// Everything that can be refused is looked at before the first file is replaced.
pub fn pack(request: &Request) -> Result<Packed> {
    let release = request.hosts.as_deref().map(|place| Release::new(place, request.hosts_key.as_deref()));
    let release = release.transpose().map_err(UsageError)?;
    let config = Config::load(&request.project)?;
    ensure!(
        !config.is_bare,
        "a bare module has no grants to ship; list it in an {} and pack that folder",
        config::FILE_NAME
    );
    let out = request.out.clone().unwrap_or_else(|| config.folder().join("dist"));
    let mut warnings = Vec::new();

    let mut code = Code::default();
    let contents = gather::contents(&config, &out, request.compiles.then_some(&mut code), &mut warnings)?;
    let (described, manifest) = releasable::describe(&config)?;
    ensure_acceptable(&manifest)?;
    let mut publication = Publication::read(&config, &manifest, &mut warnings)?;
    let platforms = platforms(request, &mut warnings)?;
    let hosts = hosts::load(&platforms, release, &mut warnings)?;
    // A name that is refused should not take the compiles to come to light.
    platforms.iter().try_for_each(|platform| contents.ensure_names_work_on(*platform))?;
    let compiled = code.compile(&hosts, &mut warnings);

    fs::create_dir_all(&out).with_context(|| format!("cannot create {}", out.display()))?;
    let write = |((platform, host), compiled): (&(Platform, Vec<u8>), &code::Files)| {
        contents.ensure_room_for(compiled.iter().map(|(_, bytes)| bytes.len() as u64).sum())?;
        let entrypoint = publication.entrypoint(*platform);
        let archive_manifest = archive_manifest(&publication, &entrypoint, &contents);
        let mut entries = vec![
            archive::Entry::File(ARCHIVE_MANIFEST, archive_manifest.as_bytes()),
            archive::Entry::Folder(config::HOST_FOLDER),
            archive::Entry::Executable(&entrypoint, host),
        ];
        entries.extend(compiled.iter().map(|(path, bytes)| archive::Entry::File(path, bytes)));
        entries.extend(contents.entries());
        let path = out.join(publication.archive_name(*platform));
        let staged = archive::stage(&out, *platform, &entries);
        Ok((*platform, staged.with_context(|| format!("cannot write {}", path.display()))?, path))
    };
    let _step = compiled.iter().any(|files| !files.is_empty()).then(|| Step::begin("Compressing the archives"));
    let staged: Vec<_> = hosts.par_iter().zip(&compiled).map(write).collect::<Result<_>>()?;
    for (platform, _, path) in &staged {
        publication.list(*platform, path)?;
    }

    let mut archives = Vec::new();
    for (_, file, path) in staged {
        file.persist(&path).with_context(|| format!("cannot replace {}", path.display()))?;
        archives.push(path);
    }
    publication.write(&described, &platforms, &mut warnings)?;
    Ok(Packed { archives, warnings, rights: rights::describe(&config) })
}

fn ensure_acceptable(manifest: &Value) -> Result<()> {
    let findings = manifest_rules::findings(manifest);
    let failures: Vec<_> = findings.iter().filter(|f| f.is_failure()).map(ToString::to_string).collect();
    if !failures.is_empty() {
        bail!("Anna would not accept the manifest:\n  {}", failures.join("\n  "));
    }
    Ok(())
}

fn platforms(request: &Request, warnings: &mut Vec<String>) -> Result<Vec<Platform>> {
    let mut platforms = request.platforms.clone();
    if platforms.is_empty() && request.hosts.is_some() {
        platforms.extend(Platform::RELEASED);
    } else if platforms.is_empty() {
        let own = Platform::current().context("Anna has no key for this machine; give --hosts")?;
        warnings.push(format!("packing only {own}; give --hosts for every platform"));
        platforms.push(own);
    }
    platforms.sort();
    platforms.dedup();
    Ok(platforms)
}

fn archive_manifest(publication: &Publication, entrypoint: &str, contents: &Contents) -> String {
    let mut binary = json!({"entrypoint": entrypoint, "permissions": {entrypoint: "0o755"}});
    if contents.has(data::FOLDER) {
        binary["data_dirs"] = json!([data::FOLDER]);
    }
    let manifest = json!({"name": publication.name, "version": publication.version, "runtime": {"binary": binary}});
    format!("{manifest:#}\n")
}
