//! Keeps what names a trap's source line on this machine, and out of the module.

use std::path::Path;

use wasm_encoder::{RawSection, Section as _};
use wasmparser::{Parser, Payload};

use crate::artifact::Artifact;
use crate::config::Places;
use crate::sandbox::Symbols;

/// Besides DWARF's, the sections that a linker's `--strip-all` leaves out.
const NAMING_SECTIONS: [&str; 3] = ["name", "producers", "target_features"];

/// What becomes of a compiler's debug information in the module that ships.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum DebugInfo {
    /// It is there only because `build` asked for it.
    Removed,
    AsCompiled,
}

/// Only sections behind the code go, so every instruction keeps its offset. `None` if `wasm` is no core module.
pub(super) fn stripped(wasm: &[u8]) -> Option<Vec<u8>> {
    let (mut kept, mut is_behind_code) = (Vec::new(), false);
    let is_naming = |name: &str| name.starts_with(".debug_") || NAMING_SECTIONS.contains(&name);
    for payload in Parser::new(0).parse_all(Some(wasm).filter(|wasm| Parser::is_core_wasm(wasm))?) {
        match payload.ok()? {
            Payload::CodeSectionStart { range, .. } => {
                kept.extend(wasm.get(..range.end)?);
                is_behind_code = true;
            }
            Payload::CustomSection(section) if is_naming(section.name()) => {}
            other => {
                if let Some((id, range)) = other.as_section().filter(|_| is_behind_code) {
                    RawSection { id, data: &wasm[range] }.append_to(&mut kept);
                }
            }
        }
    }
    is_behind_code.then_some(kept)
}

/// A module that `build` has stripped must not displace its own symbols.
pub(super) fn keep_unless_kept(module: &Artifact, project: &Path) {
    if !of(module).are_kept() {
        keep(module, module.code().into(), project);
    }
}

pub(super) fn keep(module: &Artifact, as_compiled: Vec<u8>, project: &Path) {
    if let Err(error) = of(module).keep(as_compiled, project) {
        note!("warning: the module's symbols cannot be kept ({error}), so a trap will name no source line");
    }
}

fn of(module: &Artifact) -> Symbols {
    Symbols::of(&Places::from_environment().cache, &module.code_digest)
}
