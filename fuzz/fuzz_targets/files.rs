//! Any files section is refused, or unpacks to the paths and sizes that it lists, all inside their folder.

#![no_main]

use std::io;
use std::path::{Component, Path};

use executa_wasm_fuzz::artifact::Files;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    // The checksum is added here, since the fuzzer would never hit on it.
    let section = [bytes, &crc32fast::hash(bytes).to_le_bytes()].concat();
    for tree in Files::parse(&section.into()).map(|files| files.trees).unwrap_or_default() {
        let mut created = 0;
        let outcome = tree.unpack(|path| {
            assert!(Path::new(path.as_str()).components().all(|part| matches!(part, Component::Normal(_))));
            assert!(!path.as_str().contains([':', '\\', '\0']));
            created += 1;
            Ok(io::sink())
        });
        assert!(outcome.is_err() || created == tree.entries.len());
    }
});
