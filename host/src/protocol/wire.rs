//! Bytes on their way to a reader.

use std::collections::VecDeque;

use bytes::{Buf, BufMut, Bytes, BytesMut};

/// A piece of this size is queued by reference; a smaller one is cheaper to copy.
const SHARE_FROM_BYTES: usize = 16 << 10;
/// Room for a whole ordinary frame, so that writing one allocates once.
const FIRST_RESERVE_BYTES: usize = 512;

/// A slice keeps its whole source in memory, while a queue counts only the slice. So a
/// part that a queue would share is copied out, unless it is most of its source anyway.
pub(super) fn part_of(source: &Bytes, part: &[u8]) -> Bytes {
    if (SHARE_FROM_BYTES..source.len() / 2).contains(&part.len()) {
        Bytes::copy_from_slice(part)
    } else {
        source.slice_ref(part)
    }
}

/// A byte queue that holds large payloads without copying them.
#[derive(Default)]
pub struct Wire {
    pieces: VecDeque<Bytes>,
    in_pieces: usize,
    tail: BytesMut,
}

impl Wire {
    #[inline]
    pub fn push(&mut self, bytes: &[u8]) {
        if self.tail.is_empty() {
            self.tail.reserve(FIRST_RESERVE_BYTES);
        }
        self.tail.extend_from_slice(bytes);
    }

    pub fn push_shared(&mut self, bytes: &Bytes) {
        if bytes.len() < SHARE_FROM_BYTES {
            return self.push(bytes);
        }
        self.in_pieces += self.tail.len() + bytes.len();
        if !self.tail.is_empty() {
            self.pieces.push_back(self.tail.split().freeze());
        }
        self.pieces.push_back(bytes.clone());
    }

    pub(super) fn push_string(&mut self, text: &str) {
        // Serialising a string into memory cannot fail.
        let _ = serde_json::to_writer((&mut self.tail).writer(), text);
    }

    pub fn append(&mut self, other: Self) {
        if !self.has_remaining() {
            *self = other;
            return;
        }
        for piece in &other.pieces {
            self.push_shared(piece);
        }
        self.push(&other.tail);
    }

    /// Takes up to `limit` bytes from the front, without copying.
    pub fn take_piece(&mut self, limit: usize) -> Bytes {
        let Some(piece) = self.pieces.front() else {
            return self.tail.split_to(limit.min(self.tail.len())).freeze();
        };
        let taken = piece.slice(..limit.min(piece.len()));
        self.advance(taken.len());
        taken
    }

    pub fn into_bytes(mut self) -> Bytes {
        if self.pieces.is_empty() {
            return self.tail.freeze();
        }
        self.copy_to_bytes(self.remaining())
    }
}

impl Buf for Wire {
    fn remaining(&self) -> usize {
        self.in_pieces + self.tail.len()
    }

    fn chunk(&self) -> &[u8] {
        self.pieces.front().map_or(&self.tail, |piece| piece)
    }

    fn advance(&mut self, mut count: usize) {
        while let Some(piece) = self.pieces.front_mut() {
            let step = count.min(piece.len());
            piece.advance(step);
            self.in_pieces -= step;
            count -= step;
            if !piece.is_empty() {
                return;
            }
            self.pieces.pop_front();
        }
        self.tail.advance(count);
    }
}
