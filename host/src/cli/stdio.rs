//! This process's stdin, stdout and stop signals, for a session to use.

use std::io;

use tokio::io::{AsyncRead, AsyncWrite};

pub type Input = Box<dyn AsyncRead + Send + Unpin>;
pub type Output = Box<dyn AsyncWrite + Send + Unpin>;

/// Pipes and sockets are polled on the session's own thread. Files, terminals and
/// everything on Windows go through tokio's portable streams, at a thread hop each.
/// The third value restores the streams' flags when it is dropped.
#[cfg(unix)]
pub fn open() -> (Input, Output, impl Sized) {
    use rustix::stdio::{stdin, stdout};
    use tokio::net::unix::pipe::{Receiver, Sender};

    let (input, restore_input) = unix::polled(stdin(), Receiver::from_owned_fd_unchecked).unzip();
    let (output, restore_output) = unix::polled(stdout(), Sender::from_owned_fd_unchecked).unzip();
    (
        input.map_or_else(|| Box::new(tokio::io::stdin()) as Input, |pipe| Box::new(pipe)),
        output.map_or_else(|| Box::new(tokio::io::stdout()) as Output, |pipe| Box::new(pipe)),
        // In reverse, as both may be one socket.
        (restore_output, restore_input),
    )
}

#[cfg(not(unix))]
pub fn open() -> (Input, Output, impl Sized) {
    (Box::new(tokio::io::stdin()), Box::new(tokio::io::stdout()), ())
}

#[cfg(unix)]
pub fn stop_signal() -> io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};

    let (mut terminate, mut interrupt) = (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    Ok(async move {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
    })
}

#[cfg(not(unix))]
pub fn stop_signal() -> io::Result<impl Future<Output = ()>> {
    let mut interrupt = tokio::signal::windows::ctrl_c()?;
    Ok(async move {
        interrupt.recv().await;
    })
}

#[cfg(unix)]
mod unix {
    use std::io;
    use std::os::fd::{BorrowedFd, OwnedFd};

    use rustix::fs::{FileType, OFlags, fcntl_getfl, fcntl_setfl, fstat};

    /// The flag is shared with whoever else holds the pipe, such as the next command of a shell.
    pub struct Restore(BorrowedFd<'static>, OFlags);

    pub fn polled<T>(fd: BorrowedFd<'static>, wrap: fn(OwnedFd) -> io::Result<T>) -> Option<(T, Restore)> {
        if !matches!(FileType::from_raw_mode(fstat(fd).ok()?.st_mode), FileType::Fifo | FileType::Socket) {
            return None;
        }
        let restore = Restore(fd, fcntl_getfl(fd).ok()?);
        fcntl_setfl(fd, restore.1 | OFlags::NONBLOCK).ok()?;
        Some((wrap(fd.try_clone_to_owned().ok()?).ok()?, restore))
    }

    impl Drop for Restore {
        fn drop(&mut self) {
            let _ = fcntl_setfl(self.0, self.1);
        }
    }
}
