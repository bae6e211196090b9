//! What a guest can make the host hold: threads, memory and disk. These tests lean on /proc, leases, inotify and holes.
#![cfg(target_os = "linux")]

mod blocking;
mod disk;
mod listing;
mod memory;
