//! The files that every platform's archive holds, and what keeps one out.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use anyhow::{Result, bail, ensure};

use super::archive::{Entry, MAX_UNPACKED_BYTES};
use super::private_keys;
use crate::author::platform::Platform;

/// Files by their path in the archive; a folder has no bytes. The bytes checked are the bytes packed.
#[derive(Default)]
pub struct Contents {
    entries: BTreeMap<String, Option<Vec<u8>>>,
    bytes: u64,
}

impl Contents {
    pub fn add_folder(&mut self, path: &str) {
        let parents = path.match_indices('/').map(|(end, _)| &path[..end]);
        self.entries.extend(parents.chain([path]).map(|folder| (folder.to_owned(), None)));
    }

    pub fn add_file(&mut self, path: &str, bytes: Vec<u8>, source: &Path) -> Result<()> {
        if private_keys::found_in(source, &bytes) {
            bail!(
                "{} holds a private key, which every user could read; move the key out of what is packed",
                source.display()
            );
        }
        if let Some((parent, _)) = path.rsplit_once('/') {
            self.add_folder(parent);
        }
        self.bytes += bytes.len() as u64;
        self.entries.insert(path.to_owned(), Some(bytes));
        Ok(())
    }

    pub fn has(&self, path: &str) -> bool {
        self.entries.contains_key(path)
    }

    pub fn ensure_room_for(&self, bytes: u64) -> Result<()> {
        ensure!(
            self.bytes.saturating_add(bytes) <= MAX_UNPACKED_BYTES,
            "the mounted data is over the {MAX_UNPACKED_BYTES} bytes that Anna unpacks; mount less"
        );
        Ok(())
    }

    /// In a fixed order, folders before what they hold.
    pub fn entries(&self) -> impl Iterator<Item = Entry<'_>> {
        self.entries.iter().map(|(path, bytes)| match bytes {
            Some(bytes) => Entry::File(path, bytes),
            None => Entry::Folder(path),
        })
    }

    pub fn ensure_names_work_on(&self, platform: Platform) -> Result<()> {
        let mut by_lower_case = HashMap::new();
        for path in self.entries.keys() {
            let name = path.rsplit('/').next().unwrap_or(path);
            if platform.is_windows() && !is_windows_name(name) {
                bail!("Windows cannot create a file named {path}; rename it");
            }
            if let Some(twin) = by_lower_case.insert(path.to_lowercase(), path)
                && platform.os() != "linux"
            {
                bail!("{twin} and {path} are one file on {platform}, which ignores case; rename one");
            }
        }
        Ok(())
    }
}

fn is_windows_name(name: &str) -> bool {
    let stem = name.split('.').next().unwrap_or(name).to_ascii_uppercase();
    let is_device = matches!(
        stem.as_bytes(),
        b"CON" | b"PRN" | b"AUX" | b"NUL" | [b'C', b'O', b'M', b'1'..=b'9'] | [b'L', b'P', b'T', b'1'..=b'9']
    );
    !is_device && !name.ends_with(['.', ' ']) && !name.contains(|c: char| c < ' ' || r#"<>:"\|?*"#.contains(c))
}
