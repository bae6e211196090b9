//! A release at a URL. What has been verified is kept in the cache, and verified again at each use.

use std::fs;
use std::io;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use minisign::PublicKey;
use sha2::{Digest, Sha256};
use tokio::runtime::Runtime;
use url::Url;

use super::checksums::{Checksums, LIST, SIGNATURE};
use crate::artifact::replace_file;
use crate::config::{Origin, Places, create_private, keep_newest};
use crate::http::{self, Download, Validators};

const MAX_LIST_BYTES: usize = 1 << 20;
const MAX_HOST_BYTES: usize = 256 << 20;
/// The files of about five releases.
const MAX_KEPT_FILES: usize = 36;

pub struct Remote {
    /// Ends with a slash.
    url: Url,
    runtime: Runtime,
    cache: PathBuf,
    /// Files for the cache, by their names there, once all is verified.
    fetched: Vec<(String, Vec<u8>)>,
}

impl Remote {
    pub fn at(text: &str) -> Result<Self> {
        let mut url = Url::parse(text).context("--hosts is not a URL")?;
        let origin = Origin::of(&url).map_err(anyhow::Error::msg).context("--hosts cannot be used")?;
        ensure!(
            origin.is_tls || origin.is_loopback(),
            "--hosts must be an https:// URL; plain HTTP is for loopback only"
        );
        url.set_path(&format!("{}/", url.path().trim_end_matches(LIST).trim_end_matches('/')));
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        Ok(Self { url, runtime, cache: Places::from_environment().cache.join("hosts"), fetched: Vec::new() })
    }

    /// They are asked for each time, as a URL such as `latest` moves on. The kept ones serve when that fails.
    pub fn checksums(&mut self, key: &PublicKey, warnings: &mut Vec<String>) -> Result<Checksums> {
        let names = [LIST, SIGNATURE].map(|name| format!("{:x}.{name}", Sha256::digest(self.url.as_str())));
        match self.fetch(LIST, MAX_LIST_BYTES).and_then(|list| Ok([list, self.fetch(SIGNATURE, MAX_LIST_BYTES)?])) {
            Ok(files) => {
                let checksums = Checksums::verified(&files[0], &files[1], key)?;
                self.fetched.extend(names.into_iter().zip(files));
                Ok(checksums)
            }
            Err(error) => {
                let [list, signature] = names.map(|name| fs::read(self.cache.join(name)).unwrap_or_default());
                let Ok(checksums) = Checksums::verified(&list, &signature, key) else {
                    return Err(error);
                };
                warnings.push(format!("using the release as it was last fetched: {error:#}"));
                Ok(checksums)
            }
        }
    }

    /// `None` if the release has no such file.
    pub fn host(&mut self, name: &str, checksums: &Checksums) -> Result<Option<Vec<u8>>> {
        let Some(checksum) = checksums.of(name) else {
            return Ok(None);
        };
        if let Some(kept) = fs::read(self.cache.join(&checksum)).ok().filter(|it| checksums.check(name, it).is_ok()) {
            return Ok(Some(kept));
        }
        note!("Fetching {name}");
        let host = self.fetch(name, MAX_HOST_BYTES)?;
        checksums.check(name, &host)?;
        self.fetched.push((checksum, host.clone()));
        Ok(Some(host))
    }

    pub fn keep(self) -> io::Result<()> {
        create_private(&self.cache)?;
        self.fetched.iter().try_for_each(|(name, bytes)| replace_file(&self.cache.join(name), bytes))?;
        keep_newest(&self.cache, MAX_KEPT_FILES);
        Ok(())
    }

    fn fetch(&self, name: &str, limit: usize) -> Result<Vec<u8>> {
        let mut url = self.url.join(name)?;
        // It may hold a token, and so is not shown either.
        url.set_query(self.url.query());
        let place = || format!("cannot fetch {}{}", url.origin().ascii_serialization(), url.path());
        let fetched = self.runtime.block_on(http::download(&url, &Validators::default(), limit));
        fetched.and_then(Download::unconditional).with_context(place)
    }
}
