//! The custom sections that the host adds to a module, and takes out again.

pub const FILES: &str = "executa.files.v1";
pub const MANIFEST: &str = "executa.manifest.v1";
pub const SIGNATURE: &str = "executa.signature.v1";

/// The offsets of a custom section: its id byte, its data after the name, and its end.
#[derive(Clone, Copy, Debug)]
pub struct Section {
    pub start: u64,
    pub data: u64,
    pub end: u64,
}

pub fn without(wasm: &[u8], mut sections: [Option<Section>; 2]) -> Vec<u8> {
    let mut kept = wasm.to_vec();
    sections.sort_by_key(|section| section.map(|section| section.start));
    for section in sections.into_iter().flatten().rev() {
        kept.drain(section.start as usize..section.end as usize);
    }
    kept
}

pub fn append(wasm: &mut Vec<u8>, name: &str, data: &[u8]) {
    use wasm_encoder::Section as _;
    wasm_encoder::CustomSection { name: name.into(), data: data.into() }.append_to(wasm);
}
