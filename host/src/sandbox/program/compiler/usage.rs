//! What this process has used. It measures itself, since only some systems enforce a limit on memory.

use std::time::Duration;

pub struct Usage {
    pub processor_time: Duration,
    /// With what is swapped out or compressed.
    pub memory_bytes: u64,
}

#[cfg(not(any(target_os = "macos", windows)))]
pub fn measure() -> Option<Usage> {
    use std::fs::read_to_string;
    /// Of `utime` and `stime`, among the fields that follow the process's name.
    const TIME_FIELDS: std::ops::Range<usize> = 11..13;

    let (stat, status) = (read_to_string("/proc/self/stat").ok()?, read_to_string("/proc/self/status").ok()?);
    let fields: Vec<_> = stat.rsplit_once(')')?.1.split_whitespace().collect();
    let ticks = fields.get(TIME_FIELDS)?.iter().map(|field| field.parse::<u64>().ok()).sum::<Option<u64>>()?;
    let kib = |name| status.split_once(name)?.1.split_whitespace().next()?.parse::<u64>().ok();
    Some(Usage {
        processor_time: Duration::from_millis((ticks * 1000).checked_div(rustix::param::clock_ticks_per_second())?),
        memory_bytes: (kib("\nVmRSS:")? + kib("\nVmSwap:").unwrap_or(0)) << 10,
    })
}

#[cfg(target_os = "macos")]
pub fn measure() -> Option<Usage> {
    const CLOCK_PROCESS_CPUTIME_ID: u32 = 12;
    const RUSAGE_INFO_V0: i32 = 0;

    /// `struct rusage_info_v0`.
    #[derive(Default)]
    #[repr(C)]
    struct Info {
        uuid: [u8; 16],
        other_counts: [u64; 7],
        phys_footprint: u64,
        start_and_exit: [u64; 2],
    }
    unsafe extern "C" {
        fn clock_gettime_nsec_np(clock: u32) -> u64;
        fn proc_pid_rusage(process: i32, flavour: i32, info: *mut Info) -> i32;
    }

    let mut info = Info::default();
    // SAFETY: both are declared as in libSystem's headers, and `info` has the layout that this flavour fills.
    let (status, nanoseconds) = unsafe {
        let status = proc_pid_rusage(std::process::id().cast_signed(), RUSAGE_INFO_V0, &mut info);
        (status, clock_gettime_nsec_np(CLOCK_PROCESS_CPUTIME_ID))
    };
    (status == 0)
        .then(|| Usage { processor_time: Duration::from_nanos(nanoseconds), memory_bytes: info.phys_footprint })
}

#[cfg(windows)]
pub fn measure() -> Option<Usage> {
    use std::os::windows::io::RawHandle;
    const NANOSECONDS_PER_TICK: u64 = 100;

    /// `PROCESS_MEMORY_COUNTERS`.
    #[derive(Default)]
    #[repr(C)]
    struct Counters {
        size_and_faults: [u32; 2],
        peak_working_set: usize,
        working_set: usize,
        pool_quotas: [usize; 4],
        committed: usize,
        peak_committed: usize,
    }
    #[link(name = "kernel32")]
    unsafe extern "system" {
        fn GetCurrentProcess() -> RawHandle;
        fn GetProcessTimes(of: RawHandle, start: *mut u64, exit: *mut u64, kernel: *mut u64, user: *mut u64) -> i32;
        fn K32GetProcessMemoryInfo(of: RawHandle, counters: *mut Counters, size: u32) -> i32;
    }

    let ([mut start, mut exit, mut kernel, mut user], mut counters) = ([0; 4], Counters::default());
    // SAFETY: these are declared as in the Windows headers. A `FILETIME` is a little-endian `u64` with less
    // alignment, and `counters` has the size that is passed.
    let is_measured = unsafe {
        GetProcessTimes(GetCurrentProcess(), &mut start, &mut exit, &mut kernel, &mut user) != 0
            && K32GetProcessMemoryInfo(GetCurrentProcess(), &mut counters, size_of::<Counters>() as u32) != 0
    };
    is_measured.then(|| Usage {
        processor_time: Duration::from_nanos((kernel + user) * NANOSECONDS_PER_TICK),
        memory_bytes: counters.committed.max(counters.working_set) as u64,
    })
}
