//! Where a guest is in listing a folder. The stock `fd_readdir` reads the whole folder again for each buffer.
//!
//! A cookie is an entry's place in one pass over the folder, so deleting or adding entries meanwhile moves no other.

use std::collections::VecDeque;

use wasmtime_wasi::filesystem::Dir;
use wasmtime_wasi::p1::types::Filetype;
use wasmtime_wasi::p2::FsResult;
use wasmtime_wasi::p2::bindings::filesystem::types::DescriptorType;

use crate::sandbox::blocking::Jobs;
use crate::sandbox::files::{Entry, Listing};

/// A guest asks again for an entry that was cut off, and `seekdir` may go back within libc's buffer.
const REMEMBERED_ENTRIES: usize = 192;

#[derive(Default)]
pub struct Cursor {
    listing: Option<Listing>,
    /// The entries that were read last, and the place of the first of them.
    recent: VecDeque<Entry>,
    first: u64,
}

impl Cursor {
    /// Gives how much of `buffer` it used. Less than all means the end.
    pub async fn fill(&mut self, folder: &Dir, cookie: u64, buffer: &mut [u8], jobs: &Jobs) -> FsResult<usize> {
        if cookie == 0 || cookie < self.first || self.listing.is_none() {
            let listing = Listing::with_inodes_and_dots(folder, jobs).await?;
            *self = Self { listing: Some(listing), ..Self::default() };
        }
        let (mut used, mut place) = (0, cookie);
        while used < buffer.len() {
            let Some(entry) = self.entry_at(place, jobs).await? else { break };
            place += 1;
            for part in [&header(entry, place), entry.name.as_bytes()] {
                let length = part.len().min(buffer.len() - used);
                buffer[used..][..length].copy_from_slice(&part[..length]);
                used += length;
            }
        }
        Ok(used)
    }

    async fn entry_at(&mut self, place: u64, jobs: &Jobs) -> FsResult<Option<&Entry>> {
        while place - self.first >= self.recent.len() as u64 {
            let Some(listing) = &mut self.listing else { return Ok(None) };
            let Some(entry) = listing.next(jobs).await? else { return Ok(None) };
            if self.recent.len() == REMEMBERED_ENTRIES {
                self.recent.pop_front();
                self.first += 1;
            }
            self.recent.push_back(entry);
        }
        Ok(self.recent.get((place - self.first) as usize))
    }
}

/// A `dirent`.
fn header(entry: &Entry, next_cookie: u64) -> [u8; 24] {
    let kind = match entry.kind {
        DescriptorType::RegularFile => Filetype::RegularFile,
        DescriptorType::Directory => Filetype::Directory,
        DescriptorType::SymbolicLink => Filetype::SymbolicLink,
        DescriptorType::BlockDevice => Filetype::BlockDevice,
        DescriptorType::CharacterDevice => Filetype::CharacterDevice,
        _ => Filetype::Unknown,
    };
    let mut header = [0; 24];
    header[..8].copy_from_slice(&next_cookie.to_le_bytes());
    header[8..16].copy_from_slice(&entry.inode.to_le_bytes());
    header[16..20].copy_from_slice(&(entry.name.len() as u32).to_le_bytes());
    header[20] = kind as u8;
    header
}
