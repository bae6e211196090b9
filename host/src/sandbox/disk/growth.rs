//! What an operation on an open file would add to the disk. An `offset` of `None` is the file's end.

use std::fs::File;
use std::ops::Range;

use cap_std::fs::Metadata;

use super::size::{self, ENTRY_BYTES};

/// Exact unless the file has holes or is compressed.
pub fn of_write_at_most(file: &File, offset: Option<u64>, bytes: u64) -> u64 {
    new_blocks(file, offset, bytes, |_| true)
}

/// Asks where the holes are, which is slow on some file systems.
pub fn of_write(file: &File, offset: Option<u64>, bytes: u64) -> u64 {
    new_blocks(file, offset, bytes, |range| has_hole(file, range))
}

pub fn of_resize(file: &File, length: u64) -> u64 {
    // Linux leaves a hole, which counts once it is written. Elsewhere that depends on the file system.
    if cfg!(target_os = "linux") {
        return 0;
    }
    size::of_file(length).saturating_sub(size::of_file(file.metadata().map_or(0, |metadata| metadata.len())))
}

fn new_blocks(file: &File, offset: Option<u64>, bytes: u64, has_hole: impl FnOnce(Range<u64>) -> bool) -> u64 {
    if bytes == 0 {
        return 0;
    }
    let Ok(metadata) = Metadata::from_file(file) else { return size::of_file(bytes) };
    let length = metadata.len();
    let start = offset.unwrap_or(length);
    let end = start.saturating_add(bytes);
    let touched = start / ENTRY_BYTES..end.div_ceil(ENTRY_BYTES);
    let existing = length.div_ceil(ENTRY_BYTES);
    let first_new = if cfg!(windows) {
        // A gap before the offset is filled in.
        existing
    } else if size::allocated(&metadata) < length && has_hole(touched.start * ENTRY_BYTES..end.min(length)) {
        touched.start
    } else {
        touched.start.max(existing)
    };
    // An empty file has paid for its first block.
    touched.end.saturating_sub(first_new).saturating_sub((length == 0).into()).saturating_mul(ENTRY_BYTES)
}

/// Moves the file's cursor, which WASI never uses.
#[cfg(any(target_os = "linux", target_os = "macos"))]
fn has_hole(file: &File, range: Range<u64>) -> bool {
    let next_hole = || rustix::fs::seek(file, rustix::fs::SeekFrom::Hole(range.start));
    !range.is_empty() && !next_hole().is_ok_and(|hole| hole >= range.end)
}

#[cfg(not(any(target_os = "linux", target_os = "macos")))]
fn has_hole(_: &File, _: Range<u64>) -> bool {
    true
}
