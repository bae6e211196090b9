//! Source lines from DWARF, which Rust, C, Zig and most other compilers write.

use std::collections::HashMap;
use std::ops::Range;
use std::path::Path;

use addr2line::Context;
use addr2line::gimli::{self, Dwarf, EndianSlice, LittleEndian};
use wasmparser::{Parser, Payload};

use super::place::Place;

/// Within a project, these hold code that its author did not write.
const FOREIGN_FOLDERS: [&str; 3] = ["sdk", "target", "vendor"];

type Reader<'a> = EndianSlice<'a, LittleEndian>;

/// One core module. A component has several.
#[derive(Default)]
struct Module<'a> {
    code: Range<usize>,
    sections: HashMap<&'a str, &'a [u8]>,
}

pub fn locate(wasm: &[u8], offsets: &[usize], project: &Path) -> HashMap<usize, Vec<Place>> {
    let mut found = HashMap::new();
    for module in modules(wasm) {
        let Ok(context) = module.context() else { continue };
        for &offset in offsets.iter().filter(|offset| module.code.contains(offset)) {
            found.extend(places(&context, offset - module.code.start, project).ok().map(|places| (offset, places)));
        }
    }
    found
}

fn modules(wasm: &[u8]) -> Vec<Module<'_>> {
    let (mut modules, mut current) = (Vec::new(), Module::default());
    for payload in Parser::new(0).parse_all(wasm).map_while(Result::ok) {
        match payload {
            Payload::CodeSectionStart { range, .. } => current.code = range,
            Payload::CustomSection(section) => drop(current.sections.insert(section.name(), section.data())),
            Payload::End(_) => modules.push(std::mem::take(&mut current)),
            _ => {}
        }
    }
    modules.retain(|module| module.sections.contains_key(".debug_line"));
    modules
}

impl<'a> Module<'a> {
    fn context(&self) -> gimli::Result<Context<Reader<'a>>> {
        let section = |id: gimli::SectionId| self.sections.get(id.name()).copied().unwrap_or_default();
        Context::from_dwarf(Dwarf::load(|id| gimli::Result::Ok(EndianSlice::new(section(id), LittleEndian)))?)
    }
}

fn places(context: &Context<Reader<'_>>, address: usize, project: &Path) -> gimli::Result<Vec<Place>> {
    let (mut frames, mut places) = (context.find_frames(address as u64).skip_all_loads()?, Vec::new());
    while let Some(frame) = frames.next()? {
        let Some(function) = &frame.function else { continue };
        let mut function = format!("{:#}", rustc_demangle::demangle(&function.raw_name()?));
        // The types of a generic function can fill several lines.
        function.truncate(function.find('<').filter(|&at| at > 0 && function.ends_with('>')).unwrap_or(function.len()));
        let file = frame.location.as_ref().and_then(|location| location.file).map(Path::new);
        let own = file.and_then(|file| file.strip_prefix(project).ok());
        // Where lines were merged the compiler gives none, and the frame around this one has to say.
        let line = frame.location.as_ref().and_then(|location| location.line);
        let source =
            own.or(file).map(|file| file.components().collect::<std::path::PathBuf>().display().to_string()).zip(line);
        let is_own = own.is_some_and(|file| !FOREIGN_FOLDERS.iter().any(|folder| file.starts_with(folder)));
        places.push(Place { function, source, is_own });
    }
    Ok(places)
}
