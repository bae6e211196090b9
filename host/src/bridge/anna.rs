//! The way to Anna: the frames that it has yet to read, and what it can take.

use std::path::PathBuf;

use bytes::Buf;

use super::outbox;
use crate::log::trace::Subject;
use crate::log::{self, Wiretap};
use crate::protocol::{FILE_TRANSPORT, Frame, Json, Line, MAX_INLINE_BYTES, MAX_RESULT_BYTES, Object, RpcError, Wire};

pub struct Anna {
    unread: Wire,
    outbox: PathBuf,
    reads_files: bool,
    can_reply: bool,
    wiretap: Wiretap,
}

impl Anna {
    pub fn new(outbox: PathBuf) -> Self {
        Self { unread: Wire::default(), outbox, reads_files: false, can_reply: true, wiretap: Wiretap::new("anna") }
    }

    pub fn set_reads_files(&mut self, reads_files: bool) {
        self.reads_files = reads_files;
    }

    /// False once the host's stdin has closed.
    pub fn can_reply(&self) -> bool {
        self.can_reply
    }

    pub fn trace_input(&self, line: &Line) {
        self.wiretap.heard(Subject::default(), line);
    }

    pub fn on_input_closed(&mut self) {
        self.can_reply = false;
    }

    pub fn unread_bytes(&self) -> usize {
        self.unread.remaining()
    }

    /// For whoever writes the stream.
    pub fn unread(&mut self) -> &mut impl Buf {
        &mut self.unread
    }

    pub fn send_line(&mut self, line: Wire) {
        self.unread.append(self.wiretap.sending(Subject::default(), line));
    }

    pub fn send(&mut self, frame: &Frame) {
        self.send_line(frame.encode());
    }

    /// Sends a response by the way that its size calls for, or gives that size if there is none.
    pub fn respond(&mut self, id: &Json, body: Object) -> Result<(), usize> {
        let line = Frame::response(id.clone(), body).encode();
        let size = line.remaining() - 1;
        if size > MAX_RESULT_BYTES {
            return Err(size);
        }
        if size < MAX_INLINE_BYTES || !self.reads_files {
            self.send_line(line);
            return Ok(());
        }
        let line = line.into_bytes();
        match outbox::write(&self.outbox, &line) {
            Ok(path) => self.send(&Frame::response(id.clone(), Object::default().with(FILE_TRANSPORT, path.as_str()))),
            Err(error) => {
                tracing::warn!("sending a large result inline, as {} is not writable: {error}", self.outbox.display());
                self.unread.push_shared(&line);
            }
        }
        Ok(())
    }

    pub fn refuse(&mut self, id: Json, error: impl Into<RpcError>) {
        let error = error.into();
        self.send(&Frame::error(id, RpcError { message: log::clean(&error.message), ..error }));
    }
}
