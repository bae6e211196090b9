//! From a frame of a guest's stack to its source line.
//!
//! `build` keeps each module as its compiler left it, in the cache and under the digest of its code. So a module
//! ships without debug information, and a host reads none that was not built on its own machine.

mod dwarf;
mod go;
mod place;

use std::collections::{BTreeSet, HashMap};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::{fs, io};

pub use place::{Frame, Place};
use wasm_encoder::Section as _;
use wasmparser::{KnownCustom, Name, Parser, Payload};

use crate::artifact::temporary_file_in;
use crate::config::{create_private, keep_newest};

const FOLDER: &str = "symbols";
/// Each edit under `dev` adds one.
const MAX_KEPT: usize = 64;
/// Holds the folder of the project, which tells the author's own files from libraries.
const PROJECT_SECTION: &str = "executa.project";

/// Where the symbols of one module's code are, if this machine has any.
#[derive(Clone)]
pub struct Symbols(PathBuf);

impl Symbols {
    pub fn of(cache: &Path, code_digest: &str) -> Self {
        Self(cache.join(FOLDER).join(code_digest))
    }

    /// `unstripped` has the same code at the same offsets.
    pub fn keep(&self, mut unstripped: Vec<u8>, project: &Path) -> io::Result<()> {
        let folder = self.0.parent().unwrap_or(&self.0);
        folder.ancestors().take(2).try_for_each(create_private)?;
        let project = project.to_string_lossy();
        wasm_encoder::CustomSection { name: PROJECT_SECTION.into(), data: project.as_bytes().into() }
            .append_to(&mut unstripped);
        // Not synced: after a crash, a damaged file only names no lines.
        let mut file = temporary_file_in(folder)?;
        file.write_all(&unstripped)?;
        file.persist(&self.0)?;
        keep_newest(folder, MAX_KEPT);
        Ok(())
    }

    pub fn are_kept(&self) -> bool {
        self.0.is_file()
    }

    /// The places of each frame, the innermost first: inlining gives a frame several. It reads the file, and so blocks.
    pub fn locate<'f>(&self, frames: impl Iterator<Item = &'f Frame>) -> HashMap<Frame, Vec<Place>> {
        let frames = BTreeSet::from_iter(frames);
        let offsets = Vec::from_iter(frames.iter().filter_map(|frame| frame.offset));
        let wasm = fs::read(&self.0).unwrap_or_default();
        let mut found = dwarf::locate(&wasm, &offsets, &project_in(&wasm));
        if found.is_empty() {
            found = go::locate(&wasm, &offsets).unwrap_or_default();
        }
        let names = function_names(&wasm);
        let places = |frame: &Frame| {
            let known = frame.offset.and_then(|offset| found.get(&offset)).filter(|places| !places.is_empty());
            known.cloned().unwrap_or_else(|| vec![frame.bare_place(&names)])
        };
        frames.into_iter().map(|frame| (frame.clone(), places(frame))).collect()
    }
}

/// By index, for code that has no lines. A component's would be ambiguous.
fn function_names(wasm: &[u8]) -> HashMap<u32, &str> {
    let payloads = Parser::new(0).parse_all(wasm).map_while(Result::ok).take_while(|_| Parser::is_core_wasm(wasm));
    let mut names = HashMap::new();
    for payload in payloads {
        if let Payload::CustomSection(section) = payload
            && let KnownCustom::Name(mut kinds) = section.as_known()
            && let Some(Name::Function(functions)) =
                kinds.by_ref().map_while(Result::ok).find(|it| matches!(it, Name::Function(_)))
        {
            names.extend(functions.into_iter().map_while(Result::ok).map(|naming| (naming.index, naming.name)));
        }
    }
    names
}

fn project_in(wasm: &[u8]) -> PathBuf {
    let project = Parser::new(0).parse_all(wasm).map_while(Result::ok).find_map(|payload| match payload {
        Payload::CustomSection(section) if section.name() == PROJECT_SECTION => Some(section.data()),
        _ => None,
    });
    String::from_utf8_lossy(project.unwrap_or_default()).into_owned().into()
}
