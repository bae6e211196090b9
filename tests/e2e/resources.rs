//! What a guest can make the host hold: threads, memory and disk.
