//! The one stand-in for Anna, on which every author's command talks to a plugin.
//!
//! A [`Client`] holds requests to a plugin. Its transport says where the plugin runs: behind the bridge
//! ([`Hosted`]), alone in the sandbox ([`Sandboxed`]), or as a [`Process`]. Its [`Role`] says what becomes of the
//! plugin's own calls, which [`Services`] answers from mocks and local storage.

mod client;
mod id;
mod manifest;
mod mocks;
mod requests;
mod role;
mod services;
mod storage;
#[cfg(test)]
mod tests;
mod transport;
mod until;

pub use client::{Client, Silence};
pub use manifest::{ask_manifest, describe, manifest_in};
pub use mocks::{Mock, Mocks};
pub use role::{Message, ReverseCall, Role};
pub use services::{Services, handshake, invoke_params};
pub use transport::{Ending, Hosted, Process, Sandboxed};
pub use until::Until;
