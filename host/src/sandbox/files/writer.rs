//! A stream to a file. Its writes are of bounded size, count against `disk`, and take turns in the background.

use std::mem;
use std::sync::Arc;

use async_trait::async_trait;
use bytes::Bytes;
use tokio::sync::Mutex;
use wasmtime_wasi::filesystem::File;
use wasmtime_wasi::p2::{DynOutputStream, OutputStream, Pollable, StreamError, StreamResult};
use wasmtime_wasi::runtime::{AbortOnDropJoinHandle, poll_noop, spawn};

use super::open::Files;
use crate::sandbox::driver::Pace;
use crate::sandbox::end::{Cause, DiskFull};
use crate::sandbox::pipes::Pipes;

/// What wasmtime-wasi's `check-write` allows, though it takes any amount.
const MAX_WRITE_BYTES: usize = 64 << 10;

pub struct FileWriter {
    target: Arc<Target>,
    /// `None` appends.
    offset: Option<u64>,
    state: State,
}

struct Target {
    stock: Mutex<DynOutputStream>,
    file: File,
    files: Arc<Files>,
    pipes: Arc<Pipes>,
    pace: Arc<Pace>,
}

enum State {
    Idle,
    Writing(AbortOnDropJoinHandle<StreamResult<()>>),
    Failed(StreamError),
}

impl FileWriter {
    pub fn new(
        stock: DynOutputStream,
        (file, offset): (File, Option<u64>),
        files: Arc<Files>,
        pipes: Arc<Pipes>,
        pace: Arc<Pace>,
    ) -> Self {
        Self { target: Arc::new(Target { stock: stock.into(), file, files, pipes, pace }), offset, state: State::Idle }
    }

    /// Gives the offset for these bytes.
    fn advance(&mut self, bytes: &Bytes) -> Option<u64> {
        let next = self.offset.map(|offset| offset.saturating_add(bytes.len() as u64));
        mem::replace(&mut self.offset, next)
    }

    fn note(&mut self, outcome: StreamResult<()>) {
        self.state = outcome.map_or_else(State::Failed, |()| State::Idle);
    }

    /// Tells of a failure once, and from then on that the stream is closed.
    fn check(&mut self) -> StreamResult<()> {
        match &mut self.state {
            State::Failed(error) => Err(mem::replace(error, StreamError::Closed)),
            _ => Ok(()),
        }
    }
}

impl Target {
    /// The guest runs on meanwhile, so its output waits for the verdict: the call that wrote must be the one to fail.
    async fn write_in_background(self: Arc<Self>, offset: Option<u64>, bytes: Bytes) -> StreamResult<()> {
        let hold = self.files.counts_against_disk(&self.file).then(|| self.pipes.hold_stdout());
        let _turn = self.files.jobs.background_turn().await;
        let Ok(_growth) = self.files.before_write(&self.file, offset, bytes.len()).await else {
            self.pace.stop(Cause::DiskLimit);
            return Err(StreamError::Trap(DiskFull.into()));
        };
        if let Some(hold) = hold {
            hold.release();
        }
        self.stock.lock().await.blocking_write_and_flush(bytes).await
    }
}

#[async_trait]
impl OutputStream for FileWriter {
    fn check_write(&mut self) -> StreamResult<usize> {
        self.check()?;
        Ok(if matches!(self.state, State::Idle) { MAX_WRITE_BYTES } else { 0 })
    }

    fn write(&mut self, bytes: Bytes) -> StreamResult<()> {
        if bytes.len() > self.check_write()? {
            return Err(StreamError::trap("it wrote more than `check-write` allowed"));
        }
        if bytes.is_empty() {
            return Ok(());
        }
        let mut write = Box::pin(self.target.clone().write_in_background(self.advance(&bytes), bytes));
        match poll_noop(write.as_mut()) {
            Some(outcome) => self.note(outcome),
            None => self.state = State::Writing(spawn(write)),
        }
        Ok(())
    }

    fn flush(&mut self) -> StreamResult<()> {
        self.check()
    }

    async fn blocking_write_and_flush(&mut self, bytes: Bytes) -> StreamResult<()> {
        self.ready().await;
        self.check()?;
        let (offset, target) = (self.advance(&bytes), self.target.clone());
        let growth = target.files.before_write(&target.file, offset, bytes.len()).await;
        let _growth = growth.map_err(|full| StreamError::Trap(full.into()))?;
        self.note(target.stock.lock().await.blocking_write_and_flush(bytes).await);
        self.check()
    }

    /// Waits, or a guest could leave any number of threads behind.
    async fn cancel(&mut self) {
        self.ready().await;
    }
}

#[async_trait]
impl Pollable for FileWriter {
    async fn ready(&mut self) {
        if let State::Writing(task) = &mut self.state {
            let outcome = task.await;
            self.note(outcome);
        }
    }
}
