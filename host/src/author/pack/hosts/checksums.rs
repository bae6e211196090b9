//! A release's list of checksums, and the signature that vouches for it.

use std::io::Cursor;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use minisign::{PublicKey, SignatureBox};
use sha2::{Digest, Sha256};

use crate::author::json_text::read_text;
use crate::config::parse_public_key;

pub const LIST: &str = "SHA256SUMS";
pub const SIGNATURE: &str = "SHA256SUMS.minisig";
/// In the signature's trusted comment, before the release's version.
const VERSION_PREFIX: &str = "executa-wasm ";

pub struct Checksums {
    text: String,
    /// Where a signature states it.
    pub version: Option<semver::Version>,
}

impl Checksums {
    pub fn unsigned(list: &[u8]) -> Self {
        Self { text: encoding_rs::UTF_8.decode(list).0.into_owned(), version: None }
    }

    pub fn verified(list: &[u8], signature: &[u8], key: &PublicKey) -> Result<Self> {
        let signature = SignatureBox::from_string(&String::from_utf8_lossy(signature)).ok();
        let signature =
            signature.with_context(|| format!("{SIGNATURE} is not a minisign signature, or is cut short"))?;
        ensure!(signature.keynum() == key.keynum(), "{LIST} is signed by another key than --hosts-key");
        let is_intact = minisign::verify(key, &signature, Cursor::new(list), true, false, true).is_ok();
        ensure!(is_intact, "{LIST} does not match its signature, so one of them has been changed");
        let version = signature.trusted_comment().ok().and_then(|it| it.strip_prefix(VERSION_PREFIX)?.parse().ok());
        Ok(Self { version, ..Self::unsigned(list) })
    }

    /// In lower case. `sha256sum` marks a file that it read as binary with `*`.
    pub fn of(&self, name: &str) -> Option<String> {
        self.text.lines().find_map(|line| {
            let (checksum, file) = line.trim().split_once(' ')?;
            let is_it = file.trim_start_matches([' ', '*']).trim_start_matches("./") == name;
            is_it.then(|| hex::decode(checksum).ok().map(hex::encode))?
        })
    }

    pub fn check(&self, name: &str, bytes: &[u8]) -> Result<()> {
        let expected = self.of(name).with_context(|| format!("{LIST} has no checksum for {name}"))?;
        let actual = format!("{:x}", Sha256::digest(bytes));
        ensure!(actual == expected, "{name} has the checksum {actual}, and {LIST} lists {expected}");
        Ok(())
    }
}

/// `given` is the key, the text of its `.pub` file, or that file's path.
pub fn public_key(given: &str) -> Result<PublicKey> {
    let text = if Path::new(given).is_file() { read_text(Path::new(given))? } else { given.to_owned() };
    text.split(|c: char| c.is_whitespace() || "\u{feff}\"'".contains(c))
        .find_map(parse_public_key)
        .context("--hosts-key must be the release's public key, which begins with RW, or the path of its .pub file")
}
