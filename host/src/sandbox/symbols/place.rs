//! A frame as Wasmtime reports it, and as its source has it.

use std::collections::HashMap;
use std::fmt;
use std::sync::Arc;

use wasmtime::FrameInfo;

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Frame {
    /// Of its instruction, in the module's file.
    pub(super) offset: Option<usize>,
    index: u32,
    name: Option<Arc<str>>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place {
    pub function: String,
    /// The file and the line.
    pub source: Option<(String, u32)>,
    /// It is in the author's code, and not in a library or the SDK.
    pub is_own: bool,
}

impl From<&FrameInfo> for Frame {
    fn from(frame: &FrameInfo) -> Self {
        Self { offset: frame.module_offset(), index: frame.func_index(), name: frame.func_name().map(Into::into) }
    }
}

impl Frame {
    pub(super) fn bare_place(&self, names: &HashMap<u32, &str>) -> Place {
        let name = self
            .name
            .as_deref()
            .or(names.get(&self.index).copied())
            .map(|name| format!("{:#}", rustc_demangle::demangle(name)));
        Place { function: name.unwrap_or_else(|| format!("function {}", self.index)), source: None, is_own: false }
    }
}

impl fmt::Display for Place {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.source {
            Some((file, line)) => write!(formatter, "{file}:{line} in {}", self.function),
            None => formatter.write_str(&self.function),
        }
    }
}
