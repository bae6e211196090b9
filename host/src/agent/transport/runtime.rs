//! The runtime on which guests run beside the client's own thread.

use std::io;

use tokio::runtime::{Builder, Runtime};

use crate::sandbox::MAX_BLOCKING_THREADS;

pub fn runtime_for_guests() -> io::Result<Runtime> {
    Builder::new_multi_thread().worker_threads(1).max_blocking_threads(MAX_BLOCKING_THREADS).enable_all().build()
}
