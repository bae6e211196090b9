//! Writes `.tar.gz` and `.zip` files that hold no time, owner or other trace of this machine.

use std::io::{BufWriter, Seek, Write};
use std::path::Path;

use anyhow::{Context, Result};
use flate2::Compression;
use flate2::write::GzEncoder;
use tempfile::NamedTempFile;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, DateTime, System, ZipWriter};

use crate::author::platform::Platform;

/// The Agent unpacks no more than this.
pub const MAX_UNPACKED_BYTES: u64 = 5_000_000_000;
pub const ARCHIVE_MANIFEST: &str = "manifest.json";
/// 1 January 1980, the earliest time that a zip file can hold.
const MODIFIED: u64 = 315_532_800;

#[derive(Clone, Copy)]
pub enum Entry<'a> {
    Folder(&'a str),
    File(&'a str, &'a [u8]),
    Executable(&'a str, &'a [u8]),
}

impl<'a> Entry<'a> {
    fn parts(self) -> (&'a str, u32, Option<&'a [u8]>) {
        match self {
            Self::Folder(path) => (path, 0o755, None),
            Self::File(path, bytes) => (path, 0o644, Some(bytes)),
            Self::Executable(path, bytes) => (path, 0o755, Some(bytes)),
        }
    }
}

/// A whole archive in a temporary file of `folder`, which is removed unless it is persisted.
pub fn stage(folder: &Path, platform: Platform, entries: &[Entry<'_>]) -> Result<NamedTempFile> {
    let file = crate::artifact::temporary_file_in(folder)?;
    let mut writer = BufWriter::new(file.as_file());
    if platform.is_windows() {
        write_zip(&mut writer, entries)?;
    } else {
        write_tar_gz(&mut writer, entries)?;
    }
    writer.flush()?;
    drop(writer);
    file.as_file().sync_all()?;
    Ok(file)
}

/// A relative path as archives and Anna's files spell it on every platform.
pub fn with_slashes(path: &Path) -> Result<String> {
    let parts: Option<Vec<_>> = path.iter().map(|part| part.to_str()).collect();
    Ok(parts.with_context(|| format!("the name of {} is not Unicode; rename it", path.display()))?.join("/"))
}

fn write_tar_gz(writer: impl Write, entries: &[Entry<'_>]) -> Result<()> {
    let mut tar = tar::Builder::new(GzEncoder::new(writer, Compression::default()));
    for (path, mode, bytes) in entries.iter().map(|entry| entry.parts()) {
        let mut header = tar::Header::new_gnu();
        header.set_entry_type(bytes.map_or(tar::EntryType::Directory, |_| tar::EntryType::Regular));
        let bytes = bytes.unwrap_or_default();
        header.set_size(bytes.len() as u64);
        header.set_mode(mode);
        header.set_mtime(MODIFIED);
        header.set_uid(0);
        header.set_gid(0);
        tar.append_data(&mut header, path, bytes)?;
    }
    tar.into_inner()?.finish()?;
    Ok(())
}

fn write_zip(writer: impl Write + Seek, entries: &[Entry<'_>]) -> Result<()> {
    let mut zip = ZipWriter::new(writer).set_auto_large_file();
    for (path, mode, bytes) in entries.iter().map(|entry| entry.parts()) {
        let options = SimpleFileOptions::default()
            .compression_method(CompressionMethod::Deflated)
            .last_modified_time(DateTime::default())
            .system(System::Unix)
            .unix_permissions(mode);
        match bytes {
            Some(bytes) => {
                zip.start_file(path, options)?;
                zip.write_all(bytes)?;
            }
            None => zip.add_directory(path, options)?,
        }
    }
    zip.finish()?;
    Ok(())
}
