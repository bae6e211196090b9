//! Finds shipped code. It is native code, so it is taken only from where nobody could put it but by
//! being able to replace the host: the host's own folder, which no guest can mount for writing.

use std::fs::{self, File, Metadata};
use std::path::{Path, PathBuf};
use std::sync::Once;
use std::{io, thread};

use super::{copies, format};
use crate::config::{self, Config};
use crate::sandbox::engine;
use crate::sandbox::program::code_file::{self, CodeFile};

/// Leave to load the code that was installed with this host.
#[derive(Clone, Copy)]
pub struct Shipped {
    host: &'static Path,
}

impl Shipped {
    pub const SUFFIX: &str = code_file::SUFFIX;

    /// Only for the config of the host's own archive, so that a host which serves any other loads no code beside it.
    pub fn with(config: &Config) -> Option<Self> {
        config.is_of_this_hosts_archive().then(config::this_host)?.map(|host| Self { host })
    }

    /// Begins the copies that the cache lacks. They take about as long as reading and hashing the modules,
    /// which tells only at its end which file each needs. Any trouble is met again, and reported, by the load.
    pub fn copy_ahead(self, cache: &Path) {
        static BEGUN: Once = Once::new();
        let cache = cache.to_owned();
        let work = move || {
            let beside = self.host.parent().and_then(|folder| fs::read_dir(folder).ok()).into_iter().flatten();
            let ours = beside.flatten().filter(|it| it.file_name().to_str().is_some_and(format::is_own_file_name));
            for file in ours.filter_map(|entry| self.open(&entry.path()).ok()?) {
                if !copies::exists(&file, &cache) {
                    drop(copies::find_or_make(&file, &cache));
                }
            }
        };
        BEGUN.call_once(|| drop(thread::Builder::new().name("copy".into()).spawn(work)));
    }

    pub(in crate::sandbox::program) fn path(self, code_digest: &str, has_threads: bool) -> PathBuf {
        self.host.with_file_name(format::file_name(code_digest, has_threads))
    }

    /// `None` if the archive has no such file.
    pub(in crate::sandbox::program) fn open(self, path: &Path) -> io::Result<Option<CodeFile>> {
        let listed = match fs::symlink_metadata(path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
            listed => listed?,
        };
        // A link could lead to where a guest writes, and opening a named pipe would block.
        if !listed.is_file() {
            return Err(io::Error::other("it is not a regular file"));
        }
        if engine::is_address_space_tight() {
            return Err(io::Error::other("it needs more address space than `ulimit -v` allows"));
        }
        let file = File::open(path)?;
        if !is_guarded_like(&fs::metadata(self.host)?, &listed, &file.metadata()?) {
            return Err(io::Error::other("someone who cannot change the host can change it"));
        }
        CodeFile::new(file, &path.file_name().unwrap_or_default().to_string_lossy()).map(Some)
    }
}

/// In a folder such as /tmp, anyone can add a file, and can exchange it between a look and its opening.
#[cfg(unix)]
fn is_guarded_like(host: &Metadata, listed: &Metadata, opened: &Metadata) -> bool {
    use std::os::unix::fs::MetadataExt;
    const GROUP_WRITES: u32 = 0o020;
    const OTHERS_WRITE: u32 = 0o002;
    let added = opened.mode() & !host.mode();
    (listed.dev(), listed.ino()) == (opened.dev(), opened.ino())
        && opened.uid() == host.uid()
        && added & (GROUP_WRITES | OTHERS_WRITE) == 0
        && (opened.mode() & GROUP_WRITES == 0 || opened.gid() == host.gid())
}

/// Files inherit the rights of their folder here, and a DLL beside the host is trusted on the same grounds.
#[cfg(not(unix))]
fn is_guarded_like(_: &Metadata, _: &Metadata, _: &Metadata) -> bool {
    true
}
