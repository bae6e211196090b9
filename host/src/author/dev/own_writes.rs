//! Tells the files that `dev` itself causes to change, each of which would have it go round for ever.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use crate::author::build::Inputs;
use crate::log;

/// So many rounds in a row must a file have ended.
const ROUNDS: usize = 3;
/// A copy of what `dev` prints has one of these: from stderr, between two results, or from the tests.
const PRINTED: [&str; 3] = [" changed\n", "\n}\n{\n", " passed"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Phase {
    Building,
    /// The call or the tests, and the wait after them.
    Running,
}

#[derive(Default)]
pub(super) struct OwnWrites {
    streaks: BTreeMap<PathBuf, usize>,
    /// These have changed while no build ran, so no build wrote them.
    edited: BTreeSet<PathBuf>,
    by_builds: BTreeSet<PathBuf>,
    /// Such as `tee` makes.
    transcripts: BTreeSet<PathBuf>,
}

impl OwnWrites {
    /// `changed` has ended a round.
    pub(super) fn note(&mut self, changed: &[PathBuf], phase: Phase) {
        self.streaks.retain(|file, _| changed.contains(file));
        for file in changed.iter().filter(|file| !Inputs::is_code(file)) {
            if phase == Phase::Running {
                self.by_builds.remove(file);
                self.edited.insert(file.clone());
            }
            let streak = self.streaks.entry(file.clone()).or_default();
            *streak += 1;
            let shown = log::clean(&file.display().to_string());
            if *streak >= ROUNDS && is_a_transcript(file) {
                note!("warning: {shown} seems to hold this command's output, so it is no longer watched");
                self.transcripts.insert(file.clone());
            } else if *streak >= ROUNDS && !self.edited.contains(file) {
                note!("warning: {shown} changes with every build. If the build writes it, list it in .gitignore");
                self.by_builds.insert(file.clone());
            }
        }
    }

    pub(super) fn during(&self, phase: Phase) -> BTreeSet<PathBuf> {
        self.transcripts.iter().chain(self.by_builds.iter().filter(|_| phase == Phase::Building)).cloned().collect()
    }
}

fn is_a_transcript(file: &Path) -> bool {
    let has_marks = |text: String| PRINTED.iter().any(|mark| text.matches(mark).count() >= ROUNDS - 1);
    fs::read_to_string(file).is_ok_and(has_marks)
}
