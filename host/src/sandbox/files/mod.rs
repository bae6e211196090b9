//! What stands between a guest of either flavour and wasmtime-wasi's files.

mod checks;
mod handles;
mod listing;
mod open;
mod reader;
mod refusals;
mod special;
mod stock;
mod writer;

pub use checks::{Move, use_of_open};
pub use listing::{Entry, Listing};
pub use open::Files;
pub use reader::FileReader;
pub use special::open_regular;
pub use writer::FileWriter;
