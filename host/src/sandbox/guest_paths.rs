//! The folders that a guest starts with, apart from its mounts and its module's read-only trees.

pub const TMP: &str = "/tmp";
pub const HOME: &str = "/home";
pub const APP: &str = "/app";
/// In place of `APP`, when the config mounts a folder there.
pub const DISPLACED_APP: &str = "/.app";
/// A guest's C library fails a path that is in none of its folders without asking the host. Under this one it asks,
/// and is told the same, so that the refusal can be logged.
pub const OUTSIDE: &str = "/";
/// The Node runtime has its own devices and its own folders above the mounts, which a folder at the root would hide.
pub const OUTSIDE_FOR_NODE: &str = "/.outside";
