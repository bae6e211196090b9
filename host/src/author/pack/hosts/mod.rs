//! The host binaries that go into the archives: a release's, from a URL or a folder, or this process's own.

mod checksums;
mod remote;

use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result, anyhow, ensure};
use checksums::{Checksums, LIST, SIGNATURE};
use minisign::PublicKey;
use remote::Remote;

use crate::author::platform::{self, Platform};

const DOWNLOAD_AGAIN: &str = "download the release's files again";

pub enum Release {
    Folder(PathBuf, Option<PublicKey>),
    Remote(Box<Remote>, PublicKey),
}

type Hosts = Vec<(Platform, Vec<u8>)>;

impl Release {
    /// From `--hosts` and `--hosts-key`.
    pub fn new(place: &Path, key: Option<&str>) -> Result<Self> {
        let key = key.map(checksums::public_key).transpose()?;
        match place.to_str().filter(|text| text.contains("://")) {
            Some(url) => {
                let key =
                    key.context("--hosts with a URL needs --hosts-key, the public key that signed that release")?;
                Ok(Self::Remote(Remote::at(url)?.into(), key))
            }
            None => Ok(Self::Folder(place.into(), key)),
        }
    }

    /// Those that it has.
    fn hosts(self, platforms: &[Platform], warnings: &mut Vec<String>) -> Result<Hosts> {
        let (checksums, hosts) = match self {
            Self::Folder(folder, key) => {
                ensure!(folder.is_dir(), "--hosts {} is not a folder", folder.display());
                let present =
                    Vec::from_iter(platforms.iter().copied().filter(|it| folder.join(file_name(*it)).exists()));
                if present.is_empty() {
                    return Ok(Vec::new());
                }
                from_folder(&folder, key.as_ref(), &present)
                    .map_err(|error| anyhow!("in {}, {error:#}; {DOWNLOAD_AGAIN}", folder.display()))?
            }
            Self::Remote(mut remote, key) => {
                let unfit =
                    |error| anyhow!("{error:#}. Nothing was written; check --hosts and --hosts-key, and try again");
                let checksums = remote.checksums(&key, warnings).map_err(unfit)?;
                let hosts = each(platforms, |name| remote.host(name, &checksums)).map_err(unfit)?;
                let kept = if hosts.len() == platforms.len() { remote.keep() } else { Ok(()) };
                warnings.extend(kept.err().map(|error| format!("the hosts could not be kept: {error}")));
                (checksums, hosts)
            }
        };
        let own = env!("CARGO_PKG_VERSION");
        if let Some(version) = checksums.version.filter(|version| own.parse().is_ok_and(|own| *version < own)) {
            warnings.push(format!("the hosts are version {version}, and may not know all that {own} puts in a config"));
        }
        Ok(hosts)
    }
}

pub fn load(platforms: &[Platform], release: Option<Release>, warnings: &mut Vec<String>) -> Result<Hosts> {
    // Whoever gives a key wants no host that it has not signed.
    let may_stand_in = matches!(release, None | Some(Release::Folder(_, None)));
    let mut hosts = release.map(|release| release.hosts(platforms, warnings)).transpose()?.unwrap_or_default();
    let mut missing = Vec::from_iter(platforms.iter().copied().filter(|it| hosts.iter().all(|(has, _)| has != it)));
    if let Some(own) = missing.extract_if(.., |platform| may_stand_in && Platform::current() == Some(*platform)).next()
    {
        hosts.push((own, env::current_exe().and_then(fs::read).context("cannot read this executable")?));
        hosts.sort_by_key(|(platform, _)| *platform);
    }
    ensure!(
        missing.is_empty(),
        "there is no host for {}; give --hosts a release that has it, or choose platforms with --platform",
        Vec::from_iter(missing.iter().map(|platform| format!("{platform} ({})", file_name(*platform)))).join(", ")
    );
    for (platform, host) in &hosts {
        warnings.extend(platform::recent_glibc(host).map(|version| {
            format!(
                "the {platform} host needs glibc {version}, so it will not start on older \
                 distributions; give --hosts with a release's binaries"
            )
        }));
    }
    Ok(hosts)
}

fn from_folder(folder: &Path, key: Option<&PublicKey>, platforms: &[Platform]) -> Result<(Checksums, Hosts)> {
    let read = |name: &str| fs::read(folder.join(name)).with_context(|| format!("cannot read {name}"));
    let checksums = match key {
        Some(key) => Checksums::verified(&read(LIST)?, &read(SIGNATURE)?, key)?,
        None => Checksums::unsigned(&read(LIST)?),
    };
    let hosts = each(platforms, |name| read(name).and_then(|host| checksums.check(name, &host).map(|()| Some(host))))?;
    Ok((checksums, hosts))
}

/// `read` gives the file of a name, if the release has it.
fn each(platforms: &[Platform], mut read: impl FnMut(&str) -> Result<Option<Vec<u8>>>) -> Result<Hosts> {
    let mut hosts = Hosts::new();
    for &platform in platforms {
        let name = file_name(platform);
        if let Some(host) = read(&name)? {
            let runs_on = Platform::of_executable(&host).with_context(|| format!("{name} is not a host"))?;
            ensure!(runs_on.contains(&platform), "{name} is built for {}, not {platform}", platform::keys(&runs_on));
            hosts.push((platform, host));
        }
    }
    Ok(hosts)
}

fn file_name(platform: Platform) -> String {
    format!("executa-wasm-{platform}{}", platform.exe_suffix())
}
