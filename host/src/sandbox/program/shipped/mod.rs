//! Code that `pack` compiles for an archive's platform, and that the archive's host finds beside itself.

mod beside_host;
pub(super) mod copies;
mod format;
mod precompile;

pub use beside_host::Shipped;
pub use precompile::Precompilable;
