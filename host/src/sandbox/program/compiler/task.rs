//! One compile, wherever it runs.

use rayon::{ThreadPool, ThreadPoolBuildError, ThreadPoolBuilder};
use serde::{Deserialize, Serialize};

use crate::sandbox::engine::Settings;

#[cfg(unix)]
pub const BACKGROUND_NICENESS: i32 = 10;

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Task {
    pub engine: Settings,
    pub is_component: bool,
    pub priority: Priority,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Priority {
    /// Calls may be waiting for the code.
    Load,
    /// Other code serves meanwhile.
    Background,
}

impl Task {
    /// Uses the threads of the pool that it is called in. An error is the engine's own text.
    pub fn run(self, wasm: &[u8]) -> Result<Vec<u8>, String> {
        let code = self.engine.build().and_then(|engine| {
            if self.is_component { engine.precompile_component(wasm) } else { engine.precompile_module(wasm) }
        });
        code.map_err(|error| format!("{error:#}"))
    }
}

pub fn pool(workers: usize) -> Result<ThreadPool, ThreadPoolBuildError> {
    ThreadPoolBuilder::new().num_threads(workers).thread_name(|_| "compile".into()).build()
}
