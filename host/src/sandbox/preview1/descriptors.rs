//! What each descriptor stands for. The stock calls keep their own table private.

use std::collections::HashMap;

use wasmtime_wasi::filesystem::{Descriptor, Dir, File};
use wasmtime_wasi::p1::types::Fdflags;

use super::cursor::Cursor;
use super::memory::address;

const STANDARD_STREAMS: usize = 3;

pub struct Descriptors {
    /// Cleared for a descriptor that the guest closes or replaces; the stock calls then serve it.
    is_standard: [bool; STANDARD_STREAMS],
    pub is_stdin_nonblocking: bool,
    open: HashMap<i32, Open>,
}

enum Open {
    File { file: File, appends: bool },
    Folder { folder: Dir, cursor: Box<Cursor> },
}

impl Descriptors {
    pub fn new(roots: Vec<Descriptor>) -> Self {
        let mut descriptors =
            Self { is_standard: [true; STANDARD_STREAMS], is_stdin_nonblocking: false, open: HashMap::new() };
        for (root, fd) in roots.into_iter().zip(STANDARD_STREAMS as i32..) {
            descriptors.insert(fd, root, 0);
        }
        descriptors
    }

    pub fn is_standard(&self, fd: i32) -> bool {
        self.is_standard.get(address(fd)) == Some(&true)
    }

    pub fn insert(&mut self, fd: i32, descriptor: Descriptor, flags: i32) {
        let open = match descriptor {
            Descriptor::File(file) => Open::File { file, appends: false },
            Descriptor::Dir(folder) => Open::Folder { folder, cursor: Box::default() },
        };
        self.open.insert(fd, open);
        self.set_flags(fd, flags);
    }

    pub fn set_flags(&mut self, fd: i32, flags: i32) {
        if let Some(Open::File { appends, .. }) = self.open.get_mut(&fd) {
            *appends = flags & i32::from(Fdflags::APPEND.bits()) != 0;
        }
    }

    pub fn close(&mut self, fd: i32) {
        self.take(fd);
    }

    pub fn renumber(&mut self, from: i32, to: i32) {
        let moved = self.take(from);
        self.take(to);
        self.open.extend(moved.map(|moved| (to, moved)));
    }

    /// Also gives whether writes go to its end.
    pub fn file(&self, fd: i32) -> Option<(&File, bool)> {
        match self.open.get(&fd)? {
            Open::File { file, appends } => Some((file, *appends)),
            Open::Folder { .. } => None,
        }
    }

    pub fn folder(&self, fd: i32) -> Option<&Dir> {
        match self.open.get(&fd)? {
            Open::Folder { folder, .. } => Some(folder),
            Open::File { .. } => None,
        }
    }

    pub fn cursor(&mut self, fd: i32) -> Option<(&Dir, &mut Cursor)> {
        match self.open.get_mut(&fd)? {
            Open::Folder { folder, cursor } => Some((folder, cursor)),
            Open::File { .. } => None,
        }
    }

    fn take(&mut self, fd: i32) -> Option<Open> {
        if let Some(is_standard) = self.is_standard.get_mut(address(fd)) {
            *is_standard = false;
        }
        self.open.remove(&fd)
    }
}
