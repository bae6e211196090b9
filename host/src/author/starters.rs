//! Each language's template and SDK, as the build script laid them out.

use std::path::Path;

use include_dir::{Dir, DirEntry, include_dir};

use super::language::Language;

static STARTERS: Dir = include_dir!("$OUT_DIR/starters");
const SDK_FOLDERS: [&str; 2] = ["sdk", "executa"];

/// Each file's path in a project, with forward slashes, and its content.
pub(super) fn files(language: Language) -> Vec<(String, &'static [u8])> {
    let (mut entries, mut files) = (Vec::from_iter(STARTERS.get_entry(language.key())), Vec::new());
    while let Some(entry) = entries.pop() {
        match entry {
            DirEntry::Dir(folder) => entries.extend(folder.entries()),
            DirEntry::File(file) => {
                let names = Vec::from_iter(file.path().iter().skip(1).map(|name| name.to_string_lossy()));
                files.push((names.join("/"), file.contents()));
            }
        }
    }
    files
}

pub(super) fn is_sdk(path: &str) -> bool {
    SDK_FOLDERS.iter().any(|folder| Path::new(path).starts_with(folder))
}
