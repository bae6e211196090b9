//! The section `executa.files.v1`: the files that a module brings. docs/updates.md gives the format.

use std::collections::{BTreeMap, HashSet};
use std::io::{self, Read, Write};

use bytes::Bytes;
use flate2::Compression;
use flate2::bufread::DeflateDecoder;
use flate2::write::DeflateEncoder;
use sha2::{Digest, Sha256};
use wasm_encoder::Encode;
use wasmparser::BinaryReader;

use super::sections;
use crate::protocol::RelativePath;

/// The tree that a guest sees at `/app`. It sees any other, read-only, at `/.NAME`.
pub const APP: &str = "app";
/// The tree and the file that only a module with the Node runtime has.
const NODE_INDEX: (&str, &str) = ("code", "program.json");
pub const THREADS: &str = "executa.threads.v1";
/// What a module may say that it needs.
const HOST_FEATURES: [&str; 1] = [THREADS];

const MAX_TREES: u32 = 8;
/// Files and folders, in all trees together.
const MAX_ENTRIES: usize = 50_000;
const MAX_UNPACKED_BYTES: u64 = 512 << 20;
const MAX_PATH_BYTES: usize = 1024;
const MAX_DEPTH: usize = 64;
const MAX_NAME_BYTES: usize = 32;
/// Deflate cannot shrink anything further than this.
const BEST_COMPRESSION: u64 = 1032;

#[derive(Debug, thiserror::Error)]
pub enum FilesError {
    #[error("its files section is damaged; build or copy it again")]
    Damaged,
    #[error("it needs the host feature {0:?}, which this host lacks; update executa-wasm")]
    Needs(String),
    #[error("it holds the file {0:?}, but {1}; rename that, or list it under `exclude`")]
    Path(String, String),
    #[error("it holds more than {MAX_ENTRIES} files and folders; list some under `exclude`")]
    TooMany,
    #[error("its files come to more than {} MiB; list some under `exclude`", MAX_UNPACKED_BYTES >> 20)]
    TooLarge,
}

pub struct Files {
    /// The project's own folder in the `app` tree, unless that is its root.
    pub project: Option<RelativePath>,
    pub trees: Vec<Tree>,
}

pub struct Tree {
    pub name: String,
    /// Each file and its size, in the order of their paths.
    pub entries: Vec<(RelativePath, u64)>,
    packed: Bytes,
    contents_start: usize,
}

/// What the trees read so far come to.
#[derive(Default)]
struct Total {
    entries: usize,
    bytes: u64,
}

impl From<wasmparser::BinaryReaderError> for FilesError {
    fn from(_: wasmparser::BinaryReaderError) -> Self {
        Self::Damaged
    }
}

impl Files {
    pub fn are_for_node(&self) -> bool {
        let mut code = self.trees.iter().filter(|tree| tree.name == NODE_INDEX.0).flat_map(|tree| &tree.entries);
        code.any(|(path, _)| path.as_str() == NODE_INDEX.1)
    }

    /// Reads the lists of files, and inflates nothing.
    pub fn parse(section: &Bytes) -> Result<Self, FilesError> {
        let (data, checksum) = section.split_last_chunk().ok_or(FilesError::Damaged)?;
        if crc32fast::hash(data) != u32::from_le_bytes(*checksum) {
            return Err(FilesError::Damaged);
        }
        let mut reader = BinaryReader::new(data, 0);
        for _ in 0..reader.read_var_u32()? {
            let feature = reader.read_string()?;
            if !HOST_FEATURES.contains(&feature) {
                return Err(FilesError::Needs(feature.chars().take(MAX_NAME_BYTES * 2).collect()));
            }
        }
        let project = Some(reader.read_string()?).filter(|text| !text.is_empty()).map(path).transpose()?;
        let (mut trees, mut total) = (Vec::<Tree>::new(), Total::default());
        for index in 0..reader.read_var_u32()? {
            let name = reader.read_string()?;
            let is_plain = (1..=MAX_NAME_BYTES).contains(&name.len()) && name.bytes().all(|c| c.is_ascii_lowercase());
            if index >= MAX_TREES || !is_plain || trees.iter().any(|tree| tree.name == name) {
                return Err(FilesError::Damaged);
            }
            let length = reader.read_var_u32()? as usize;
            trees.push(Tree::parse(name, section.slice_ref(reader.read_bytes(length)?), &mut total)?);
        }
        if reader.eof() { Ok(Self { project, trees }) } else { Err(FilesError::Damaged) }
    }

    /// The files under `/app`, with their sizes.
    pub fn app(&self) -> impl Iterator<Item = (&RelativePath, u64)> {
        let app = self.trees.iter().filter(|tree| tree.name == APP);
        app.flat_map(|tree| &tree.entries).map(|(path, size)| (path, *size))
    }
}

impl Tree {
    fn parse(name: &str, packed: Bytes, total: &mut Total) -> Result<Self, FilesError> {
        let mut reader = BinaryReader::new(&packed, 0);
        let mut entries = Vec::<(RelativePath, u64)>::new();
        for _ in 0..reader.read_var_u32()? {
            let entry = (path(reader.read_string()?)?, u64::from(reader.read_var_u32()?));
            if entries.last().is_some_and(|last| last.0 >= entry.0) {
                return Err(FilesError::Damaged);
            }
            total.add(1, entry.1)?;
            entries.push(entry);
        }
        check_layout(&entries, total)?;
        if entries.iter().map(|(_, size)| size).sum::<u64>() > reader.bytes_remaining() as u64 * BEST_COMPRESSION {
            return Err(FilesError::Damaged);
        }
        Ok(Self { name: name.to_owned(), entries, contents_start: reader.current_position(), packed })
    }

