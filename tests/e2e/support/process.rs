//! What Linux says a running host uses.

use std::fs;

use super::Host;

impl Host {
    /// The most memory that it has ever had resident, in MiB.
    pub fn peak_memory(&self) -> u64 {
        self.status("VmHWM") >> 10
    }

    /// A number from /proc/PID/status; sizes are in KiB.
    pub fn status(&self, field: &str) -> u64 {
        let status = fs::read_to_string(format!("/proc/{}/status", self.id())).unwrap();
        let value = status.lines().find_map(|line| line.strip_prefix(field)?.strip_prefix(':')).unwrap();
        value.split_whitespace().next().unwrap().parse().unwrap()
    }
}
