//! Makes requests through the host's `executa_http_v1`, which gives each a non-blocking descriptor.

#![allow(unsafe_code, reason = "the host's functions are imports")]

use std::fs::File;
use std::io::{self, BufRead, BufReader, ErrorKind, Read, Write};
use std::mem::MaybeUninit;
use std::os::fd::{AsRawFd, FromRawFd, RawFd};
use std::time::Instant;

use super::Stream;
use super::outgoing::{Outgoing, time_left};
use crate::{CallError, Context};

const PIECE_BYTES: usize = 64 << 10;
const USUAL_HEAD_BYTES: usize = 1 << 10;
const MAX_ERROR_BYTES: usize = 8 << 10;

mod host {
    use std::os::fd::RawFd;

    #[link(wasm_import_module = "executa_http_v1")]
    unsafe extern "C" {
        pub fn send(head: *const u8, head_length: usize, has_body: u32, fd: *mut RawFd) -> i32;
        pub safe fn finish(fd: RawFd) -> i32;
        pub fn error(fd: RawFd, buffer: *mut u8, capacity: usize, length: *mut usize) -> i32;
    }
}

pub fn send(context: &Context, request: &mut Outgoing) -> Result<Stream, CallError> {
    time_left(request.deadline)?;
    let (head, mut fd) = (head(request, context.invoke_id())?, 0);
    let body = request.body.as_mut().filter(|body| body.length() != Some(0));
    // SAFETY: the host reads `head` within its length, and writes one descriptor to `fd`.
    let errno = unsafe { host::send(head.as_ptr(), head.len(), body.is_some().into(), &mut fd) };
    if errno != 0 {
        let error = io::Error::from_raw_os_error(errno);
        return Err(CallError::http(format_args!("the request can't begin: {error}; drop the streams that are done")));
    }
    // SAFETY: the descriptor is new and open, so nothing else owns it.
    let exchange = Exchange { file: unsafe { File::from_raw_fd(fd) }, deadline: request.deadline };
    if let Some(body) = body {
        exchange.upload(&mut body.reader()).map_err(CallError::of_io)?;
    }
    read_head(BufReader::with_capacity(USUAL_HEAD_BYTES, exchange)).map_err(CallError::of_io)
}

fn head(request: &Outgoing, invoke_id: Option<&str>) -> Result<String, CallError> {
    let is_word = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte > b' ' && byte != b':');
    let is_line = |text: &str| !text.contains(['\r', '\n']);
    if !is_word(&request.method) {
        return Err(CallError::refused(format_args!("the HTTP method `{}` is not one word", request.method)));
    }
    let mut head = String::with_capacity(USUAL_HEAD_BYTES);
    head.extend([&request.method, " "]);
    head.make_ascii_uppercase();
    for character in request.url.trim_ascii().chars() {
        // As the host's URL parser would treat them.
        match character {
            '\t' | '\r' | '\n' => {}
            ' ' => head += "%20",
            _ => head.push(character),
        }
    }
    head.extend(invoke_id.filter(|id| !id.is_empty() && is_line(id)).into_iter().flat_map(|id| [" ", id]));
    head += "\r\n";
    for (name, value) in request.framed_headers() {
        if !is_word(&name) || !is_line(&value) {
            return Err(CallError::refused(format_args!(
                "the header `{name}` has a line break or another illegal character"
            )));
        }
        head.extend([&name, ": ", &value, "\r\n"]);
    }
    Ok(head)
}

fn read_head(mut reader: BufReader<Exchange>) -> io::Result<Stream> {
    // A read at once would almost always find nothing.
    reader.get_ref().wait(wasi::EVENTTYPE_FD_READ)?;
    let mut head = Vec::with_capacity(USUAL_HEAD_BYTES);
    while reader.read_until(b'\n', &mut head)? > "\r\n".len() {}
    let head = String::from_utf8_lossy(&head);
    let mut lines = head.lines();
    let status = lines.next().and_then(|line| line.split(' ').nth(1)?.parse().ok());
    let status = status.ok_or_else(|| io::Error::other("the host's response has no status"))?;
    let fields = lines.map_while(|line| line.split_once(':'));
    let headers = fields.map(|(name, value)| (name.into(), value.trim_ascii_start().into())).collect();
    Ok(Stream::new(status, headers, reader))
}

