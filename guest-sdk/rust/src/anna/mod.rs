//! Typed reverse calls. Each starts from a method of [`Context`](crate::Context).
//!
//! Those that have options return a [`Request`], which does nothing until it is sent.

/// Defines methods that each set one optional parameter of a request.
macro_rules! options {
    ($($(#[$doc:meta])* $method:ident($ty:ty) = $name:literal;)+) => {
        $($(#[$doc])* pub fn $method(self, value: $ty) -> Self {
            self.param($name, value)
        })+
    };
}

/// Defines replies. Anna's hosts differ in what they leave out, so a missing field takes its default.
macro_rules! replies {
    ($($item:item)+) => {
        $(#[derive(Clone, Debug, Default, serde::Deserialize)] #[serde(default)] #[non_exhaustive] $item)+
    };
}

mod agent;
mod embeddings;
mod files;
mod images;
mod request;
mod sampling;
mod storage;
mod transfer;
mod upload;
mod web;

pub use agent::{History, Lease, Run, Session, SessionInfo, Sessions};

pub use embeddings::Embeddings;
pub use files::{File, Files};
pub use images::{Image, Images};
pub use request::Request;
pub use sampling::{Completion, Effort, OnUnsupported, Prompt, Role, Thinking, Usage};
pub use storage::{Deleted, Entry, Key, Page, Quota, Scope, Storage, Stored};
pub use upload::Upload;
pub use web::{FetchedImage, FetchedPage, FetchedPages, ImageHit, ImageHits, SearchHit, SearchHits, Web};
