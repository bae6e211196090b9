//! Tells a guest at once that a path is missing, where the kernel knows that without any I/O.
//!
//! The stock call may block, so it costs two hops between threads. Libraries look for optional files again and
//! again: `requests`, for one, for two in each request.

use wasmtime_wasi::filesystem::Dir;
use wasmtime_wasi::p2::FsResult;
use wasmtime_wasi::p2::bindings::filesystem::types::ErrorCode;

/// Every other answer is left to the stock call.
pub fn check(base: &Dir, path: &str) -> FsResult<()> {
    if is_known_to_be_missing(&base.dir, path) { Err(ErrorCode::NoEntry.into()) } else { Ok(()) }
}

/// Gives up at a link, a mount, a way out of `base`, and whatever the kernel would have to look up or renew.
#[cfg(target_os = "linux")]
fn is_known_to_be_missing(base: &std::fs::File, path: &str) -> bool {
    use rustix::fs::{Mode, OFlags, ResolveFlags, openat2};

    let resolve = ResolveFlags::CACHED | ResolveFlags::BENEATH | ResolveFlags::NO_SYMLINKS | ResolveFlags::NO_XDEV;
    let opened = openat2(base, path, OFlags::PATH | OFlags::CLOEXEC, Mode::empty(), resolve);
    opened.is_err_and(|error| error == rustix::io::Errno::NOENT)
}

#[cfg(not(target_os = "linux"))]
fn is_known_to_be_missing(_: &std::fs::File, _: &str) -> bool {
    false
}

#[cfg(unix)]
#[cfg(test)]
mod tests {
    use std::fs::{self, File};
    use std::os::unix::fs::symlink;

    use super::*;

    #[test]
    fn nothing_is_said_of_what_exists_or_lies_outside() {
        let outer = tempfile::tempdir().unwrap();
        let inner = outer.path().join("inner");
        fs::create_dir(&inner).unwrap();
        symlink("..", inner.join("up")).unwrap();
        symlink("nowhere", inner.join("dangling")).unwrap();
        assert!(!inner.join("new").exists());
        fs::write(inner.join("new"), "").unwrap();

        let (base, absolute) = (File::open(&inner).unwrap(), outer.path().join("missing"));
        for path in ["new", "new/below", ".", "dangling", "../missing", "up/missing", absolute.to_str().unwrap()] {
            // The kernel then remembers the answer.
            _ = inner.join(path).exists();
            assert!(!is_known_to_be_missing(&base, path), "{path}");
        }
    }
}
