//! Anna's platform keys, and which of them an executable runs on.

use std::fmt;
use std::str::FromStr;

use anyhow::{Result, bail};
use object::read::elf::{ElfFile, FileHeader};
use object::read::macho::{FatArch, MachOFatFile32};
use object::{Architecture, BinaryFormat, Object, ObjectKind};

use crate::sandbox::Target;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Platform {
    DarwinArm64,
    DarwinX86_64,
    LinuxAarch64,
    LinuxArmv7l,
    LinuxX86_64,
    WindowsArm64,
    WindowsX86_64,
}

/// The glibc of the oldest distributions that the released hosts run on.
const GLIBC_BASELINE: (u32, u32) = (2, 17);

impl Platform {
    pub const ALL: [Self; 7] = [
        Self::DarwinArm64,
        Self::DarwinX86_64,
        Self::LinuxAarch64,
        Self::LinuxArmv7l,
        Self::LinuxX86_64,
        Self::WindowsArm64,
        Self::WindowsX86_64,
    ];

    /// Those that a release has a host for.
    pub const RELEASED: [Self; 5] =
        [Self::DarwinArm64, Self::DarwinX86_64, Self::LinuxAarch64, Self::LinuxX86_64, Self::WindowsX86_64];

    pub fn current() -> Option<Self> {
        use std::env::consts::{ARCH, OS};
        format!("{}-{ARCH}", OS.replace("macos", "darwin")).parse().ok()
    }

    fn traits(self) -> (&'static str, BinaryFormat, Architecture) {
        use Architecture::{Aarch64, Arm, X86_64};
        use BinaryFormat::{Elf, MachO, Pe};
        match self {
            Self::DarwinArm64 => ("darwin-arm64", MachO, Aarch64),
            Self::DarwinX86_64 => ("darwin-x86_64", MachO, X86_64),
            Self::LinuxAarch64 => ("linux-aarch64", Elf, Aarch64),
            Self::LinuxArmv7l => ("linux-armv7l", Elf, Arm),
            Self::LinuxX86_64 => ("linux-x86_64", Elf, X86_64),
            Self::WindowsArm64 => ("windows-arm64", Pe, Aarch64),
            Self::WindowsX86_64 => ("windows-x86_64", Pe, X86_64),
        }
    }

    /// `None` where Cranelift has no backend.
    pub fn target(self) -> Option<Target> {
        match self {
            Self::DarwinArm64 => Some(Target::DarwinArm64),
            Self::DarwinX86_64 => Some(Target::DarwinX86_64),
            Self::LinuxAarch64 => Some(Target::LinuxAarch64),
            Self::LinuxArmv7l => None,
            Self::LinuxX86_64 => Some(Target::LinuxX86_64),
            Self::WindowsArm64 => Some(Target::WindowsArm64),
            Self::WindowsX86_64 => Some(Target::WindowsX86_64),
        }
    }

    pub fn key(self) -> &'static str {
        self.traits().0
    }

    pub fn os(self) -> &'static str {
        self.key().split('-').next().unwrap_or_default()
    }

    pub fn is_windows(self) -> bool {
        self.traits().1 == BinaryFormat::Pe
    }

    pub fn exe_suffix(self) -> &'static str {
        if self.is_windows() { ".exe" } else { "" }
    }

    pub fn archive_format(self) -> &'static str {
        if self.is_windows() { "zip" } else { "tar.gz" }
    }

    /// The platforms that an executable runs on: one, or several for a universal Mach-O.
    pub fn of_executable(bytes: &[u8]) -> Result<Vec<Self>> {
        if let Ok(universal) = MachOFatFile32::parse(bytes) {
            let slices = universal.arches().iter();
            return slices.map(|slice| Self::of_image(slice.data(bytes)?)).collect();
        }
        Ok(vec![Self::of_image(bytes)?])
    }

    fn of_image(bytes: &[u8]) -> Result<Self> {
        let Ok(file) = object::File::parse(bytes) else {
            bail!("it is not an ELF, Mach-O or PE executable");
        };
        let (format, cpu) = (file.format(), file.architecture());
        // A position-independent ELF executable has the type of a library.
        let is_pie = format == BinaryFormat::Elf && file.kind() == ObjectKind::Dynamic;
        if file.kind() != ObjectKind::Executable && !is_pie {
            bail!("it is a {format:?} library or object file, not an executable");
        }
        match Self::ALL.into_iter().find(|platform| platform.traits() == (platform.key(), format, cpu)) {
            Some(platform) => Ok(platform),
            None => bail!("it is a {format:?} executable for {cpu:?}, which Anna has no key for"),
        }
    }
}

impl fmt::Display for Platform {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.key())
    }
}

impl FromStr for Platform {
    type Err = String;

    fn from_str(key: &str) -> Result<Self, String> {
        let canonical =
            |key: &str| key.replace("amd64", "x86_64").replace("-x64", "-x86_64").replace("aarch64", "arm64");
        Self::ALL
            .into_iter()
            .find(|platform| canonical(platform.key()) == canonical(key))
            .ok_or_else(|| format!("`{key}` is not a platform key; use one of {}", keys(&Self::ALL)))
    }
}

/// The glibc that a Linux executable needs, if old distributions lack it.
pub fn recent_glibc(bytes: &[u8]) -> Option<String> {
    let newest = match object::File::parse(bytes).ok()? {
        object::File::Elf32(elf) => newest_glibc(&elf),
        object::File::Elf64(elf) => newest_glibc(&elf),
        _ => None,
    };
    newest.filter(|version| *version > GLIBC_BASELINE).map(|(major, minor)| format!("{major}.{minor}"))
}

fn newest_glibc<Header: FileHeader>(elf: &ElfFile<'_, Header>) -> Option<(u32, u32)> {
    let (endian, data, sections) = (elf.endian(), elf.data(), elf.elf_section_table());
    let (mut libraries, names) = sections.gnu_verneed(endian, data).ok()??;
    let names = sections.strings(endian, data, names).ok()?;
    let mut newest = None;
    while let Some((_, mut versions)) = libraries.next().ok()? {
        while let Some(version) = versions.next().ok()? {
            newest = newest.max(glibc_version(version.name(endian, names).ok()?));
        }
    }
    newest
}

fn glibc_version(symbol_version: &[u8]) -> Option<(u32, u32)> {
    let mut numbers = str::from_utf8(symbol_version).ok()?.strip_prefix("GLIBC_")?.split('.');
    Some((numbers.next()?.parse().ok()?, numbers.next()?.parse().ok()?))
}

/// Platforms as a message lists them.
pub fn keys(platforms: &[Platform]) -> String {
    platforms.iter().map(|platform| platform.key()).collect::<Vec<_>>().join(", ")
}
