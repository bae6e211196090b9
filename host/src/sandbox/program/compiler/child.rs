//! The compiler's process: one compile, under its own watch, for as long as its host lives.

use std::convert::Infallible;
use std::io::{self, Read, Write};
use std::time::Duration;
use std::{panic, process, thread};

use super::limits::Limits;
use super::messages::{self, GREETING, Reply, Request};
use super::task::{self, Priority};
use super::usage;

const CHECK_EVERY: Duration = Duration::from_millis(20);
/// A paused virtual machine can bill the whole pause to whatever was running, so one check counts no more than this.
const MAX_TIME_PER_CHECK: Duration = Duration::from_millis(500);

/// Returns only if the host's request cannot be read.
pub fn serve() -> io::Result<Infallible> {
    become_expendable();
    io::stdout().write_all(GREETING.as_bytes())?;
    io::stdout().flush()?;
    let request: Request = messages::receive(&mut io::stdin().lock())?;
    if request.task.priority == Priority::Background {
        // Linux sets it by thread, so this comes before there are others. Windows sets it at the start.
        #[cfg(unix)]
        let _ = rustix::process::nice(task::BACKGROUND_NICENESS);
    }
    let wasm = messages::receive_payload(&mut io::stdin(), request.wasm_bytes)?;
    panic::set_hook(Box::new(|panic| finish(&Reply::Panicked(panic.to_string()), &[])));

    let no_threads = |why: &dyn ToString| -> ! { finish(&Reply::NoThreads(why.to_string()), &[]) };
    thread::Builder::new().spawn(exit_with_host).unwrap_or_else(|error| no_threads(&error));
    let pool = task::pool(request.workers).unwrap_or_else(|error| no_threads(&error));
    pool.spawn(move || match request.task.run(&wasm) {
        Ok(code) => finish(&Reply::Code { bytes: code.len() }, &code),
        Err(why) => finish(&Reply::Invalid(why), &[]),
    });
    finish(&await_excess(request.limits), &[])
}

/// The first caller keeps stdout locked, so there is only one reply.
fn finish(reply: &Reply, code: &[u8]) -> ! {
    let mut host = io::stdout().lock();
    process::exit(messages::send(&mut host, reply, code).is_err().into())
}

/// The system closes the host's end of the pipe, however the host ends.
fn exit_with_host() {
    let _ = io::stdin().read_exact(&mut [0]);
    process::exit(1)
}

fn await_excess(limits: Limits) -> Reply {
    let (mut counted, mut seen) = (Duration::ZERO, Duration::ZERO);
    while counted <= limits.time {
        thread::sleep(CHECK_EVERY);
        match usage::measure() {
            Some(usage) if usage.memory_bytes > limits.memory_bytes => return Reply::OutOfMemory,
            Some(usage) => {
                counted += usage.processor_time.saturating_sub(seen).min(MAX_TIME_PER_CHECK);
                seen = usage.processor_time;
            }
            None => counted += CHECK_EVERY,
        }
    }
    Reply::OutOfTime
}

/// Each of these is a courtesy that a confined process may be refused.
fn become_expendable() {
    #[cfg(unix)]
    {
        use rustix::process::{Resource, Rlimit, setrlimit};
        // A crash is reported, and a dump of gigabytes would land in the user's folder.
        let _ = setrlimit(Resource::Core, Rlimit { current: Some(0), maximum: Some(0) });
    }
    #[cfg(target_os = "linux")]
    {
        // This reaches a process that is stopped, too.
        let _ = rustix::process::set_parent_process_death_signal(Some(rustix::process::Signal::KILL));
        // A machine that runs out of memory ends this process before the host.
        let _ = std::fs::write("/proc/self/oom_score_adj", "1000");
        // `top` would call it "exe".
        let _ = std::fs::write("/proc/self/comm", "executa-compile");
    }
}
