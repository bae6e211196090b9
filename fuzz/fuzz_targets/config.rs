//! Any bytes give a config that holds its own rules, or an error.

#![no_main]

use std::path::Path;

use executa_wasm_fuzz::config::{Config, OriginPattern};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(config) = Config::parse(bytes, Path::new("/project/executa-wasm.toml")) else {
        return;
    };
    assert!(config.modules.len() == 1 || config.executa.is_some());
    for module in &config.modules {
        assert!(module.path.is_absolute() && !module.name.contains(['/', '\\', '.']));
        assert!(module.update.is_none() || config.trust.is_some());
        for origin in &module.http.listed {
            assert_eq!(OriginPattern::parse(&origin.to_string()).as_ref(), Ok(origin));
        }
    }
});
