//! The pipes as `wasi:io` streams.

use std::future::poll_fn;
use std::mem;
use std::sync::Arc;

use async_trait::async_trait;
use bytes::Bytes;
use tokio::io::{AsyncRead, AsyncWrite};
use wasmtime_wasi::cli::{IsTerminal, StdinStream, StdoutStream};
use wasmtime_wasi::p2::{InputStream, OutputStream, Pollable, StreamError, StreamResult};

use super::driver;
use super::pipes::{Pipes, WRITE_CHUNK_BYTES};

#[derive(Clone)]
pub struct Reader(pub Arc<Pipes>);

#[derive(Clone)]
pub struct Writer {
    pipes: Arc<Pipes>,
    is_stderr: bool,
    /// What the last `check-write` allowed. Wasmtime leaves enforcing it to the stream.
    permitted: usize,
    has_answered: bool,
}

impl Writer {
    pub fn stdout(pipes: Arc<Pipes>) -> Self {
        Self { pipes, is_stderr: false, permitted: 0, has_answered: false }
    }

    pub fn stderr(pipes: Arc<Pipes>) -> Self {
        Self { is_stderr: true, ..Self::stdout(pipes) }
    }

    async fn room(&self) {
        if !self.is_stderr {
            poll_fn(|context| self.pipes.poll_writable(context)).await;
        }
    }
}

#[async_trait]
impl Pollable for Reader {
    async fn ready(&mut self) {
        poll_fn(|context| self.0.poll_readable(context)).await;
    }
}

impl InputStream for Reader {
    fn read(&mut self, size: usize) -> StreamResult<Bytes> {
        self.0.read(|unread| unread.take_piece(size)).ok_or(StreamError::Closed)
    }
}

#[async_trait]
impl Pollable for Writer {
    async fn ready(&mut self) {
        self.room().await;
    }
}

#[async_trait]
impl OutputStream for Writer {
    fn check_write(&mut self) -> StreamResult<usize> {
        self.permitted = if self.is_stderr || self.pipes.has_room() { WRITE_CHUNK_BYTES } else { 0 };
        Ok(self.permitted)
    }

    fn write(&mut self, bytes: Bytes) -> StreamResult<()> {
        let left = self.permitted.checked_sub(bytes.len());
        self.permitted = left.ok_or_else(|| StreamError::trap("it wrote more than `check-write` allowed"))?;
        if self.is_stderr {
            self.pipes.write_stderr(&bytes);
        } else {
            self.has_answered |= self.pipes.write_stdout(&bytes);
        }
        Ok(())
    }

    fn flush(&mut self) -> StreamResult<()> {
        Ok(())
    }

    /// Every blocking write and flush ends with this.
    async fn write_ready(&mut self) -> StreamResult<usize> {
        if mem::take(&mut self.has_answered) {
            driver::give_way().await;
        }
        self.room().await;
        self.check_write()
    }
}

impl StdinStream for Reader {
    fn p2_stream(&self) -> Box<dyn InputStream> {
        Box::new(self.clone())
    }

    /// Only preview 3, which is not linked, would ask.
    fn async_stream(&self) -> Box<dyn AsyncRead + Send + Sync> {
        Box::new(tokio::io::empty())
    }
}

impl StdoutStream for Writer {
    fn p2_stream(&self) -> Box<dyn OutputStream> {
        Box::new(self.clone())
    }

    /// Only preview 3, which is not linked, would ask.
    fn async_stream(&self) -> Box<dyn AsyncWrite + Send + Sync> {
        Box::new(tokio::io::sink())
    }
}

impl IsTerminal for Reader {
    fn is_terminal(&self) -> bool {
        false
    }
}

impl IsTerminal for Writer {
    fn is_terminal(&self) -> bool {
        false
    }
}
