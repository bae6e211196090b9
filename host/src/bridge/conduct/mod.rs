//! Watches how an updated module's calls go, across restarts, and says when its version is to be rolled back.

mod history;
mod timeouts;

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::{Instant, SystemTime};
use std::{fs, mem};

use history::{History, PROBATION_SECONDS, START, Tally};
use timeouts::Timeouts;

use super::call::Call;
use super::scheduler::Timing;
use super::version::Version;
use crate::artifact::Updates;
use crate::log;
use crate::protocol::{ErrorCode, Failure};

const FILE_NAME: &str = "conduct.json";

pub struct Conduct {
    updates: Arc<Updates>,
    history: History,
    timeouts: Timeouts,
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
        Self { updates, history: stored.unwrap_or_default(), timeouts: Timeouts::default(), ruling: Ruling::None }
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
        let (digest, provenance) = (version.digest(), version.standing().provenance);
        let age = || self.updates.latest().metadata().ok()?.modified().ok()?.elapsed().ok();
        let is_established = self.history.is_blank() && age().is_some_and(|age| age.as_secs() >= PROBATION_SECONDS);
        let is_news = !self.history.is_of(digest);
        self.history = match mem::take(&mut self.history) {
            _ if is_established => History::established(digest),
            history => history.followed_by(digest, provenance, unix_seconds()),
        };
        self.ruling = Ruling::None;
        if is_news {
            self.save();
        }
    }

    pub fn on_start(&mut self, version: &Version, failure: Option<&Failure>) {
        self.note(version, START, failure);
    }

    /// Any answer of the tool's own is no `failure`.
    pub fn on_answer(
        &mut self,
        version: &Version,
        call: &Call,
        failure: Option<&Failure>,
        timing: Timing,
        now: Instant,
    ) {
        if let Some(tool) = listed_tool(version, call) {
            self.note(version, &tool, failure);
            self.timeouts.on_answer(tool, timing, now);
        }
    }

    pub fn on_timeout(&mut self, version: &Version, call: &Call, failure: &Failure, timing: Timing, now: Instant) {
        if let Some(tool) = listed_tool(version, call).filter(|tool| self.timeouts.counts(tool, timing, now)) {
            self.note(version, &tool, Some(failure));
        }
    }

    /// An instance has taken these calls with it, which counts once for each tool.
    pub fn on_lost<'a>(&mut self, version: &Version, calls: impl Iterator<Item = &'a Call>, failure: &Failure) {
        let tools = BTreeSet::from_iter(calls.filter_map(|call| listed_tool(version, call)));
        tools.iter().for_each(|tool| self.note(version, tool, Some(failure)));
    }

    /// If this fails, the memory serves.
    fn save(&self) {
        drop(serde_json::to_vec(&self.history).map(|bytes| self.updates.write(FILE_NAME, &bytes)));
    }

    fn note(&mut self, version: &Version, tool: &str, failure: Option<&Failure>) {
        let counts = self.history.is_of(version.digest()) && failure.is_none_or(is_a_breakdown);
        if !counts || !self.history.note(tool, failure.is_some(), unix_seconds) {
            return;
        }
        // Anna may kill the host for the very timeout that was just noted.
        self.save();
        if let (Ruling::None, Some(last), Some(Tally { breakdowns, calls })) =
            (&self.ruling, failure, self.history.verdict(tool))
        {
            let what = if tool == START { "starts".to_owned() } else { format!("calls of `{tool}`") };
            let reason = format!("{breakdowns} of its last {calls} {what} broke down. The last time, {}", last.message);
            self.ruling = Ruling::Due(log::clean(&reason));
        }
    }
}

/// A caller may name any tool, and only the manifest's are remembered.
fn listed_tool(version: &Version, call: &Call) -> Option<String> {
    call.tool().filter(|tool| version.manifest().is_some_and(|manifest| manifest.tool(tool).is_some()))
}

/// The other failures tell of the machine, the user or the size of a result.
fn is_a_breakdown(failure: &Failure) -> bool {
    use ErrorCode::{GuestExited, GuestMemoryLimit, GuestProtocol, GuestTimeout, GuestTrap};
    matches!(failure.code, GuestTimeout | GuestMemoryLimit | GuestTrap | GuestExited | GuestProtocol)
}

fn unix_seconds() -> u64 {
    SystemTime::UNIX_EPOCH.elapsed().map_or(0, |time| time.as_secs())
}
