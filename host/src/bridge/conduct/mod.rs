//! Watches how an updated module's calls go, across restarts, and says when its version is to be rolled back.

mod history;

use std::sync::Arc;
use std::time::SystemTime;
use std::{fs, mem};

use history::{History, START, Tally};

use super::call::Call;
use super::version::Version;
use crate::artifact::{Provenance, Updates};
use crate::log;
use crate::protocol::{ErrorCode, Failure};

const FILE_NAME: &str = "conduct.json";

pub struct Conduct {
    updates: Arc<Updates>,
    history: History,
    ruling: Ruling,
}

/// On the version that serves.
enum Ruling {
    None,
    Due(String),
    Given,
}

impl Conduct {
    pub fn new(updates: Arc<Updates>) -> Self {
        let stored = fs::read(updates.folder().join(FILE_NAME)).ok().and_then(|it| serde_json::from_slice(&it).ok());
        Self { updates, history: stored.unwrap_or_default(), ruling: Ruling::None }
    }

    pub fn is_on_probation(&self) -> bool {
        self.history.is_on_probation()
    }

    /// The reason for a rollback, once.
    pub fn take_ruling(&mut self) -> Option<String> {
        let Ruling::Due(reason) = &mut self.ruling else {
            return None;
        };
        Some(mem::take(reason)).inspect(|_| self.ruling = Ruling::Given)
    }

    pub fn on_version(&mut self, version: &Version) {
        let is_latest_update = version.standing().provenance == Provenance::LatestUpdate;
        self.history = mem::take(&mut self.history).followed_by(version.digest(), is_latest_update, unix_seconds());
        self.ruling = Ruling::None;
    }

    pub fn on_start(&mut self, version: &Version, failure: Option<&Failure>) {
        self.note(version, START, failure);
    }

    /// These calls ended together, which counts once for each tool. Any answer of the tool's own is no `failure`.
    pub fn on_calls<'a>(
        &mut self,
        version: &Version,
        calls: impl IntoIterator<Item = &'a Call>,
        failure: Option<&Failure>,
    ) {
        let is_listed = |tool: &String| version.manifest().is_some_and(|manifest| manifest.tool(tool).is_some());
        let mut tools = Vec::from_iter(calls.into_iter().filter_map(Call::tool).filter(is_listed));
        tools.sort_unstable();
        tools.dedup();
        tools.iter().for_each(|tool| self.note(version, tool, failure));
    }

    fn note(&mut self, version: &Version, tool: &str, failure: Option<&Failure>) {
        let counts = self.history.is_of(version.digest()) && failure.is_none_or(is_a_breakdown);
        if !counts || !self.history.note(tool, failure.is_some(), unix_seconds) {
            return;
        }
        // Anna may kill the host for the very timeout that was just noted. If this fails, the memory serves.
        drop(serde_json::to_vec(&self.history).map(|bytes| self.updates.write(FILE_NAME, &bytes)));
        if let (Ruling::None, Some(last), Some(Tally { breakdowns, calls })) =
            (&self.ruling, failure, self.history.verdict(tool))
        {
            let what = if tool == START { "starts".to_owned() } else { format!("calls of `{tool}`") };
            let reason = format!("{breakdowns} of its last {calls} {what} broke down. The last time, {}", last.message);
            self.ruling = Ruling::Due(log::clean(&reason));
        }
    }
}

/// The other failures tell of the machine, the user or the size of a result.
fn is_a_breakdown(failure: &Failure) -> bool {
    use ErrorCode::{GuestExited, GuestMemoryLimit, GuestProtocol, GuestTimeout, GuestTrap};
    matches!(failure.code, GuestTimeout | GuestMemoryLimit | GuestTrap | GuestExited | GuestProtocol)
}

fn unix_seconds() -> u64 {
    SystemTime::UNIX_EPOCH.elapsed().map_or(0, |time| time.as_secs())
}
