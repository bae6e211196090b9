//! Unpacks an archive into a scratch folder, leaving out every entry that could reach beyond it.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use cap_std::fs::Dir;
use flate2::read::MultiGzDecoder;
use tempfile::TempDir;

use crate::author::pack::MAX_UNPACKED_BYTES;
use crate::author::platform::Platform;
use crate::config;
use crate::protocol::{PathError, RelativePath};

const MAX_LINK_BYTES: u64 = 4096;

#[derive(Clone, Copy)]
pub enum Format {
    TarGz,
    Zip,
}

impl Format {
    /// By the file's first bytes, whatever its name.
    pub fn of(path: &Path) -> Option<Self> {
        let mut magic = [0; 2];
        File::open(path).and_then(|mut file| file.read_exact(&mut magic)).ok()?;
        match &magic {
            b"\x1f\x8b" => Some(Self::TarGz),
            b"PK" => Some(Self::Zip),
            _ => None,
        }
    }

    /// As `executa.json` and file names spell it.
    pub fn names(self) -> &'static [&'static str] {
        match self {
            Self::TarGz => &["tar.gz", "tgz"],
            Self::Zip => &["zip"],
        }
    }
}

pub struct Unpacked {
    folder: TempDir,
    dir: Dir,
    /// The regular files, with their modes where the archive records any.
    pub files: BTreeMap<String, Option<u32>>,
    /// Each entry that was left out, and why.
    pub refused: Vec<String>,
    links: BTreeMap<RelativePath, String>,
    bytes: u64,
    is_for_unix: bool,
}

enum Kind {
    Folder,
    File,
    Link(String),
    HardLink(String),
    Special,
}

impl Unpacked {
    pub fn from(path: &Path, platform: Option<Platform>) -> Result<Self> {
        let format = Format::of(path).context("it is neither a .tar.gz nor a .zip file")?;
        let folder = tempfile::tempdir()?;
        let dir = Dir::open_ambient_dir(folder.path(), cap_std::ambient_authority())?;
        let is_for_unix = platform.is_some_and(|platform| !platform.is_windows());
        let mut unpacked = Self {
            folder,
            dir,
            files: BTreeMap::new(),
            refused: Vec::new(),
            links: BTreeMap::new(),
            bytes: 0,
            is_for_unix,
        };
        let reader = BufReader::new(File::open(path)?);
        match format {
            Format::TarGz => unpacked.read_tar(reader)?,
            Format::Zip => unpacked.read_zip(reader)?,
        }
        unpacked.make_links()?;
        Ok(unpacked)
    }

    pub fn root(&self) -> &Path {
        self.folder.path()
    }

    /// The config that its host would serve.
    pub fn config(&self) -> Option<PathBuf> {
        let places = [config::FILE_NAME.to_owned(), format!("bin/{}", config::FILE_NAME)];
        places.into_iter().rfind(|path| self.file(path).is_some()).map(|path| self.root().join(path))
    }

    /// The entry of `files` that a path of the archive leads to.
    pub fn file(&self, path: &str) -> Option<String> {
        let real = self.dir.canonicalize(self.path(path).ok()?).ok()?;
        Some(real.to_str()?.replace('\\', "/")).filter(|name| self.files.contains_key(name))
    }

    fn read_tar(&mut self, reader: impl Read) -> Result<()> {
        let mut tar = tar::Archive::new(MultiGzDecoder::new(reader));
        for entry in tar.entries()? {
            let mut entry = entry?;
            let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
            let target = text(&entry.link_name_bytes().unwrap_or_default());
            let kind = match entry.header().entry_type() {
                tar::EntryType::XGlobalHeader => continue,
                tar::EntryType::Directory => Kind::Folder,
                tar::EntryType::Regular | tar::EntryType::GNUSparse => Kind::File,
                tar::EntryType::Symlink => Kind::Link(target),
                tar::EntryType::Link => Kind::HardLink(target),
                _ => Kind::Special,
            };
            let (name, mode) = (text(&entry.path_bytes()), entry.header().mode().ok());
            self.add(&name, kind, mode, &mut entry).with_context(|| format!("cannot unpack {name:?}"))?;
        }
        // The gzip checksum comes after the tar's end.
        io::copy(&mut tar.into_inner().take(MAX_UNPACKED_BYTES), &mut io::sink())?;
        Ok(())
    }

