//! Test cases as files. docs/developing.md gives the format.

mod case;
mod file;
mod layout;

use std::path::{Path, PathBuf};
use std::{fs, io};

use anyhow::{Context, Result};

pub(super) use self::case::{Case, Outcome};
pub(super) use self::file::CaseFile;
pub(super) use self::layout::laid_out;

pub(super) const FOLDER: &str = "tests";

/// The project's files of cases, by name.
pub(super) fn files_in(project: &Path) -> Result<Vec<PathBuf>> {
    let folder = if project == Path::new(".") { FOLDER.into() } else { project.join(FOLDER) };
    let entries = match fs::read_dir(&folder) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
        entries => entries.with_context(|| format!("cannot read {}", folder.display()))?,
    };
    // macOS leaves a `._NAME` beside each file on some disks.
    let is_hidden = |file: &Path| file.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
    let files = entries.flatten().map(|entry| entry.path());
    let mut files = Vec::from_iter(files.filter(|file| is_in_case_folder(file) && !is_hidden(file) && file.is_file()));
    files.sort();
    Ok(files)
}

pub(super) fn is_in_case_folder(file: &Path) -> bool {
    file.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json"))
        && file.parent().is_some_and(|folder| folder.ends_with(FOLDER))
}

/// As opposed to other data in the same folder, which a tool may need.
pub(super) fn holds_cases(file: &Path) -> bool {
    is_in_case_folder(file) && CaseFile::read(file).is_ok_and(|file| !file.cases.is_empty())
}
