//! Starts this binary again, and reads the way that it ended, on each system.

use std::io;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::Mutex;

use super::messages::COMMAND;
use super::task::Priority;

/// macOS makes a pipe and marks it private in two steps, between which another compiler could inherit it.
static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());

/// On Linux the process ends with the calling thread.
pub fn start(priority: Priority) -> io::Result<Child> {
    let mut command = this_binary(priority)?;
    command.arg(COMMAND).env_remove("RUST_BACKTRACE");
    let _alone = crate::lock(&ONE_AT_A_TIME);
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()
}

#[cfg(unix)]
fn this_binary(_: Priority) -> io::Result<Command> {
    use std::os::unix::process::CommandExt;
    // This link leads to the running binary even once that is replaced or deleted.
    let path = if cfg!(target_os = "linux") { "/proc/self/exe".into() } else { std::env::current_exe()? };
    let mut command = Command::new(path);
    command.arg0(env!("CARGO_PKG_NAME"));
    Ok(command)
}

#[cfg(windows)]
fn this_binary(priority: Priority) -> io::Result<Command> {
    use std::os::windows::io::{AsRawHandle, RawHandle};
    use std::os::windows::process::CommandExt;
    const HANDLE_FLAG_INHERIT: u32 = 1;
    const BELOW_NORMAL_PRIORITY_CLASS: u32 = 0x4000;
    /// No console at all, and so no window.
    const DETACHED_PROCESS: u32 = 0x8;
    #[link(name = "kernel32")]
    unsafe extern "system" {
        fn SetHandleInformation(handle: RawHandle, mask: u32, flags: u32) -> i32;
    }

    // A child gets every inheritable handle beside its own streams. `Stdio::inherit` makes copies, so it still works.
    for stream in [io::stdin().as_raw_handle(), io::stdout().as_raw_handle(), io::stderr().as_raw_handle()] {
        // SAFETY: it is declared as in the Windows headers, touches no memory, and fails on a handle that is not open.
        unsafe { SetHandleInformation(stream, HANDLE_FLAG_INHERIT, 0) };
    }
    let mut command = Command::new(std::env::current_exe()?);
    command.creation_flags(match priority {
        Priority::Load => DETACHED_PROCESS,
        Priority::Background => DETACHED_PROCESS | BELOW_NORMAL_PRIORITY_CLASS,
    });
    Ok(command)
}

/// Whether the process ended by a fault of its own.
#[cfg(unix)]
pub fn is_crash(status: ExitStatus) -> bool {
    use rustix::process::Signal;
    let faults = [Signal::ABORT, Signal::BUS, Signal::FPE, Signal::ILL, Signal::SEGV, Signal::TRAP];
    faults.iter().any(|fault| std::os::unix::process::ExitStatusExt::signal(&status) == Some(fault.as_raw()))
}

#[cfg(windows)]
pub fn is_crash(status: ExitStatus) -> bool {
    const EXCEPTIONS: std::ops::Range<u32> = 0xc000_0000..0xc001_0000;
    const STATUS_NO_MEMORY: u32 = 0xc000_0017;
    const STATUS_CONTROL_C_EXIT: u32 = 0xc000_013a;
    let code = status.code().unwrap_or_default().cast_unsigned();
    EXCEPTIONS.contains(&code) && ![STATUS_NO_MEMORY, STATUS_CONTROL_C_EXIT].contains(&code)
}

/// Whether somebody, or the system, is known to have ended the process.
pub fn is_kill(status: ExitStatus) -> bool {
    #[cfg(unix)]
    {
        use rustix::process::Signal;
        let kills = [Signal::HUP, Signal::INT, Signal::KILL, Signal::TERM];
        kills.iter().any(|kill| std::os::unix::process::ExitStatusExt::signal(&status) == Some(kill.as_raw()))
    }
    // What `taskkill` and the Task Manager give. A host that does not know the command exits with 2.
    #[cfg(windows)]
    (status.code() == Some(1))
}
