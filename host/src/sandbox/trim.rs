//! Gives back the heap that the host has freed.

/// glibc keeps what a load or a burst of calls has freed, in case it is needed again.
pub fn trim_memory() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: `malloc_trim` has no preconditions.
    unsafe {
        libc::malloc_trim(0);
    }
}
