//! The file that `EXECUTA_WASM_TRACE` names. Several hosts may append to it at once.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{LazyLock, Mutex};

use same_file::Handle;

pub(super) const VARIABLE: &str = "EXECUTA_WASM_TRACE";
/// A full file becomes `FILE.old`, in place of the one before.
const MAX_BYTES: u64 = 16 << 20;

static PATH: LazyLock<Option<PathBuf>> =
    LazyLock::new(|| std::env::var_os(VARIABLE).and_then(|path| std::path::absolute(path).ok()));
static OPEN: Mutex<Option<Handle>> = Mutex::new(None);

pub(super) fn path() -> Option<&'static Path> {
    PATH.as_deref()
}

/// Whether the trace writes this file, which is then nobody's source.
pub fn is_trace_file(file: &Path) -> bool {
    path().is_some_and(|path| {
        let is_named_so = [path.to_owned(), old(path)].iter().any(|ours| ours.file_name() == file.file_name());
        let folders = path.parent().zip(file.parent());
        is_named_so && folders.is_some_and(|(ours, its)| same_file::is_same_file(ours, its).unwrap_or(false))
    })
}

/// `lines` are whole, so that those of two hosts never mix.
pub(super) fn append(path: &Path, lines: &str) -> io::Result<()> {
    let kept = &mut *crate::lock(&OPEN);
    // The author or another host may have moved it away.
    let is_in_place =
        |file: &Handle| !path.is_file() && path.exists() || Handle::from_path(path).is_ok_and(|it| it == *file);
    let mut file = kept.take().filter(is_in_place).map_or_else(|| open(path), Ok)?;
    let metadata = file.as_file().metadata()?;
    if metadata.is_file() && metadata.len() + lines.len() as u64 > MAX_BYTES {
        match path.is_symlink() {
            true => file.as_file().set_len(0)?,
            false => file = fs::rename(path, old(path)).and_then(|()| open(path))?,
        }
    }
    kept.insert(file).as_file().write_all(lines.as_bytes())
}

fn old(path: &Path) -> PathBuf {
    path.with_added_extension("old")
}

fn open(path: &Path) -> io::Result<Handle> {
    let mut options = File::options();
    // It holds the user's arguments and results.
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    Handle::from_file(options.create(true).append(true).open(path)?)
}
