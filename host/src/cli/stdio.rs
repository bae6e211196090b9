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
    use tokio::io::Interest;

    use super::pipe::Pipe;

    let (input, restore_input) = Pipe::open(stdin(), Interest::READABLE).unzip();
    let (output, restore_output) = Pipe::open(stdout(), Interest::WRITABLE).unzip();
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
