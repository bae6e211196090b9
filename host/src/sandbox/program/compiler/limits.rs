//! How much a compile may use. The limits stop runaways, so they grow with the module and lie far above any real need.

use std::sync::LazyLock;
use std::time::Duration;

use bytesize::ByteSize;
use serde::{Deserialize, Serialize};

use crate::sandbox::compile_error::{MEMORY_VARIABLE, TIME_VARIABLE};

const BASE_TIME: Duration = Duration::from_secs(120);
const TIME_PER_MIB: Duration = Duration::from_secs(60);
const BASE_MEMORY_BYTES: u64 = 2 << 30;
const MEMORY_BYTES_PER_MIB: u64 = 128 << 20;

static CHOSEN_TIME: LazyLock<Option<Duration>> =
    LazyLock::new(|| chosen(TIME_VARIABLE, "30m", |text| humantime::parse_duration(text).ok()));
static CHOSEN_MEMORY: LazyLock<Option<ByteSize>> =
    LazyLock::new(|| chosen(MEMORY_VARIABLE, "8GiB", |text| text.parse().ok()));

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Limits {
    /// Processor time, summed over the threads. It stands still on a machine that is frozen or busy with other work.
    pub time: Duration,
    pub memory_bytes: u64,
}

impl Limits {
    pub fn for_size(wasm_bytes: usize) -> Self {
        let mib = u16::try_from(wasm_bytes >> 20).unwrap_or(u16::MAX);
        let memory_bytes = BASE_MEMORY_BYTES + MEMORY_BYTES_PER_MIB * u64::from(mib);
        Self {
            time: CHOSEN_TIME.unwrap_or(BASE_TIME + TIME_PER_MIB * mib.into()),
            memory_bytes: CHOSEN_MEMORY.map_or(memory_bytes, |size| size.as_u64()),
        }
    }
}

fn chosen<T>(variable: &str, example: &str, parse: fn(&str) -> Option<T>) -> Option<T> {
    let text = std::env::var_os(variable).filter(|text| !text.is_empty())?;
    let value = parse(text.to_string_lossy().trim());
    if value.is_none() {
        tracing::warn!("{variable} must be a value such as {example}; using the default");
    }
    value
}
