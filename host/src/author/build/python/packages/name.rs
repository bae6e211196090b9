//! The name of a package or of an extra.

use anyhow::{Result, ensure};

/// The one spelling of a name (PEP 503).
pub(in super::super) fn normalize(name: &str) -> String {
    Vec::from_iter(name.split(['-', '_', '.']).filter(|word| !word.is_empty())).join("-").to_lowercase()
}

pub(super) fn checked_name(name: &str) -> Result<String> {
    let is_valid = name.starts_with(|c: char| c.is_ascii_alphanumeric()) && name.chars().all(is_name_character);
    ensure!(is_valid, "`{name}` is not a name: use letters, digits, `-`, `_` and `.`");
    Ok(normalize(name))
}

pub(super) fn is_name_character(character: char) -> bool {
    character.is_ascii_alphanumeric() || "-_.".contains(character)
}
