//! Any bytes give a module that can be sealed, and sealed again with no change, or an error.

#![no_main]

use executa_wasm_fuzz::artifact::{Artifact, seal};

const HEADER: &[u8] = b"\0asm\x01\0\0\0";
const MANIFEST: &[u8] = br#"{"tools":[]}"#;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    for wasm in [bytes.to_vec(), [HEADER, bytes].concat()] {
        let Ok(module) = Artifact::parse(wasm) else {
            continue;
        };
        drop(module.signer());
        let once = Artifact::parse(seal(module.bytes(), MANIFEST).unwrap()).unwrap();
        assert!(once.signer().is_none() && once.manifest.is_some());
        assert_eq!(seal(once.bytes(), MANIFEST).unwrap(), once.bytes());
    }
});