/// Reading gives the response's head, and then its body. Closing the file cancels the request.
struct Exchange {
    file: File,
    deadline: Option<Instant>,
}

impl Exchange {
    fn upload(&self, body: &mut dyn Read) -> io::Result<()> {
        let mut body = BufReader::with_capacity(PIECE_BYTES, body);
        loop {
            let piece = body.fill_buf()?;
            if piece.is_empty() {
                host::finish(self.file.as_raw_fd());
                return Ok(());
            }
            match self.when_ready(wasi::EVENTTYPE_FD_WRITE, |mut file| file.write(piece)) {
                // The request has failed, or the server has answered early. Reading says which.
                Err(error) if error.kind() == ErrorKind::BrokenPipe => return Ok(()),
                written => body.consume(written?),
            }
        }
    }

    fn when_ready(
        &self,
        event: wasi::Eventtype,
        mut attempt: impl FnMut(&File) -> io::Result<usize>,
    ) -> io::Result<usize> {
        loop {
            time_left(self.deadline).map_err(CallError::into_io)?;
            match attempt(&self.file) {
                Err(error) if error.kind() == ErrorKind::WouldBlock => {}
                Err(error) if error.raw_os_error() == Some(wasi::ERRNO_IO.raw().into()) => {
                    return Err(self.failure().into_io());
                }
                outcome => return outcome,
            }
            self.wait(event)?;
        }
    }

    fn wait(&self, event: wasi::Eventtype) -> io::Result<()> {
        let left = time_left(self.deadline).map_err(CallError::into_io)?;
        let nanoseconds = left.map(|left| left.as_nanos().min(i64::MAX as u128) as u64);
        let subscription = |event: wasi::Eventtype, u| wasi::Subscription {
            userdata: 0,
            u: wasi::SubscriptionU { tag: event.raw(), u },
        };
        // Reading and writing share this layout.
        let fd_read = wasi::SubscriptionFdReadwrite { file_descriptor: self.file.as_raw_fd() as wasi::Fd };
        let timeout = nanoseconds.unwrap_or(0);
        let clock = wasi::SubscriptionClock { id: wasi::CLOCKID_MONOTONIC, timeout, precision: 0, flags: 0 };
        let both = [
            subscription(event, wasi::SubscriptionUU { fd_read }),
            subscription(wasi::EVENTTYPE_CLOCK, wasi::SubscriptionUU { clock }),
        ];
        let mut events = MaybeUninit::<[wasi::Event; 2]>::uninit();
        // SAFETY: both arrays have room for two, and the events are never read.
        let polled = unsafe {
            wasi::poll_oneoff(both.as_ptr(), events.as_mut_ptr().cast(), 1 + usize::from(nanoseconds.is_some()))
        };
        polled.map(drop).map_err(|errno| io::Error::from_raw_os_error(errno.raw().into()))
    }

    fn failure(&self) -> CallError {
        let (fd, mut text, mut length): (RawFd, _, _) = (self.file.as_raw_fd(), vec![0; MAX_ERROR_BYTES], 0);
        // SAFETY: the host writes within the buffer's length, and one count to `length`.
        unsafe { host::error(fd, text.as_mut_ptr(), text.len(), &mut length) };
        text.truncate(length);
        match String::from_utf8_lossy(&text).split_once(' ').unwrap_or(("", "the request failed")) {
            ("refused", message) => CallError::refused(message),
            ("timeout", message) => CallError { message: message.into(), ..CallError::timeout() },
            (_, message) => CallError::http_failed(message),
        }
    }
}

impl Read for Exchange {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.when_ready(wasi::EVENTTYPE_FD_READ, |mut file| file.read(buffer))
    }
}
