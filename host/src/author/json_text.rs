//! Reads JSON as text, so that its numbers and its layout stay as they were typed.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::json_file::JsonFile;

pub(super) fn read_text(path: &Path) -> Result<String> {
    let bytes = fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
    let (text, encoding, damaged) = encoding_rs::UTF_8.decode(&bytes);
    ensure!(!damaged && !text.contains('\0'), "{} is not {} text; save it as UTF-8", path.display(), encoding.name());
    Ok(text.into_owned())
}

/// Says why `text` is not JSON as it would be said of a file: by the line, and what was typed.
pub(super) fn explain(error: serde_json::Error, text: &str) -> anyhow::Error {
    JsonFile::parse(text.as_bytes()).err().unwrap_or_else(|| error.into())
}
