//! Write Anna Executa tools as Rust functions. The same source runs natively and in `executa-wasm`.
//!
//! ```no_run
//! use executa::{Arguments, Executa, Result, Value, json, tool};
//!
//! #[derive(serde::Deserialize, Arguments)]
//! struct Greet {
//!     /// Who to greet.
//!     name: String,
//! }
//!
//! /// Greets someone.
//! #[tool]
//! fn greet(args: Greet) -> Result<Value> {
//!     Ok(json!({ "message": format!("Hello, {}!", args.name) }))
//! }
//!
//! Executa::new("hello", "0.1.0", "Says hello.").tool::<greet>().serve();
//! ```

pub mod anna;
mod arguments;
mod capability;
mod context;
mod error;
pub mod http;
mod manifest;
mod parameter;
mod server;
mod stdio;
mod tool;

pub use arguments::Arguments;
pub use capability::Capability;
pub use context::Context;
pub use error::{CallError, Error, Result};
pub use executa_macros::{Arguments, Parameter, tool};
pub use manifest::{Credential, Executa};
pub use parameter::Parameter;
pub use serde_json::{Value, json};

/// A JSON object, for a parameter of no fixed form.
pub type Object = serde_json::Map<String, Value>;

/// What the macros expand to. It may change in any release.
#[doc(hidden)]
pub mod private {
    pub use crate::arguments::{Declaration, NoArguments, decode};
    pub use crate::parameter::Shape;
    pub use crate::tool::{Json, Outcome, Tool};
}
