//! Passes over the places where no secret can begin, at a cost that does not depend on how many there are.

use super::escapes;

const WINDOW_BYTES: usize = 4;
/// A full sieve lets through about one window in this many.
const BITS_PER_VALUE: usize = 32;
/// 2³² divided by the golden ratio, which spreads similar windows far apart.
const SPREAD: u32 = 0x9e37_79b9;

/// Values cannot be taken out, so a full one is made anew.
#[derive(Clone)]
pub struct Sieve {
    first_bytes: [bool; 256],
    /// A bit for the hash of each value's first bytes.
    windows: Vec<u64>,
    has_short_value: bool,
    room: usize,
}

impl Default for Sieve {
    fn default() -> Self {
        Self::with_room(0)
    }
}

impl Sieve {
    pub fn with_room(room: usize) -> Self {
        let windows = vec![0; (room * BITS_PER_VALUE).div_ceil(64)];
        Self { first_bytes: [false; 256], windows, has_short_value: false, room }
    }

    pub fn is_full(&self) -> bool {
        self.room == 0
    }

    /// It must not be full.
    pub fn add(&mut self, value: &[u8]) {
        self.room -= 1;
        value.iter().take(1).chain(&escapes::STARTS).for_each(|&byte| self.first_bytes[usize::from(byte)] = true);
        match value.first_chunk().map(|window| self.bit(window)) {
            Some((word, bit)) => self.windows[word] |= bit,
            None => self.has_short_value = true,
        }
    }

    /// The first place from `at` on where a value may begin.
    pub fn next(&self, text: &[u8], mut at: usize) -> Option<usize> {
        while at < text.len() {
            if self.first_bytes[usize::from(text[at])] && self.passes(&text[at..]) {
                return Some(at);
            }
            at += 1;
        }
        None
    }

    fn passes(&self, text: &[u8]) -> bool {
        let Some(window) = text.first_chunk() else { return true };
        let (word, bit) = self.bit(window);
        self.has_short_value || self.windows[word] & bit != 0 || window.iter().any(|&byte| escapes::begins_one(byte))
    }

    fn bit(&self, window: &[u8; WINDOW_BYTES]) -> (usize, u64) {
        let hash = u64::from(u32::from_le_bytes(*window).wrapping_mul(SPREAD));
        let index = (hash * self.windows.len() as u64 * 64) >> 32;
        ((index / 64) as usize, 1 << (index % 64))
    }
}
