//! What a load is given, and what it comes to.

use std::path::PathBuf;
use std::sync::Arc;

use crate::artifact::{Provenance, Rollback};
use crate::protocol::Manifest;
use crate::sandbox::Program;

pub enum Source {
    /// The installed file, or a kept download that is newer and was not rolled back.
    Disk,
    Download(PathBuf),
}

/// A load reports `Sealed` if it can, and then exactly one of the others.
pub enum Loaded {
    Sealed(Arc<Manifest>),
    Compiled(Compiled),
    /// There is nothing to compile: the file is the one that serves or is older, or only its manifest was wanted.
    Unchanged,
    Failed(Setback),
}

pub struct Compiled {
    pub digest: String,
    pub program: Arc<Program>,
    pub manifest: Option<Arc<Manifest>>,
    pub standing: Standing,
}

/// A version's place among the updates.
#[derive(Clone)]
pub struct Standing {
    pub provenance: Provenance,
    /// The last higher version that was rolled back.
    pub in_place_of: Option<Rollback>,
    /// The version that it is to replace has been rolled back.
    pub is_return: bool,
}

/// Why a version did not come in.
pub struct Setback {
    pub why: String,
    /// The cause may be the machine's, so another try may go better.
    pub may_pass: bool,
}

/// The version that a load would replace.
#[derive(Default)]
pub struct Incumbent {
    pub digest: Option<String>,
    pub number: Option<semver::Version>,
    pub is_download: bool,
}

impl Standing {
    pub(super) const INSTALLED: Self = Self { provenance: Provenance::Installed, in_place_of: None, is_return: false };
}

impl Setback {
    pub fn lasting(why: impl Into<String>) -> Self {
        Self { why: why.into(), may_pass: false }
    }

    pub fn passing(why: impl Into<String>) -> Self {
        Self { why: why.into(), may_pass: true }
    }

    pub(super) fn within(self, place: impl std::fmt::Display) -> Self {
        Self { why: format!("{place}: {}", self.why), ..self }
    }
}
