//! Finds out whether another host serves a module from the same `/home`.

use std::fs::{File, TryLockError};
use std::path::Path;
use std::sync::Mutex;

use super::landmark::Landmark;
use crate::lock;

/// Each host holds a shared lock beside the folder, from its first instance until it exits.
#[derive(Default)]
pub struct Tenancy(Mutex<Option<(File, Landmark)>>);

impl Tenancy {
    /// Only the host that comes second finds the other. Where there are no locks, neither does.
    pub fn finds_another_host(&self, home: &Path) -> bool {
        let held = &mut *lock(&self.0);
        if held.as_ref().is_some_and(|(_, file)| !file.is_lost()) {
            return false;
        }
        let path = home.with_extension("lock");
        let Ok(file) = File::options().read(true).write(true).create(true).truncate(false).open(&path) else {
            return false;
        };
        let is_taken = matches!(
            file.try_lock().and_then(|()| file.unlock().map_err(TryLockError::Error)),
            Err(TryLockError::WouldBlock)
        );
        *held = file.try_lock_shared().ok().map(|()| (file, Landmark::of(&path)));
        is_taken
    }
}
