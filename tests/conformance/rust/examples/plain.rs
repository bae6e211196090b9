//! A guest for tests/e2e/plain_compilers.rs.

use executa::{Executa, Result, tool};

/// Leaves a line open on stdout.
#[tool]
fn mumble() -> Result<bool> {
    print!("no newline");
    Ok(true)
}

fn main() {
    Executa::new("plain", "1.0.0", "Does what only matters in the sandbox.").tool::<mumble>().serve();
}
