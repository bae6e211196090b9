//! Which hosts can load a file of shipped code, and how it is named.
//!
//! Wasmtime itself compares only its major version, and knows nothing of what the host compiles in with a module.

use std::hint::black_box;

use sha2::{Digest, Sha256};

use crate::sandbox::engine::COMPILER_VERSION;
use crate::sandbox::program::code_file::SUFFIX;

const OURS: &str =
    concat!("executa-wasm ", env!("CARGO_PKG_VERSION"), " loads code ", env!("EXECUTA_WASM_ENGINE"), " by Cranelift ");
const NAME_DIGITS: usize = 16;

/// Equal in hosts that can load each other's code, whatever their platforms. It ends in NUL, so none begins another.
static MARK: [u8; OURS.len() + COMPILER_VERSION.len() + 1] = {
    let mut mark = [0; _];
    let (ours, rest) = mark.split_at_mut(OURS.len());
    ours.copy_from_slice(OURS.as_bytes());
    rest.split_at_mut(COMPILER_VERSION.len()).0.copy_from_slice(COMPILER_VERSION.as_bytes());
    mark
};

/// Whether this executable, for any platform, loads the code that this process compiles.
pub fn is_read_by(host: &[u8]) -> bool {
    memchr::memmem::find(host, mark()).is_some()
}

/// A host looks only for the name that it would have given, and so never opens a file made for another.
pub fn file_name(code_digest: &str, has_threads: bool) -> String {
    let engine = Sha256::new_with_prefix(mark()).chain_update([u8::from(has_threads)]).finalize();
    format!("{code_digest}-{engine:.NAME_DIGITS$x}{SUFFIX}")
}

/// Whether [`file_name`] gives such names.
pub fn is_own_file_name(name: &str) -> bool {
    name.split_once('-').is_some_and(|(digest, _)| [false, true].iter().any(|&it| file_name(digest, it) == name))
}

/// Hidden from the optimiser, so that it stays in the executable in one piece.
fn mark() -> &'static [u8] {
    black_box(&MARK)
}
