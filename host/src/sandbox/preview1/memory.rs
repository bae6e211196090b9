//! Arguments and results in a guest's memory.

use std::ops::Range;

use wasmtime_wasi::p1::types::Errno;

pub const SUCCESS: i32 = Errno::Success as i32;
/// POSIX's `IOV_MAX`.
pub const MAX_BUFFERS: usize = 1024;
const IOVEC_BYTES: usize = 8;

/// Reads a list of `iovec`s, or gives `None` if any of it lies outside the memory.
pub fn buffers(memory: &[u8], list: i32, count: i32) -> Option<Vec<Range<usize>>> {
    let entries = memory.get(address(list)..)?.get(..address(count).min(MAX_BUFFERS) * IOVEC_BYTES)?;
    let buffer = |&[start, length]: &[[u8; 4]; 2]| {
        let start = u32::from_le_bytes(start) as usize;
        Some(start..start.checked_add(u32::from_le_bytes(length) as usize)?).filter(|range| range.end <= memory.len())
    };
    entries.as_chunks().0.as_chunks().0.iter().map(buffer).collect()
}

pub fn store_count(memory: &mut [u8], pointer: i32, count: usize) -> i32 {
    let Some(slot) = memory.get_mut(address(pointer)..).and_then(|rest| rest.first_chunk_mut()) else {
        return Errno::Fault as i32;
    };
    *slot = u32::try_from(count).unwrap_or(u32::MAX).to_le_bytes();
    SUCCESS
}

pub fn address(pointer: i32) -> usize {
    pointer.cast_unsigned() as usize
}

pub fn bytes(memory: &[u8], pointer: i32, length: usize) -> Option<&[u8]> {
    memory.get(address(pointer)..)?.get(..length)
}

pub fn text(memory: &[u8], pointer: i32, length: i32) -> Option<&str> {
    str::from_utf8(bytes(memory, pointer, address(length))?).ok()
}

pub fn load_i32(memory: &[u8], pointer: i32) -> Option<i32> {
    memory.get(address(pointer)..)?.first_chunk().copied().map(i32::from_le_bytes)
}
