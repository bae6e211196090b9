//! What Linux says a running host uses.

use std::fs;

use super::Host;

/// The most memory that a process has ever had resident, in MiB.
pub fn peak_memory(process: u32) -> u64 {
    status(process, "VmHWM") >> 10
}

/// What a host holds at one moment.
#[derive(Debug)]
pub struct Usage {
    /// In MiB, without mapped files.
    pub memory: u64,
    pub descriptors: usize,
    pub threads: u64,
    pub mappings: usize,
}

impl Host {
    pub fn peak_memory(&self) -> u64 {
        peak_memory(self.id())
    }

    pub fn usage(&self) -> Usage {
        let id = self.id();
        Usage {
            memory: status(id, "RssAnon") >> 10,
            descriptors: fs::read_dir(format!("/proc/{id}/fd")).unwrap().count(),
            threads: status(id, "Threads"),
            mappings: fs::read_to_string(format!("/proc/{id}/maps")).unwrap().lines().count(),
        }
    }
}

/// A number from /proc/PID/status; sizes are in KiB.
fn status(process: u32, field: &str) -> u64 {
    let status = fs::read_to_string(format!("/proc/{process}/status")).unwrap();
    let value = status.lines().find_map(|line| line.strip_prefix(field)?.strip_prefix(':')).unwrap();
    value.split_whitespace().next().unwrap().parse().unwrap()
}
