//! The `disk` limit. There is no quota to set, so a guest asks before each operation that takes space.

mod growth;
mod quota;
mod size;

pub use growth::{of_resize, of_write, of_write_at_most};
pub use quota::{Growth, Ledger, Quota};
pub use size::{ENTRY_BYTES, of_file, of_folder, size_at_most};
