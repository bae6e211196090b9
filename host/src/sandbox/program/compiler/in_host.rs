//! The last resort, where no process can be started: a compile on the host's own threads, which nothing can limit.

use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

use bytes::Bytes;
use rayon::ThreadPoolBuilder;
use tokio::sync::oneshot;

use super::messages::Request;
use super::task::{self, Task};
use super::turns::Turn;
use crate::sandbox::compile_error::CompileError;

/// A compile that is no longer wanted is left to run out.
pub fn compile(why: &str, request: Request, wasm: &Bytes, turn: &mut Turn<'_>) -> Result<Vec<u8>, CompileError> {
    static WARNING: Once = Once::new();
    WARNING.call_once(|| {
        tracing::warn!("the compiler cannot run as a process ({why}), so it runs in the host, with no limits");
    });
    let Ok(pool) = task::pool(request.workers) else {
        let this_thread = ThreadPoolBuilder::new().num_threads(1).use_current_thread().build();
        // That fails if this thread already is such a pool, which then serves.
        return match this_thread {
            Ok(pool) => pool.install(|| run(request.task, wasm)),
            Err(_) => run(request.task, wasm),
        };
    };
    #[cfg(target_os = "linux")]
    if request.task.priority == task::Priority::Background {
        // Only Linux sets the priority by thread.
        pool.broadcast(|_| rustix::process::nice(task::BACKGROUND_NICENESS).is_ok());
    }
    let ((sender, outcome), wasm) = (oneshot::channel(), wasm.clone());
    pool.spawn(move || drop(sender.send(run(request.task, &wasm))));
    turn.wait_for(outcome)?
}

fn run(task: Task, wasm: &[u8]) -> Result<Vec<u8>, CompileError> {
    let outcome = panic::catch_unwind(AssertUnwindSafe(|| task.run(wasm)));
    let code = outcome.map_err(|_| CompileError::Crashed("a panic".into()))?;
    code.map_err(|why| CompileError::Invalid(wasmtime::Error::msg(why)))
}
