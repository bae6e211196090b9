//! Anna's Executa protocol: frames, the manifest, reverse methods and error
//! codes. Nothing here does I/O or knows of Wasmtime.

mod cursor;
mod error;
pub mod finding;
mod frame;
mod handshake;
mod json;
mod key;
mod lines;
mod manifest;
pub mod manifest_rules;
mod members;
pub mod methods;
mod object;
mod pretty;
mod relative_path;
mod scalars;
pub mod spelling;
mod wire;

pub use error::{ErrorCode, Failure, RpcError, code};
pub use frame::{Fault, Frame, Malformed};
pub use handshake::{default_initialize_params, initialize_result, offers_file_transport};
pub use json::{Json, Object};
pub use lines::{Line, LineSplitter};
pub use manifest::{Manifest, ManifestError};
pub use methods::CAPABILITIES;
pub use relative_path::{PathError, RelativePath};
pub use wire::Wire;

/// The longest line that Anna's hosts read, and so the longest that we read.
pub const MAX_LINE_BYTES: usize = 16 << 20;
/// Anna refuses a longer response, however it travels.
pub const MAX_RESULT_BYTES: usize = 4 << 20;
/// Older Agents lose a line of this length, so it goes by file where they offer that.
pub const MAX_INLINE_BYTES: usize = 2 << 20;
/// Anna parses with Python, which gives up near 1,000 levels and drops the line.
pub const MAX_DEPTH: usize = 512;
/// Of an object that the host opens, which bounds the time and memory that takes.
pub const MAX_MEMBERS: usize = 256;

/// The member of a response that names a file holding the real response.
pub const FILE_TRANSPORT: &str = "__file_transport";
