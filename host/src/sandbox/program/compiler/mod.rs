//! Runs the compiler in a process of its own, as nothing else can stop it or limit it.

mod child;
mod in_host;
mod launch;
mod limits;
mod messages;
mod process;
mod task;
mod turns;
mod usage;

use bytes::Bytes;
use tokio_util::sync::CancellationToken;

pub use child::serve;
pub use messages::COMMAND;
pub use task::{Priority, Task};

use self::limits::Limits;
use self::messages::Request;
use self::process::Failure;
use self::turns::Turn;
use crate::sandbox::compile_error::CompileError;

/// Blocks until `wasm` is compiled, is refused, or is no longer wanted.
pub fn compile(task: Task, wasm: &Bytes, unwanted: &CancellationToken) -> Result<Vec<u8>, CompileError> {
    let mut turn = Turn::take(task.priority, unwanted)?;
    let request = Request { task, workers: turn.workers, limits: Limits::for_size(wasm.len()), wasm_bytes: wasm.len() };
    match process::compile(request, wasm, &mut turn) {
        Ok(code) => Ok(code),
        Err(Failure::Compile(error)) => Err(error),
        Err(Failure::NoProcess(why)) => in_host::compile(&why, request, wasm, &mut turn),
    }
}
