//! SQLite's locks. On WASI it locks `NAME` by making the folder `NAME.lock`, which a stopped guest leaves behind.
//!
//! So the host keeps a locked file in that folder for as long as the guest lives. A folder whose file is free
//! goes to the next guest that asks, and SQLite then rolls back what it finds in the journal.

use std::collections::HashMap;
use std::fs::{File, TryLockError};
use std::io::{self, ErrorKind, Read};
use std::sync::Arc;
use std::time::Duration;

use cap_std::fs::{Dir, OpenOptions};
use same_file::Handle;
use tokio::task::spawn_blocking;
use wasmtime::component::{Resource, ResourceTable};
use wasmtime_wasi::filesystem::Descriptor;
use wasmtime_wasi::p2::FsResult;
use wasmtime_wasi::p2::bindings::filesystem::types::ErrorCode;

use crate::protocol::RelativePath;
use crate::sandbox::files::open_regular;

const SUFFIX: &str = ".lock";
const OWNER: &str = "owner";
const HEADER: &[u8] = b"SQLite format 3\0";
/// Each costs the host a handle.
const MAX_HELD: usize = 64;
/// A folder with no file is being made or removed, or is an older host's. It is respected for this long.
const UNOWNED_GRACE: Duration = Duration::from_secs(1);
/// A stopped guest's last write may still be under way.
const SETTLING_TIME: Duration = Duration::from_millis(50);

/// The locks of one instance, by base descriptor and path. A reader in a read-only folder has no file.
#[derive(Default)]
pub struct DatabaseLocks(HashMap<(u32, RelativePath), Option<Handle>>);

/// A folder whose name could be that of a lock.
pub struct Place {
    key: (u32, RelativePath),
    base: Arc<File>,
    is_read_only: bool,
}

impl DatabaseLocks {
    /// `None` if there is no database beside the folder, which is then an ordinary one.
    pub async fn take(&mut self, place: Place) -> Option<FsResult<()>> {
        let (key, is_full) = (place.key.clone(), self.0.len() >= MAX_HELD);
        let claim = spawn_blocking(move || {
            let base = place.open_base().ok().filter(|base| place.has_database(base))?;
            Some(if is_full { Err(ErrorCode::NoLock.into()) } else { place.claim(&base) })
        });
        let claimed = claim.await.unwrap_or_else(|_| Some(Err(ErrorCode::Io.into())))?;
        Some(claimed.map(|owner| drop(self.0.insert(key, owner))))
    }

    /// `None` if the folder is not one of this instance's locks.
    pub async fn release(&mut self, place: Place) -> Option<FsResult<()>> {
        let Some(owner) = self.0.remove(&place.key)? else { return Some(Ok(())) };
        let removal = spawn_blocking(move || place.remove(owner));
        Some(removal.await.unwrap_or_else(|error| Err(error.into())).map_err(Into::into))
    }
}

impl Place {
    pub fn of(table: &ResourceTable, base: &Resource<Descriptor>, path: &str) -> Option<Self> {
        path.strip_suffix(SUFFIX)?;
        let Descriptor::Dir(folder) = table.get(base).ok()? else { return None };
        let key = (base.rep(), RelativePath::new(path).ok()?);
        Some(Self { key, base: folder.dir.clone(), is_read_only: folder.perms.write_not_permitted() })
    }

    fn folder(&self) -> &str {
        self.key.1.as_str()
    }

    fn owner(&self) -> String {
        format!("{}/{OWNER}", self.folder())
    }

    fn open_base(&self) -> io::Result<Dir> {
        self.base.try_clone().map(Dir::from_std_file)
    }

    /// Until its first commit, a database is empty or starts with zeros.
    fn has_database(&self, base: &Dir) -> bool {
        let Some(Ok(path)) = self.folder().strip_suffix(SUFFIX).map(RelativePath::new) else { return false };
        let mut start = Vec::new();
        base.is_file(path.as_str())
            && open(base, path.as_str()).and_then(|file| file.take(HEADER.len() as u64).read_to_end(&mut start)).is_ok()
            && (start == HEADER || start.iter().all(|byte| *byte == 0))
    }

    fn claim(&self, base: &Dir) -> FsResult<Option<Handle>> {
        let claimed = if self.is_read_only { self.claim_to_read(base) } else { self.claim_to_write(base).map(Some) };
        claimed.map_err(|error| match error.kind() {
            // What is gone was released just now. SQLite tries again after this code.
            ErrorKind::AlreadyExists | ErrorKind::WouldBlock | ErrorKind::NotFound => ErrorCode::Exist.into(),
            _ => error.into(),
        })
    }

    /// Nothing can be made there, so this keeps no writer out. It only waits for one that is at work.
    fn claim_to_read(&self, base: &Dir) -> io::Result<Option<Handle>> {
        if base.is_file(self.owner())
            && let Err(TryLockError::WouldBlock) = open(base, &self.owner())?.try_lock_shared()
        {
            return Err(ErrorKind::WouldBlock.into());
        }
        Ok(None)
    }

    fn claim_to_write(&self, base: &Dir) -> io::Result<Handle> {
        let is_left_over = match base.create_dir(self.folder()) {
            Ok(()) => false,
            Err(error) if error.kind() == ErrorKind::AlreadyExists && self.may_be_abandoned(base)? => true,
            Err(error) => return Err(error),
        };
        let file = open_regular(base, self.owner(), OpenOptions::new().read(true).write(true).create(true))?.into_std();
        file.try_lock()?;
        // Its last owner may have removed it between the opening and the locking.
        let owner = Handle::from_file(file)?;
        if owner != Handle::from_file(open(base, &self.owner())?)? {
            return Err(ErrorKind::WouldBlock.into());
        }
        if is_left_over {
            std::thread::sleep(SETTLING_TIME);
        }
        Ok(owner)
    }

    fn may_be_abandoned(&self, base: &Dir) -> io::Result<bool> {
        if let Ok(owner) = base.symlink_metadata(self.owner()) {
            return Ok(owner.is_file());
        }
        let folder = base.symlink_metadata(self.folder())?;
        // A time in the future is as good as one in the past: the clock was set since.
        let age = folder.modified()?.into_std().elapsed().unwrap_or_else(|ahead| ahead.duration());
        Ok(folder.is_dir() && age > UNOWNED_GRACE)
    }

    /// The file stays locked until it has no name, so that nobody takes over what is about to be removed.
    fn remove(&self, owner: Handle) -> io::Result<()> {
        let base = self.open_base()?;
        let _ = base.remove_file(self.owner());
        drop(owner);
        base.remove_dir(self.folder())
    }
}

fn open(base: &Dir, path: &str) -> io::Result<File> {
    open_regular(base, path, OpenOptions::new().read(true)).map(cap_std::fs::File::into_std)
}
