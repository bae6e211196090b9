//! The kinds of machine that code is compiled for ahead of time, and what that code assumes of their CPUs.

use serde::{Deserialize, Serialize};

/// x86-64-v3, as Intel's cores have had since 2013 and AMD's since 2015. Beyond it Cranelift uses only AVX-512 and
/// VNNI, for a few vector instructions. Its own preset of that name leaves out `has_avx`.
const X86_64_V3: &[&str] = &["x86-64-v3", "has_avx"];
/// What Wasmtime enables on an M1.
const APPLE_SILICON: &[&str] =
    &["has_lse", "has_pauth", "has_fp16", "has_dotprod", "sign_return_address", "sign_return_address_with_bkey"];
/// Later versions add only atomics, which no guest has, and dot products of vectors.
const ARMV8_0: &[&str] = &[];

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Target {
    DarwinArm64,
    DarwinX86_64,
    LinuxAarch64,
    LinuxX86_64,
    WindowsArm64,
    WindowsX86_64,
}

impl Target {
    /// Wasmtime compares only the architecture and the system with its own, so any C library will do.
    pub(super) fn triple(self) -> &'static str {
        match self {
            Self::DarwinArm64 => "aarch64-apple-darwin",
            Self::DarwinX86_64 => "x86_64-apple-darwin",
            Self::LinuxAarch64 => "aarch64-unknown-linux-gnu",
            Self::LinuxX86_64 => "x86_64-unknown-linux-gnu",
            Self::WindowsArm64 => "aarch64-pc-windows-msvc",
            Self::WindowsX86_64 => "x86_64-pc-windows-msvc",
        }
    }

    /// As Cranelift names them.
    pub(super) fn cpu_features(self) -> &'static [&'static str] {
        match self {
            Self::DarwinX86_64 | Self::LinuxX86_64 | Self::WindowsX86_64 => X86_64_V3,
            Self::DarwinArm64 => APPLE_SILICON,
            Self::LinuxAarch64 | Self::WindowsArm64 => ARMV8_0,
        }
    }

    pub(super) fn is_windows(self) -> bool {
        matches!(self, Self::WindowsArm64 | Self::WindowsX86_64)
    }
}