    fn read_zip(&mut self, reader: BufReader<File>) -> Result<()> {
        let mut zip = zip::ZipArchive::new(reader)?;
        for index in 0..zip.len() {
            let mut entry = zip.by_index(index)?;
            let kind = if entry.is_symlink() {
                Kind::Link(io::read_to_string(entry.by_ref().take(MAX_LINK_BYTES))?)
            } else if entry.is_dir() {
                Kind::Folder
            } else {
                Kind::File
            };
            let name = entry.name()?.into_owned();
            // Other systems record no mode, and the library makes one up.
            let mode = entry.unix_mode().filter(|_| entry.system() == zip::System::Unix);
            self.add(&name, kind, mode, &mut entry).with_context(|| format!("cannot unpack {name:?}"))?;
        }
        Ok(())
    }

    fn add(&mut self, name: &str, kind: Kind, mode: Option<u32>, content: &mut dyn Read) -> Result<()> {
        let path = match self.path(name) {
            Ok(path) => path,
            Err(PathError::Empty) if matches!(kind, Kind::Folder) => return Ok(()),
            Err(error) => {
                self.refused.push(format!("{name:?} is not a plain path below the archive's root: {error}"));
                return Ok(());
            }
        };
        if let Some(parent) = path.parent() {
            self.dir.create_dir_all(parent)?;
        }
        match kind {
            Kind::Folder => self.dir.create_dir_all(&path)?,
            Kind::File => self.write(path, mode, content)?,
            Kind::HardLink(target) => {
                match self.path(&target).ok().filter(|file| *file != path && self.files.contains_key(file.as_str())) {
                    Some(file) => self.write(path, mode, &mut self.dir.open(file)?)?,
                    None => {
                        self.refused.push(format!("{name:?} links to {target:?}, which is not a file of the archive"))
                    }
                }
            }
            Kind::Link(target) if self.stays_inside(&path, &target) => drop(self.links.insert(path, target)),
            Kind::Link(target) => self.refused.push(format!("{name:?} links to {target:?}, outside the archive")),
            Kind::Special => self.refused.push(format!("{name:?} is a device or a pipe")),
        }
        Ok(())
    }

    fn write(&mut self, path: RelativePath, mode: Option<u32>, content: &mut dyn Read) -> Result<()> {
        let room = MAX_UNPACKED_BYTES - self.bytes;
        self.bytes += io::copy(&mut content.take(room + 1), &mut self.dir.create(&path)?)?;
        ensure!(
            self.bytes <= MAX_UNPACKED_BYTES,
            "the archive is over the {MAX_UNPACKED_BYTES} bytes that Anna unpacks"
        );
        self.files.insert(path.to_string(), mode);
        Ok(())
    }

    /// Made last, so that nothing is written through a link and each link's depth is real.
    fn make_links(&mut self) -> io::Result<()> {
        for (path, target) in &self.links {
            if self.dir.symlink_metadata(path).is_ok() {
                let path = path.as_str();
                self.refused.push(format!("{path:?} links to {target:?}, and other entries are written through it"));
            } else {
                // Windows needs a privilege to make links, and archives for it hold none.
                #[cfg(unix)]
                self.dir.symlink(target, path)?;
            }
        }
        Ok(())
    }

    /// An archive for Linux or macOS may hold names that only Windows refuses, but none that would lead out there.
    fn path(&self, name: &str) -> Result<RelativePath, PathError> {
        let has_drive = RelativePath::new(name).is_ok_and(|path| path.as_str().as_bytes().get(1) == Some(&b':'));
        if self.is_for_unix && !has_drive && !name.contains('\\') {
            RelativePath::new(name)
        } else {
            RelativePath::portable(name)
        }
    }

    /// A `..` counts only at the start, because after a link it could lead anywhere.
    fn stays_inside(&self, link: &RelativePath, target: &str) -> bool {
        let rest = target.trim_start_matches("../");
        let climbs = (target.len() - rest.len()) / "../".len();
        climbs <= link.as_str().matches('/').count() && matches!(self.path(rest), Ok(_) | Err(PathError::Empty))
    }
}
