//! A stream from a file, whose reads in the background take turns. wasmtime-wasi's would each take a thread.

use std::sync::Arc;

use async_trait::async_trait;
use bytes::Bytes;
use tokio::sync::Mutex;
use wasmtime_wasi::p2::{DynInputStream, InputStream, Pollable, StreamResult};
use wasmtime_wasi::runtime::{AbortOnDropJoinHandle, spawn};

use super::open::Files;

/// What is read for a guest that waits without having said how much it wants.
const READ_AHEAD_BYTES: usize = 4096;

pub struct FileReader {
    stock: Arc<Mutex<DynInputStream>>,
    files: Arc<Files>,
    state: State,
}

enum State {
    Idle,
    Reading(AbortOnDropJoinHandle<StreamResult<Bytes>>),
    Read(StreamResult<Bytes>),
}

impl FileReader {
    pub fn new(stock: DynInputStream, files: Arc<Files>) -> Self {
        Self { stock: Arc::new(stock.into()), files, state: State::Idle }
    }

    fn begin(&mut self, size: usize) {
        let (stock, files) = (self.stock.clone(), self.files.clone());
        self.state = State::Reading(spawn(async move {
            let _turn = files.jobs.background_turn().await;
            stock.lock().await.blocking_read(size).await
        }));
    }

    async fn settle(&mut self) {
        if let State::Reading(task) = &mut self.state {
            self.state = State::Read(task.await);
        }
    }
}

#[async_trait]
impl InputStream for FileReader {
    fn read(&mut self, size: usize) -> StreamResult<Bytes> {
        match std::mem::replace(&mut self.state, State::Idle) {
            State::Read(Ok(mut bytes)) if bytes.len() > size => {
                let first = bytes.split_to(size);
                self.state = State::Read(Ok(bytes));
                return Ok(first);
            }
            State::Read(outcome) => return outcome,
            State::Idle if size > 0 => self.begin(size),
            state => self.state = state,
        }
        Ok(Bytes::new())
    }

    async fn blocking_read(&mut self, size: usize) -> StreamResult<Bytes> {
        self.settle().await;
        match self.state {
            State::Idle => self.stock.lock().await.blocking_read(size).await,
            _ => self.read(size),
        }
    }

    /// Waits, or a guest could leave any number of threads behind.
    async fn cancel(&mut self) {
        self.settle().await;
    }
}

#[async_trait]
impl Pollable for FileReader {
    async fn ready(&mut self) {
        if matches!(self.state, State::Idle) {
            self.begin(READ_AHEAD_BYTES);
        }
        self.settle().await;
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::AtomicUsize;
    use std::sync::atomic::Ordering::Relaxed;

    use super::*;
    use crate::config::ModuleConfig;
    use crate::log::{GuestLog, InstanceLog};
    use crate::sandbox::disk::Quota;

    /// Answers each read with the number that were under way beside it, itself included.
    struct Counting(Arc<AtomicUsize>);

    #[async_trait]
    impl InputStream for Counting {
        fn read(&mut self, _: usize) -> StreamResult<Bytes> {
            Ok(self.0.fetch_sub(1, Relaxed).to_string().into())
        }
    }

    #[async_trait]
    impl Pollable for Counting {
        async fn ready(&mut self) {
            self.0.fetch_add(1, Relaxed);
            // Every other read that may begin now does.
            tokio::task::yield_now().await;
        }
    }

    #[tokio::test]
    async fn four_reads_are_under_way_at_most() {
        let config = ModuleConfig::with_defaults("m".into(), "m.wasm".into());
        let quota = Quota::new(Arc::default(), Vec::new(), 0);
        let (files, under_way) =
            (Files::new(config.into(), InstanceLog::new(GuestLog::new("m")), quota), Arc::default());
        let open = |_| FileReader::new(Box::new(Counting(Arc::clone(&under_way))), files.clone());
        let mut readers = Vec::from_iter((0..20).map(open));
        readers.iter_mut().for_each(|reader| assert!(reader.read(10).unwrap().is_empty()));
        let mut most = 0;
        for reader in &mut readers {
            most = most.max(str::from_utf8(&reader.blocking_read(10).await.unwrap()).unwrap().parse().unwrap());
        }
        assert_eq!(most, 4);
    }
}
