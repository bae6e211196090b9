//! A standard stream that is a pipe or a socket, polled with as few system calls as can be.

use std::io;
use std::os::fd::{BorrowedFd, OwnedFd};
use std::pin::Pin;
use std::task::{Context, Poll, ready};

use rustix::fs::{FileType, OFlags, fcntl_getfl, fcntl_setfl, fstat};
use tokio::io::unix::AsyncFd;
use tokio::io::{AsyncRead, AsyncWrite, Interest, ReadBuf};

pub struct Pipe(AsyncFd<OwnedFd>);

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
        Some((Self(unsafe { AsyncFd::register_with_interest(owned, interest) }.ok()?), restore))
    }
}

impl AsyncRead for Pipe {
    fn poll_read(self: Pin<&mut Self>, context: &mut Context<'_>, buffer: &mut ReadBuf<'_>) -> Poll<io::Result<()>> {
        loop {
            let mut readiness = ready!(self.0.poll_read_ready(context))?;
            if let Ok(count) = readiness.try_io(|fd| Ok(rustix::io::read(fd, buffer.initialize_unfilled())?)) {
                buffer.advance(count?);
                // A byte stream that did not fill the buffer is empty, so a second read would be wasted.
                // (Packet pipes and datagram sockets are no byte streams, and no stdio.)
                if buffer.remaining() > 0 {
                    readiness.clear_ready();
                }
                return Poll::Ready(Ok(()));
            }
        }
    }
}

impl AsyncWrite for Pipe {
    fn poll_write(self: Pin<&mut Self>, context: &mut Context<'_>, bytes: &[u8]) -> Poll<io::Result<usize>> {
        loop {
            let mut readiness = ready!(self.0.poll_write_ready(context))?;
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
