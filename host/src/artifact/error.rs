//! Why a module's file is refused, and what to do about it.

use std::io;

use super::files::FilesError;
use crate::protocol::ManifestError;

/// The whole file is held in memory, so that the bytes verified are the bytes compiled.
pub const MAX_MODULE_BYTES: u64 = 256 << 20;

#[derive(Debug, thiserror::Error)]
pub enum ArtifactError {
    #[error("it cannot be read: {0}; build it, or correct the module's `path`")]
    Unreadable(#[from] io::Error),
    #[error("it is not a regular file; correct the module's `path`")]
    NotAFile,
    #[error("it is empty; build it again")]
    Empty,
    #[error("it is larger than the {} MiB that a module may be", MAX_MODULE_BYTES >> 20)]
    TooLarge,
    #[error("it is not WebAssembly; build the tool for WASI, such as with `executa-wasm build`")]
    NotWasm,
    #[error("it is cut short or damaged at byte {0}; build or copy it again")]
    Damaged(u64),
    #[error("it has two `{0}` sections; build it again")]
    Repeated(&'static str),
    #[error(transparent)]
    Files(#[from] FilesError),
    #[error("its sealed manifest is unusable: {0}; build it again")]
    Manifest(#[from] ManifestError),
    #[error("it is not signed, and the config has [trust]; run `executa-wasm sign`")]
    Unsigned,
    #[error("it is signed but has no sealed manifest; sign it with `executa-wasm sign`")]
    Unsealed,
    #[error("it was changed after it was signed; sign it again")]
    BadSignature,
    #[error("it is signed by key {0}, which is not under [trust]; add that key, or sign with a listed one")]
    UntrustedKey(String),
    #[error("it is signed as module {signed:?} but loaded as {loaded:?}; sign it with `--name` and that name")]
    WrongName { signed: String, loaded: String },
    #[error("it cannot be signed: {0}")]
    Signing(String),
}