    /// The inverse of [`Self::packed`].
    pub fn from_packed(name: &str, packed: Bytes) -> Result<Self, FilesError> {
        Self::parse(name, packed, &mut Total::default())
    }

    /// Its bytes within the section.
    pub fn packed(&self) -> &[u8] {
        &self.packed
    }

    /// Equal for trees with equal files.
    pub fn digest(&self) -> String {
        format!("{:x}", Sha256::digest(&self.packed))
    }

    /// Copies each file to the writer that `create` gives. Fails if a size was not the truth.
    pub fn unpack<W: Write>(&self, mut create: impl FnMut(&RelativePath) -> io::Result<W>) -> io::Result<()> {
        let damaged = || io::Error::new(io::ErrorKind::InvalidData, FilesError::Damaged);
        let mut contents = DeflateDecoder::new(&self.packed[self.contents_start..]);
        for (path, size) in &self.entries {
            match io::copy(&mut (&mut contents).take(*size), &mut create(path)?) {
                Ok(copied) if copied == *size => {}
                Err(error) if !matches!(error.kind(), io::ErrorKind::InvalidInput | io::ErrorKind::UnexpectedEof) => {
                    return Err(error);
                }
                _ => return Err(damaged()),
            }
        }
        if matches!(contents.read(&mut [0]), Ok(0)) { Ok(()) } else { Err(damaged()) }
    }
}

impl Total {
    fn add(&mut self, entries: usize, bytes: u64) -> Result<(), FilesError> {
        self.entries += entries;
        self.bytes += bytes;
        match self {
            Self { entries, .. } if *entries > MAX_ENTRIES => Err(FilesError::TooMany),
            Self { bytes, .. } if *bytes > MAX_UNPACKED_BYTES => Err(FilesError::TooLarge),
            _ => Ok(()),
        }
    }
}

fn path(text: &str) -> Result<RelativePath, FilesError> {
    let refused = |why: String| FilesError::Path(text.chars().take(MAX_PATH_BYTES / 4).collect(), why);
    if text.len() > MAX_PATH_BYTES || text.split('/').count() > MAX_DEPTH {
        return Err(refused(format!("a path may have at most {MAX_PATH_BYTES} bytes and {MAX_DEPTH} parts")));
    }
    RelativePath::portable(text).map_err(|error| refused(error.to_string()))
}

/// The files must fit in one folder on every platform, also where names ignore case.
fn check_layout(entries: &[(RelativePath, u64)], total: &mut Total) -> Result<(), FilesError> {
    let folded = Vec::from_iter(entries.iter().map(|(path, _)| path.as_str().to_lowercase()));
    let mut taken = HashSet::new();
    for path in &folded {
        for (end, _) in path.rmatch_indices('/') {
            if !taken.insert(&path[..end]) {
                break;
            }
            total.add(1, 0)?;
        }
    }
    match folded.iter().position(|path| !taken.insert(path)) {
        Some(clash) => {
            let why = "another file or a folder has that name too, or differs from it only in case";
            Err(FilesError::Path(entries[clash].0.to_string(), why.into()))
        }
        None => Ok(()),
    }
}

/// A tree for [`append`]. Equal files give equal bytes.
pub fn pack(files: &BTreeMap<RelativePath, Vec<u8>>) -> Result<Vec<u8>, FilesError> {
    let (mut packed, mut total) = (Vec::new(), Total::default());
    files.len().encode(&mut packed);
    for (path, content) in files {
        total.add(1, content.len() as u64)?;
        path.as_str().encode(&mut packed);
        content.len().encode(&mut packed);
    }
    let mut contents = DeflateEncoder::new(packed, Compression::default());
    let written = files.values().try_for_each(|content| contents.write_all(content));
    Ok(written.and_then(|()| contents.finish()).expect("a vector takes all that is written"))
}

/// Adds the section to a module that has none.
pub fn append(wasm: &mut Vec<u8>, needs: &[&str], project: &str, trees: &[(&str, &[u8])]) -> Result<(), FilesError> {
    let mut data = Vec::new();
    needs.encode(&mut data);
    project.encode(&mut data);
    trees.len().encode(&mut data);
    for (name, packed) in trees {
        name.encode(&mut data);
        packed.encode(&mut data);
    }
    data.extend(crc32fast::hash(&data).to_le_bytes());
    let data = Bytes::from(data);
    Files::parse(&data)?;
    sections::append(wasm, sections::FILES, &data);
    Ok(())
}

/// Gives `wasm` with `files` as its `/app`.
pub fn with_app(wasm: &[u8], project: &str, files: &BTreeMap<RelativePath, Vec<u8>>) -> Result<Vec<u8>, FilesError> {
    let mut wasm = wasm.to_vec();
    append(&mut wasm, &[], project, &[(APP, &pack(files)?)])?;
    Ok(wasm)
}
