//! A compiled module of a package or of the standard library, for the interpreter to link.

pub(super) const FOLDER: &str = "extensions";

pub(in super::super) struct Extension {
    /// As it is imported.
    pub(in super::super) name: String,
    /// How the names of CPython's functions start that lead to it.
    pub(in super::super) replaces: Option<String>,
    /// A shared module.
    pub(in super::super) wasm: Vec<u8>,
}

impl Extension {
    /// As `_executa/extensions.py` expects it. componentize-py links each file whose name ends like this.
    pub(super) fn path(&self) -> String {
        format!("{FOLDER}/{}.cpython-314-wasm32-wasi.so", self.name)
    }
}

/// The function by which Python enters a compiled module.
pub(in super::super) fn entry_of(module: &str) -> String {
    format!("PyInit_{}", module.rsplit('.').next().unwrap_or_default())
}
