//! Reads a folder once, a batch at a time. wasmtime-wasi would hold all of it for each handle.

use std::collections::VecDeque;

use cap_std::fs::{DirEntry, FileType, ReadDir};
use futures::FutureExt;
use wasmtime_wasi::filesystem::Dir;
use wasmtime_wasi::p2::FsResult;
use wasmtime_wasi::p2::bindings::filesystem::types::{DescriptorType, ErrorCode};

use super::stock::Folder;
use crate::sandbox::blocking::Jobs;

/// As in glibc, so a folder that a program changes while it lists looks as it would natively.
const BATCH_BYTES: usize = 32 << 10;
const ENTRY_OVERHEAD_BYTES: usize = 24;

pub struct Entry {
    pub name: String,
    pub kind: DescriptorType,
    /// 0 unless it was asked for.
    pub inode: u64,
}

pub struct Listing {
    batch: VecDeque<Result<Entry, ErrorCode>>,
    rest: Option<Source>,
}

struct Source {
    entries: ReadDir,
    /// Set if inodes are wanted.
    folder: Option<Dir>,
}

impl Listing {
    pub async fn new(folder: &Dir, jobs: &Jobs) -> FsResult<Self> {
        Self::open(folder, false, jobs).await
    }

    /// As preview 1 lists. `..` has the folder's own inode, since it may lie outside the sandbox.
    pub async fn with_inodes_and_dots(folder: &Dir, jobs: &Jobs) -> FsResult<Self> {
        let mut listing = Self::open(folder, true, jobs).await?;
        let mut stock = Folder::new(folder)?;
        let inode = stock.own_inode().await?;
        for name in ["..", "."] {
            listing.batch.push_front(Ok(Entry { name: name.into(), kind: DescriptorType::Directory, inode }));
        }
        Ok(listing)
    }

    async fn open(folder: &Dir, wants_inodes: bool, jobs: &Jobs) -> FsResult<Self> {
        let folder = folder.clone();
        let first_batch = jobs.run(move || {
            let entries = cap_std::fs::Dir::from_std_file(folder.dir.try_clone()?).entries()?;
            Source { entries, folder: wants_inodes.then_some(folder) }.read()
        });
        first_batch.await
    }

    pub async fn next(&mut self, jobs: &Jobs) -> FsResult<Option<Entry>> {
        if self.batch.is_empty()
            && let Some(rest) = self.rest.take()
        {
            *self = jobs.run(move || rest.read()).await?;
        }
        Ok(self.batch.pop_front().transpose()?)
    }
}

impl Source {
    fn read(mut self) -> FsResult<Listing> {
        let mut inodes = self.folder.as_ref().map(on_this_thread).transpose()?;
        let (mut batch, mut bytes) = (VecDeque::new(), 0);
        while bytes < BATCH_BYTES {
            let Some(entry) = self.entries.next() else { return Ok(Listing { batch, rest: None }) };
            let entry = describe(&entry?, inodes.as_mut());
            // Otherwise it has been deleted meanwhile.
            if !matches!(entry, Err(ErrorCode::NoEntry)) {
                bytes += ENTRY_OVERHEAD_BYTES + entry.as_ref().map_or(0, |entry| entry.name.len());
                batch.push_back(entry);
            }
        }
        Ok(Listing { batch, rest: Some(self) })
    }
}

/// Its functions block, and so are ready at their first poll.
fn on_this_thread(folder: &Dir) -> FsResult<Folder> {
    Folder::new(&Dir::new(folder.dir.try_clone()?, folder.perms, folder.open_mode, true))
}

fn describe(entry: &DirEntry, inodes: Option<&mut Folder>) -> Result<Entry, ErrorCode> {
    let name = entry.file_name().into_string().map_err(|_| ErrorCode::IllegalByteSequence)?;
    let kind = match kind_of(entry.file_type()?) {
        // Some file systems keep no types in their folders.
        DescriptorType::Unknown => kind_of(entry.metadata()?.file_type()),
        kind => kind,
    };
    let inode = match inodes.and_then(|folder| folder.inode(&name).now_or_never()) {
        Some(Err(error)) if error.downcast_ref() == Some(&ErrorCode::NoEntry) => return Err(ErrorCode::NoEntry),
        found => found.and_then(Result::ok).unwrap_or(0),
    };
    Ok(Entry { name, kind, inode })
}

fn kind_of(kind: FileType) -> DescriptorType {
    match kind {
        _ if kind.is_dir() => DescriptorType::Directory,
        _ if kind.is_symlink() => DescriptorType::SymbolicLink,
        _ if kind.is_file() => DescriptorType::RegularFile,
        #[cfg(unix)]
        _ if cap_std::fs::FileTypeExt::is_block_device(&kind) => DescriptorType::BlockDevice,
        #[cfg(unix)]
        _ if cap_std::fs::FileTypeExt::is_char_device(&kind) => DescriptorType::CharacterDevice,
        _ => DescriptorType::Unknown,
    }
}
