//! Ctrl-C, for work that has something to tidy before the process ends.

use std::io;
use std::thread;
use std::time::Duration;

use tokio_util::sync::CancellationToken;

use crate::log;

/// A host stops within a second. This ends work that is stuck on something else, such as a lock or a terminal.
const TIDY_WITHIN: Duration = Duration::from_secs(2);

/// Runs `work` with a token that Ctrl-C cancels. The process then ends as any interrupted one does, as soon as `work`
/// returns.
pub fn with_time_to_tidy<T>(work: impl FnOnce(CancellationToken) -> T) -> io::Result<T> {
    let (interrupt, finished) = (CancellationToken::new(), CancellationToken::new());
    if !is_ignored() {
        watch(interrupt.clone(), finished.clone())?;
    }
    let outcome = work(interrupt.clone());
    finished.cancel();
    if interrupt.is_cancelled() {
        log::flush();
        end_interrupted();
    }
    Ok(outcome)
}

fn watch(interrupt: CancellationToken, finished: CancellationToken) -> io::Result<()> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let mut ctrl_c = runtime.block_on(async { listen() })?;
    let watcher = move || {
        runtime.block_on(ctrl_c.recv());
        interrupt.cancel();
        if !finished.is_cancelled() {
            thread::sleep(TIDY_WITHIN);
        }
        end_interrupted()
    };
    thread::Builder::new().name("interrupt".into()).spawn(watcher).map(drop)
}

#[cfg(unix)]
fn listen() -> io::Result<tokio::signal::unix::Signal> {
    tokio::signal::unix::signal(tokio::signal::unix::SignalKind::interrupt())
}

#[cfg(windows)]
fn listen() -> io::Result<tokio::signal::windows::CtrlC> {
    tokio::signal::windows::ctrl_c()
}

/// A shell starts a script's background jobs so, and Ctrl-C is not meant for them.
#[cfg(unix)]
fn is_ignored() -> bool {
    // SAFETY: all zeros is a valid `sigaction`, and with a null second argument the call only writes to it.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(libc::SIGINT, std::ptr::null(), &raw mut action) == 0 && action.sa_sigaction == libc::SIG_IGN
    }
}

#[cfg(windows)]
fn is_ignored() -> bool {
    false
}

/// A shell leaves a loop only if its command died of the signal.
#[cfg(unix)]
fn end_interrupted() -> ! {
    // SAFETY: the default action runs no code of this process.
    unsafe {
        libc::signal(libc::SIGINT, libc::SIG_DFL);
        libc::raise(libc::SIGINT);
    }
    std::process::exit(128 + libc::SIGINT)
}

#[cfg(windows)]
fn end_interrupted() -> ! {
    const STATUS_CONTROL_C_EXIT: u32 = 0xC000_013A;
    std::process::exit(STATUS_CONTROL_C_EXIT.cast_signed())
}
