//! The outermost structure of a wasm file: its header, and where our sections are.

use std::fmt;
use std::io::{Read, Seek};

use wasmparser::{BinaryReader, Parser};

use super::ArtifactError;
use super::sections::{FILES, MANIFEST, SIGNATURE, Section};

const HEADER_BYTES: u64 = 8;
const CUSTOM_SECTION_ID: u8 = 0;
/// Enough for a section's id, its size, and the longest of our names.
const PEEK_BYTES: u64 = 32;
/// Go's linker writes both sections. A flag can drop the first, and an optimiser may reorder the second.
const GO_BUILD_ID: &str = "go:buildid";
const PRODUCERS: &str = "producers";
const GO_AS_PRODUCER: &[u8] = b"\x08language\x01\x02Go";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flavour {
    /// A core module with `_start`.
    Preview1,
    /// A component that exports `wasi:cli/run`.
    Preview2,
}

#[derive(Debug)]
pub struct Layout {
    pub flavour: Flavour,
    pub is_go: bool,
    /// The end of the last section that is not ours.
    pub code_end: u64,
    pub files: Option<Section>,
    pub manifest: Option<Section>,
    pub signature: Option<Section>,
}

impl Layout {
    /// Reads only section headers. Sections of modules nested in a component are not ours.
    pub fn read(reader: &mut (impl Read + Seek), size: u64) -> Result<Self, ArtifactError> {
        let mut peeked = Vec::new();
        reader.take(HEADER_BYTES).read_to_end(&mut peeked)?;
        let flavour = match peeked.as_slice() {
            [] => return Err(ArtifactError::Empty),
            header if Parser::is_core_wasm(header) => Flavour::Preview1,
            header if Parser::is_component(header) => Flavour::Preview2,
            _ => return Err(ArtifactError::NotWasm),
        };
        let mut layout =
            Self { flavour, is_go: false, code_end: HEADER_BYTES, files: None, manifest: None, signature: None };
        let mut start = HEADER_BYTES;
        while start < size {
            peeked.clear();
            reader.take(PEEK_BYTES).read_to_end(&mut peeked)?;
            let found = section_at(start, &peeked).filter(|(_, section)| section.end <= size);
            let (name, section) = found.ok_or(ArtifactError::Damaged(start))?;
            layout.is_go |= name == Some(GO_BUILD_ID)
                || name == Some(PRODUCERS) && memchr::memmem::find(&peeked, GO_AS_PRODUCER).is_some();
            match name {
                Some(FILES) => set_once(&mut layout.files, section, FILES)?,
                Some(MANIFEST) => set_once(&mut layout.manifest, section, MANIFEST)?,
                Some(SIGNATURE) => set_once(&mut layout.signature, section, SIGNATURE)?,
                _ => layout.code_end = section.end,
            }
            reader.seek_relative((section.end - start) as i64 - peeked.len() as i64)?;
            start = section.end;
        }
        Ok(layout)
    }
}

/// The section that `peeked` begins, and its name if it is a custom one with a short name.
fn section_at(start: u64, peeked: &[u8]) -> Option<(Option<&str>, Section)> {
    let mut header = BinaryReader::new(peeked, 0);
    let id = header.read_u8().ok()?;
    let length = u64::from(header.read_var_u32().ok()?);
    let end = start + header.current_position() as u64 + length;
    let name = header.read_string().ok();
    let data = start + header.current_position() as u64;
    Some((name.filter(|_| id == CUSTOM_SECTION_ID && data <= end), Section { start, data, end }))
}

fn set_once(slot: &mut Option<Section>, section: Section, name: &'static str) -> Result<(), ArtifactError> {
    slot.replace(section).map_or(Ok(()), |_| Err(ArtifactError::Repeated(name)))
}

impl fmt::Display for Flavour {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Preview1 => "WASI preview 1 module",
            Self::Preview2 => "WASI preview 2 component",
        })
    }
}

#[cfg(test)]
mod tests {
    use std::io::Cursor;

    use proptest::prelude::*;
    use wasmparser::Payload;

    use super::*;
    use crate::artifact::sections::{append, without};

    fn layout(wasm: &[u8]) -> Result<Layout, ArtifactError> {
        Layout::read(&mut Cursor::new(wasm), wasm.len() as u64)
    }

    fn wasm() -> impl Strategy<Value = Vec<u8>> {
        let name = prop_oneof![Just(MANIFEST.into()), Just(SIGNATURE.into()), "(executa\\.manifest\\.v1)?[a-z]{0,30}"];
        let sections = prop::collection::vec((name, prop::collection::vec(any::<u8>(), 0..200)), 0..5);
        (prop::sample::select(vec!["(module (func))", "(component (core module))"]), sections).prop_map(
            |(base, sections)| {
                let mut wasm = wat::parse_str(base).unwrap();
                sections.iter().for_each(|(name, data): &(String, _)| append(&mut wasm, name, data));
                wasm
            },
        )
    }

    proptest! {
        #![proptest_config(crate::seeded(1000))]

        #[test]
        fn finds_what_the_full_parser_finds(wasm in wasm()) {
            let named = |name| -> Vec<_> {
                Parser::new(0).parse_all(&wasm).filter_map(|payload| match payload.unwrap() {
                    Payload::CustomSection(section) if section.name() == name => Some(section.data()),
                    _ => None,
                }).collect()
            };
            let data = |section: Option<Section>| Vec::from_iter(section.map(|s| &wasm[s.data as usize..s.end as usize]));
            match layout(&wasm) {
                Ok(found) => {
                    prop_assert_eq!(data(found.manifest), named(MANIFEST));
                    prop_assert_eq!(data(found.signature), named(SIGNATURE));
                    let stripped = layout(&without(&wasm, [found.manifest, found.signature])).unwrap();
                    prop_assert!(stripped.manifest.is_none() && stripped.signature.is_none());
                }
                Err(_) => prop_assert!(named(MANIFEST).len() > 1 || named(SIGNATURE).len() > 1),
            }
        }

        #[test]
        fn damage_never_gives_offsets_outside_the_file(mut wasm in wasm(), at: prop::sample::Index, byte: u8, cut in 0..9usize) {
            *at.get_mut(&mut wasm) = byte;
            wasm.truncate(wasm.len() - cut);
            if let Ok(found) = layout(&wasm) {
                prop_assert!(found.code_end <= wasm.len() as u64);
                for section in [found.manifest, found.signature].into_iter().flatten() {
                    prop_assert!(section.start < section.data && section.data <= section.end && section.end <= wasm.len() as u64);
                }
            }
        }
    }
}
