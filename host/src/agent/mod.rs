//! The one stand-in for Anna, on which every author's command talks to a plugin.

mod client;

pub use client::{Client, ask_manifest, describe};
