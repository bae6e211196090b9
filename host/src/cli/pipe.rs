//! A standard stream that is a pipe or a socket, polled with as few system calls as can be.

use std::os::fd::{AsRawFd, BorrowedFd, OwnedFd, RawFd};
use std::pin::Pin;
use std::task::{Context, Poll, ready};
use std::{io, mem};

use rustix::fs::{FileType, OFlags, fcntl_getfl, fcntl_setfl, fstat};
use tokio::io::unix::AsyncFd;
use tokio::io::{AsyncRead, AsyncWrite, Interest, ReadBuf};

/// What a pipe holds at first. Anything longer makes its writer and its reader wake each other at every turn.
const USUAL_BYTES: usize = 64 << 10;
/// Linux counts this against a budget that all of a user's pipes share, so only a pipe that needs it gets it.
#[cfg(target_os = "linux")]
const WIDE_BYTES: libc::c_int = 512 << 10;

pub struct Pipe {
    fd: AsyncFd<OwnedFd>,
    has_met_much: bool,
}

/// Puts the flags back. Whoever else holds the pipe shares them, such as the next command of a shell.
pub struct Restore(BorrowedFd<'static>, OFlags);

impl Pipe {
    /// `None` for any other kind of stream.
    pub fn open(fd: BorrowedFd<'static>, interest: Interest) -> Option<(Self, Restore)> {
        if !matches!(FileType::from_raw_mode(fstat(fd).ok()?.st_mode), FileType::Fifo | FileType::Socket) {
            return None;
        }
        let restore = Restore(fd, fcntl_getfl(fd).ok()?);
        fcntl_setfl(fd, restore.1 | OFlags::NONBLOCK).ok()?;
        let owned = fd.try_clone_to_owned().ok()?;
        // SAFETY: the `AsyncFd` owns the descriptor, and nothing closes or replaces it meanwhile.
        let fd = unsafe { AsyncFd::register_with_interest(owned, interest) }.ok()?;
        Some((Self { fd, has_met_much: false }, restore))
    }

    fn make_room_for(&mut self, bytes: usize) {
        if bytes >= USUAL_BYTES && !mem::replace(&mut self.has_met_much, true) {
            widen(self.fd.as_raw_fd());
        }
    }
}

/// It fails for a socket, or with the budget spent, and the stream is then only slower.
#[cfg(target_os = "linux")]
fn widen(fd: RawFd) {
    // SAFETY: both commands take and give only numbers.
    unsafe {
        if libc::fcntl(fd, libc::F_GETPIPE_SZ) < WIDE_BYTES {
            libc::fcntl(fd, libc::F_SETPIPE_SZ, WIDE_BYTES);
        }
    }
}

#[cfg(not(target_os = "linux"))]
fn widen(_: RawFd) {}

impl AsyncRead for Pipe {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        loop {
            let mut readiness = ready!(self.fd.poll_read_ready(context))?;
            if let Ok(count) = readiness.try_io(|fd| Ok(rustix::io::read(fd, buffer.initialize_unfilled())?)) {
                let count = count?;
                buffer.advance(count);
                // A byte stream that did not fill the buffer is empty, so a second read would be wasted.
                // (Packet pipes and datagram sockets are no byte streams, and no stdio.)
                if buffer.remaining() > 0 {
                    readiness.clear_ready();
                }
                self.make_room_for(count);
                return Poll::Ready(Ok(()));
            }
        }
    }
}

impl AsyncWrite for Pipe {
    fn poll_write(mut self: Pin<&mut Self>, context: &mut Context<'_>, bytes: &[u8]) -> Poll<io::Result<usize>> {
        self.make_room_for(bytes.len());
        loop {
            let mut readiness = ready!(self.fd.poll_write_ready(context))?;
            if let Ok(count) = readiness.try_io(|fd| Ok(rustix::io::write(fd, bytes)?)) {
                return Poll::Ready(count);
            }
        }
    }

    fn poll_flush(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }

    fn poll_shutdown(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }
}

impl Drop for Restore {
    fn drop(&mut self) {
        let _ = fcntl_setfl(self.0, self.1);
    }
}
