//! Projects that were made for version 0.1.0, with their own copy of its SDK.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};

use super::package;

pub(super) const SDK: &str = "executa";
/// The file with which that SDK talked to its engine, and its digest.
const PLATFORM_FILE: &str = "src/platform/wasi.js";
const PLATFORM_DIGEST: &str = "194713d1797944df44ebb8cb0f72400da3850b85bddcbd4800e10429c4833154";
const NATIVE_PLATFORM_FILE: &str = "node.js";
const REPLACEMENT: &str = include_str!("released-platform.js");

/// Whether the program or its SDK imports WASI's own interfaces, which only that version asked for.
pub(super) fn is_released(project: &Path, code: &[(&Path, &[u8])]) -> bool {
    let imports_wasi = |text: &[u8]| memchr::memmem::find(text, b"wasi:cli/std").is_some();
    installed_platform(project).is_some() || code.iter().any(|(_, text)| imports_wasi(text))
}

/// That file polled stdin, so one that waits for it stands in, unless the author has changed it.
pub(super) fn overrides(project: &Path, code: &[(&Path, &[u8])]) -> BTreeMap<PathBuf, &'static str> {
    let own = code.iter().map(|(file, _)| file.to_path_buf()).filter(|file| file.ends_with(PLATFORM_FILE));
    let mut texts = BTreeMap::new();
    for file in own.chain(installed_platform(project)) {
        let text = fs::read_to_string(&file).unwrap_or_default().replace("\r\n", "\n");
        if format!("{:x}", Sha256::digest(text)) == PLATFORM_DIGEST {
            texts.insert(file.with_file_name(NATIVE_PLATFORM_FILE), REPLACEMENT);
            texts.insert(file, REPLACEMENT);
        }
    }
    texts
}

fn installed_platform(project: &Path) -> Option<PathBuf> {
    Some(package::installed(project, SDK)?.join(PLATFORM_FILE)).filter(|file| file.is_file())
}
