//! Tells Go's collector, which otherwise lets the heap double, how much memory the module has.

/// For the program's own data, which the collector does not count.
const STATIC_BYTES: u64 = 8 << 20;
/// One part in this many is left for gaps in the heap, and for what is allocated during a collection.
const SLACK_SHARE: u64 = 10;
/// All that a module can address.
const MAX_BYTES: u64 = 1 << 32;

/// Any Go module reads the first. The second is for the hard limit that `build` adds, from runtimes/go.
pub(super) fn variables(memory: u64) -> [(String, String); 2] {
    let memory = memory.min(MAX_BYTES);
    let soft = (memory - memory / SLACK_SHARE).saturating_sub(STATIC_BYTES).max(memory / 2);
    [("GOMEMLIMIT", soft), ("EXECUTA_WASM_MEMORY", memory)].map(|(name, bytes)| (name.into(), bytes.to_string()))
}
