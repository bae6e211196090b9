//! Key files, in minisign's formats.

use std::fs::{self, File};
use std::io::Write;
use std::path::Path;

use anyhow::{Context, anyhow, ensure};
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use minisign::{KeyPair, SecretKey, SecretKeyBox};

const SECRET_KEY_BYTES: usize = 158;
/// Where a secret key names its password function; zeroes for none.
const KDF_FIELD: std::ops::Range<usize> = 2..4;

/// Writes `path` and `path.pub`, and gives the public key. `password` is asked only if neither exists.
pub fn generate(path: &Path, password: impl FnOnce() -> anyhow::Result<Option<String>>) -> anyhow::Result<String> {
    let public_path = path.with_added_extension("pub");
    for file in [path, &public_path] {
        ensure!(
            fs::symlink_metadata(file).is_err(),
            "{} exists, and a key is never overwritten; pick another name",
            file.display()
        );
    }
    let (KeyPair { pk, sk }, comment) = match password()? {
        Some(password) => (KeyPair::generate_encrypted_keypair(Some(password))?, "minisign encrypted secret key"),
        None => (KeyPair::generate_unencrypted_keypair()?, "minisign secret key"),
    };
    create(path, &sk.to_box(Some(comment))?.into_string(), 0o600)?;
    create(&public_path, &pk.to_box()?.into_string(), 0o644).inspect_err(|_| drop(fs::remove_file(path)))?;
    Ok(pk.to_base64())
}

/// `password` is asked only if the key has one.
pub fn read_secret(path: &Path, password: impl FnOnce() -> anyhow::Result<String>) -> anyhow::Result<SecretKey> {
    let text = fs::read_to_string(path).with_context(|| format!("cannot read the key {}", path.display()))?;
    let bytes = text.lines().nth(1).and_then(|line| BASE64_STANDARD.decode(line.trim()).ok());
    let bytes = bytes.filter(|bytes| bytes.len() == SECRET_KEY_BYTES);
    let bytes = bytes
        .with_context(|| format!("{} is not a secret key; give the file from `keygen` without .pub", path.display()))?;
    if bytes[KDF_FIELD] == [0, 0] {
        // Read without its checksum, which `minisign -W` leaves empty.
        return Ok(SecretKey::from_bytes(&bytes)?);
    }
    let key = SecretKeyBox::from_string(&text)?.into_secret_key(Some(password()?));
    key.map_err(|error| anyhow!("cannot unlock {}: {error}", path.display()))
}

fn create(path: &Path, text: &str, #[cfg_attr(not(unix), expect(unused_variables))] mode: u32) -> anyhow::Result<()> {
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, mode);
    let write = |mut file: File| file.write_all(text.as_bytes()).and_then(|()| file.sync_all());
    options
        .write(true)
        .create_new(true)
        .open(path)
        .and_then(write)
        .with_context(|| format!("cannot write {}", path.display()))
}
