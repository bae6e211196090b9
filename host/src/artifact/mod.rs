//! A module's file: read, seal, sign, verify. docs/updates.md gives the format.

mod error;
pub mod files;
pub mod keys;
mod layout;
mod notes;
mod outline;
mod sections;
mod signature;
pub mod stamp;
mod updates;

use std::fs::{self, File};
use std::io::{self, BufReader, Cursor, Read, Seek, SeekFrom, Write};
use std::path::Path;

use bytes::Bytes;
use ring::digest::{Context, SHA256};

use crate::config::{Config, ModuleConfig};
use crate::protocol::Manifest;
pub use error::{ArtifactError, MAX_MODULE_BYTES};
pub use files::Files;
pub use layout::Flavour;
use layout::Layout;
pub use notes::Note;
pub use outline::{Memo, Outline};
pub use signature::sign;
pub use updates::{Provenance, Rollback, Updates};

/// A module's bytes, and what its sections say. Nothing here has been validated as code.
pub struct Artifact {
    bytes: Bytes,
    layout: Layout,
    files: Option<Files>,
    /// `sha256:` and the hex digest of the whole file.
    pub digest: String,
    /// The hex digest of [`Self::code`], which its files, sealing and signing leave alone.
    pub code_digest: String,
    /// Present when the module is sealed.
    pub manifest: Option<Manifest>,
}

impl Artifact {
    pub fn read(path: &Path) -> Result<Self, ArtifactError> {
        let (file, size) = open(path)?;
        let mut bytes = Vec::with_capacity(size as usize);
        file.take(MAX_MODULE_BYTES).read_to_end(&mut bytes)?;
        Self::parse(bytes)
    }

    /// A file that the config would load as `module`.
    pub fn read_trusted(path: &Path, config: &Config, module: &ModuleConfig) -> Result<Self, ArtifactError> {
        let artifact = Self::read(path)?;
        config.trust.iter().try_for_each(|trust| artifact.verify(&module.name, trust))?;
        Ok(artifact)
    }

    pub fn parse(bytes: Vec<u8>) -> Result<Self, ArtifactError> {
        let bytes = Bytes::from(bytes);
        let mut cursor = Cursor::new(&bytes);
        let layout = Layout::read(&mut cursor, bytes.len() as u64)?;
        let manifest = read_manifest(&mut cursor, &layout)?;
        let files = layout.files.map(|section| bytes.slice(section.data as usize..section.end as usize));
        let files = files.as_ref().map(Files::parse).transpose()?;
        let (code, rest) = bytes.split_at(layout.code_end as usize);
        let mut hasher = Context::new(&SHA256);
        hasher.update(code);
        let code_digest = hex::encode(hasher.clone().finish());
        hasher.update(rest);
        let digest = format!("sha256:{}", hex::encode(hasher.finish()));
        Ok(Self { bytes, layout, files, digest, code_digest, manifest })
    }

    pub fn flavour(&self) -> Flavour {
        self.layout.flavour
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// The module without the files, manifest and signature at its end.
    pub fn code(&self) -> &[u8] {
        &self.bytes[..self.layout.code_end as usize]
    }

    /// [`Self::code`], to keep.
    pub fn shared_code(&self) -> Bytes {
        self.bytes.slice_ref(self.code())
    }

    pub fn files(&self) -> Option<&Files> {
        self.files.as_ref()
    }

    /// Whether the two differ at most in their signatures, and in which snapshot of one interpreter they have.
    pub fn is_same_build(&self, other: &Self) -> bool {
        let is_same_interpreter =
            || stamp::recipe(self.code()).is_some_and(|it| Some(it) == stamp::recipe(other.code()));
        self.data(self.layout.files) == other.data(other.layout.files)
            && self.data(self.layout.manifest) == other.data(other.layout.manifest)
            && (self.code_digest == other.code_digest || is_same_interpreter())
    }

    fn data(&self, section: Option<sections::Section>) -> Option<&[u8]> {
        section.map(|section| &self.bytes[section.data as usize..section.end as usize])
    }

    /// The sealed manifest's version, if it is a semantic one.
    pub fn version(&self) -> Option<semver::Version> {
        self.manifest.as_ref()?.number()
    }
}

/// Reads a sealed manifest while skipping the code, however large that is.
pub fn peek_manifest(path: &Path) -> Result<Option<Manifest>, ArtifactError> {
    let (file, size) = open(path)?;
    let mut reader = BufReader::new(file);
    let layout = Layout::read(&mut reader, size)?;
    read_manifest(&mut reader, &layout)
}

/// Gives `wasm` with `manifest` as its only manifest, and no signature.
pub fn seal(wasm: &[u8], manifest: &[u8]) -> Result<Vec<u8>, ArtifactError> {
    Manifest::parse(manifest)?;
    let layout = Layout::read(&mut Cursor::new(wasm), wasm.len() as u64)?;
    let mut sealed = sections::without(wasm, [layout.manifest, layout.signature]);
    sections::append(&mut sealed, sections::MANIFEST, manifest);
    Ok(sealed)
}

/// Replaces a file so that a reader, or a crash, sees all of the old one or all of the new.
pub fn replace_file(path: &Path, bytes: &[u8]) -> io::Result<()> {
    // Writing through a link keeps the link.
    let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
    let mut file = temporary_file_in(path.parent().unwrap_or(&path))?;
    if let Ok(old) = fs::metadata(&path) {
        file.as_file().set_permissions(old.permissions())?;
    }
    file.write_all(bytes)?;
    file.as_file().sync_all()?;
    file.persist(&path).map(drop).map_err(|failure| failure.error)
}

/// With the mode of any new file, and not the private one of a temporary file, since it is to be kept.
pub fn temporary_file_in(folder: &Path) -> io::Result<tempfile::NamedTempFile> {
    #[cfg_attr(not(unix), expect(unused_mut))]
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
    builder.tempfile_in(folder)
}

fn open(path: &Path) -> Result<(File, u64), ArtifactError> {
    // Opening a named pipe would block.
    if !fs::metadata(path)?.is_file() {
        return Err(ArtifactError::NotAFile);
    }
    let file = File::open(path)?;
    match file.metadata()?.len() {
        size if size > MAX_MODULE_BYTES => Err(ArtifactError::TooLarge),
        size => Ok((file, size)),
    }
}

fn read_manifest(reader: &mut (impl Read + Seek), layout: &Layout) -> Result<Option<Manifest>, ArtifactError> {
    let Some(section) = layout.manifest else {
        return Ok(None);
    };
    let mut text = Vec::new();
    reader.seek(SeekFrom::Start(section.data))?;
    reader.take(section.end - section.data).read_to_end(&mut text)?;
    Ok(Some(Manifest::parse(&text)?))
}
