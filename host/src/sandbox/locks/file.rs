//! `flock` for a guest. The lock is the system's, so it ends when the file is closed, however that happens.

use std::fs::TryLockError;

use wasmtime_wasi::filesystem::Descriptor;
use wasmtime_wasi::p2::FsResult;
use wasmtime_wasi::p2::bindings::filesystem::types::ErrorCode;

/// Advice about this offset, which no file reaches, is a request. Its length is one of those below.
pub const LOCK_OFFSET: u64 = i64::MAX as u64;
const SHARED: u64 = 1;
const EXCLUSIVE: u64 = 2;
const UNLOCK: u64 = 8;

/// Never waits: a guest that wants to does so itself, within its deadline.
pub fn lock(descriptor: &Descriptor, operation: u64) -> FsResult<()> {
    let (file, perms) = match descriptor {
        Descriptor::File(file) => (&file.file, file.perms),
        Descriptor::Dir(folder) => (&folder.dir, folder.perms),
    };
    // There a lock binds all others, and other modules read the same unpacked packages.
    if cfg!(windows) && perms.write_not_permitted() {
        return Err(ErrorCode::NotPermitted.into());
    }
    // There a second lock does not replace the first.
    if cfg!(windows) {
        let _ = file.unlock();
    }
    let outcome = match operation {
        SHARED => file.try_lock_shared(),
        EXCLUSIVE => file.try_lock(),
        UNLOCK if cfg!(windows) => Ok(()),
        UNLOCK => file.unlock().map_err(TryLockError::Error),
        _ => return Err(ErrorCode::Invalid.into()),
    };
    outcome.map_err(|error| match error {
        TryLockError::WouldBlock => ErrorCode::WouldBlock.into(),
        TryLockError::Error(error) => error.into(),
    })
}
