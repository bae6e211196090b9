//! `executa_http_v1`: HTTP requests as descriptors that never block. docs/porting.md describes it.

use std::collections::BTreeMap;
use std::future::poll_fn;
use std::sync::Arc;
use std::task::Poll;

use wasmtime_wasi::p1::types::{Errno, Fdflags, Filetype, Rights};

use super::memory::{SUCCESS, address, buffers, bytes, store_count};
use crate::http::{Access, HttpError, Stream};

/// Far above any that the stock calls give out.
const FIRST_DESCRIPTOR: i32 = 1 << 24;
const MAX_OPEN: i32 = 256;
const MAX_ERROR_BYTES: usize = 8 << 10;

pub struct Requests {
    access: Arc<Access>,
    open: BTreeMap<i32, Stream>,
}

impl Requests {
    pub fn new(access: Arc<Access>) -> Self {
        Self { access, open: BTreeMap::new() }
    }

    pub fn has(&self, fd: i32) -> bool {
        self.open.contains_key(&fd)
    }

    pub fn get(&mut self, fd: i32) -> Option<&mut Stream> {
        self.open.get_mut(&fd)
    }

    pub fn close(&mut self, fd: i32) -> bool {
        self.open.remove(&fd).is_some()
    }

    pub fn send(&mut self, memory: &mut [u8], (head, length, has_body, result): (i32, i32, i32, i32)) -> i32 {
        let Some(fd) = (FIRST_DESCRIPTOR..FIRST_DESCRIPTOR + MAX_OPEN).find(|fd| !self.has(*fd)) else {
            return Errno::Mfile as i32;
        };
        let Some(head) = bytes(memory, head, address(length)) else { return Errno::Fault as i32 };
        let stream = Stream::open(&self.access, head, has_body != 0);
        let errno = store_count(memory, result, address(fd));
        self.open.extend((errno == SUCCESS).then_some((fd, stream)));
        errno
    }

    pub fn finish(&mut self, fd: i32) -> i32 {
        self.get(fd).map(Stream::finish).map_or(Errno::Badf as i32, |()| SUCCESS)
    }

    pub fn error(&mut self, memory: &mut [u8], (fd, buffer, capacity, result): (i32, i32, i32, i32)) -> i32 {
        let Some(stream) = self.get(fd) else { return Errno::Badf as i32 };
        let text = stream.error().map(|error| format!("{} {error}", kind(error))).unwrap_or_default();
        let text = &text[..text.floor_char_boundary(address(capacity).min(MAX_ERROR_BYTES))];
        match store(memory, buffer, text.as_bytes()) {
            SUCCESS => store_count(memory, result, text.len()),
            errno => errno,
        }
    }
}

pub async fn read(stream: &mut Stream, memory: &mut [u8], list: i32, count: i32, result: i32) -> i32 {
    let Some(buffers) = buffers(memory, list, count) else { return Errno::Fault as i32 };
    let buffer = buffers.into_iter().find(|buffer| !buffer.is_empty()).unwrap_or_default();
    match poll_fn(|context| Poll::Ready(stream.poll_read(context, buffer.len()).map(Result::ok))).await {
        Poll::Pending => Errno::Again as i32,
        Poll::Ready(None) => Errno::Io as i32,
        Poll::Ready(Some(piece)) => {
            memory[buffer][..piece.len()].copy_from_slice(&piece);
            store_count(memory, result, piece.len())
        }
    }
}

pub async fn write(stream: &mut Stream, memory: &mut [u8], list: i32, count: i32, result: i32) -> i32 {
    let Some(buffers) = buffers(memory, list, count) else { return Errno::Fault as i32 };
    let buffer = buffers.into_iter().find(|buffer| !buffer.is_empty()).unwrap_or_default();
    match poll_fn(|context| Poll::Ready(stream.poll_write(context, &memory[buffer.clone()]))).await {
        Poll::Pending => Errno::Again as i32,
        Poll::Ready(None) => Errno::Pipe as i32,
        Poll::Ready(Some(written)) => store_count(memory, result, written),
    }
}

/// `fd_fdstat_get`.
pub fn describe(memory: &mut [u8], result: i32) -> i32 {
    let kind = [Filetype::SocketStream as u8, 0];
    let rights = (Rights::FD_READ | Rights::FD_WRITE | Rights::POLL_FD_READWRITE).bits();
    let fields: [&[u8]; 5] = [&kind, &Fdflags::NONBLOCK.bits().to_le_bytes(), &[0; 4], &rights.to_le_bytes(), &[0; 8]];
    store(memory, result, &fields.concat())
}

fn store(memory: &mut [u8], pointer: i32, bytes: &[u8]) -> i32 {
    let room = memory.get_mut(address(pointer)..).and_then(|rest| rest.get_mut(..bytes.len()));
    room.map(|room| room.copy_from_slice(bytes)).map_or(Errno::Fault as i32, |()| SUCCESS)
}

fn kind(error: &HttpError) -> &'static str {
    match error {
        HttpError::Refused(_) => "refused",
        HttpError::Dns(..) => "dns",
        HttpError::Connect(..) | HttpError::Proxy(_) => "connect",
        HttpError::Tls(..) if error.is_about_a_certificate() => "certificate",
        HttpError::Tls(..) => "tls",
        HttpError::TimedOut => "timeout",
        HttpError::TooLarge(_) => "too-large",
        HttpError::InvokeEnded => "ended",
        HttpError::Exchange(_) | HttpError::Cancelled => "failed",
    }
}
