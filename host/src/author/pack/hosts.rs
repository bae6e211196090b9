//! The host binaries that go into the archives, from a release's folder or from this process.

use std::path::Path;
use std::{env, fs};

use anyhow::{Context, Result, bail, ensure};
use sha2::{Digest, Sha256};

use crate::author::platform::{self, Platform};

const CHECKSUMS: &str = "SHA256SUMS";
const DOWNLOAD_AGAIN: &str = "download the release's files again";

pub fn load(
    platforms: &[Platform],
    folder: Option<&Path>,
    warnings: &mut Vec<String>,
) -> Result<Vec<(Platform, Vec<u8>)>> {
    if let Some(folder) = folder {
        ensure!(folder.is_dir(), "--hosts {} is not a folder", folder.display());
    }
    let mut hosts = Vec::new();
    let mut missing = Vec::new();
    for &platform in platforms {
        let name = format!("executa-wasm-{platform}{}", platform.exe_suffix());
        let host = match folder.filter(|folder| folder.join(&name).exists()) {
            Some(folder) => released(folder, &name, platform)?,
            None if Platform::current() == Some(platform) => {
                env::current_exe().and_then(fs::read).context("cannot read this executable")?
            }
            None => {
                missing.push(format!("{platform} ({name})"));
                continue;
            }
        };
        if let Some(version) = platform::recent_glibc(&host) {
            warnings.push(format!(
                "the {platform} host needs glibc {version}, so it will not start on older \
                 distributions; give --hosts with a release's binaries"
            ));
        }
        hosts.push((platform, host));
    }
    ensure!(
        missing.is_empty(),
        "there is no host for {}; put a release's files in the folder that --hosts names, \
         or choose platforms with --platform",
        missing.join(", ")
    );
    Ok(hosts)
}

fn released(folder: &Path, name: &str, platform: Platform) -> Result<Vec<u8>> {
    let (path, sums) = (folder.join(name), folder.join(CHECKSUMS));
    let shown = path.display();
    let host = fs::read(&path).with_context(|| format!("cannot read {shown}"))?;
    let listed = fs::read(&sums).with_context(|| format!("cannot read {}; {DOWNLOAD_AGAIN}", sums.display()))?;
    let listed = encoding_rs::UTF_8.decode(&listed).0;
    let Some(expected) = listed.lines().find_map(|line| checksum_of(name, line)) else {
        bail!("{} has no checksum for {name}; {DOWNLOAD_AGAIN}", sums.display());
    };
    let actual = format!("{:x}", Sha256::digest(&host));
    ensure!(
        actual.eq_ignore_ascii_case(expected),
        "{shown} has the checksum {actual}, and {CHECKSUMS} lists {expected}; {DOWNLOAD_AGAIN}"
    );
    let runs_on = Platform::of_executable(&host).with_context(|| format!("{shown} is no host"))?;
    ensure!(
        runs_on.contains(&platform),
        "{shown} is built for {}, not {platform}; {DOWNLOAD_AGAIN}",
        platform::keys(&runs_on)
    );
    Ok(host)
}

/// Reads a line of `sha256sum`, which marks a file read as binary with `*`.
fn checksum_of<'a>(name: &str, line: &'a str) -> Option<&'a str> {
    let (checksum, file) = line.trim().split_once(' ')?;
    (file.trim_start_matches([' ', '*']).trim_start_matches("./") == name).then_some(checksum)
}
