//! What a guest can make the host hold: threads, memory and disk.

mod blocking;
mod disk;
mod listing;
mod memory;
