//! The one stand-in for Anna, on which every author's command talks to a plugin.
//!
//! A [`Client`] holds requests to a plugin. Its transport says where the plugin runs: behind the bridge
//! ([`Hosted`]), alone in the sandbox ([`Sandboxed`]), or as a [`Process`]. Its [`Role`] says what becomes of the
//! plugin's own calls, which [`Services`] answers from local storage and a [`Script`] of mocks.

mod client;
mod id;
mod invoke;
mod manifest;
mod mocks;
pub mod pattern;
mod recording;
mod requests;
mod role;
mod script;
mod services;
mod storage;
#[cfg(test)]
mod tests;
mod transport;
mod until;

pub use client::{Client, Silence};
pub use invoke::Invoke;
pub use manifest::{ask_manifest, describe, greet};
pub use mocks::keys::{expected, refuse_key};
pub use mocks::{Mock, Mocks};
pub use recording::{Recording, data_of, outcome};
pub use role::{Message, ReverseCall, Role};
pub use script::{Gap, Script, Setting};
pub use services::Services;
pub use transport::{Ending, Hosted, Process, Sandboxed};
pub use until::Until;
