//! How a version's recent calls went, and whether that condemns an update. No I/O, and no clock.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::artifact::Provenance;

/// How many of a tool's calls are remembered.
const WINDOW: usize = 10;
/// An update is condemned when at least this many and at least half of a tool's remembered calls broke down,
/// unless either held in the version before.
const MIN_BREAKDOWNS: usize = 3;
/// After this, a whole window of answers ends the probation. Without an end, any outage would undo an old update.
pub const PROBATION_SECONDS: u64 = 24 * 3600;

/// Stands for an instance's start among the tools' names.
pub const START: &str = "";

/// A stored format.
#[derive(Default, Serialize, Deserialize)]
pub struct History {
    digest: String,
    tools: Windows,
    probation: Option<Probation>,
}

/// For each tool, whether each of its last calls broke down, the oldest first.
type Windows = BTreeMap<String, Vec<bool>>;

#[derive(Serialize, Deserialize)]
struct Probation {
    /// In Unix seconds.
    since: u64,
    before: Windows,
    /// The version before is an update that never answered a call, so a return to it resumes its probation.
    follows_untried: bool,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Tally {
    pub breakdowns: usize,
    pub calls: usize,
}

impl History {
    pub fn followed_by(self, digest: &str, provenance: Provenance, now: u64) -> Self {
        if self.digest == digest {
            return Self { probation: self.probation.filter(|_| provenance != Provenance::Installed), ..self };
        }
        let Self { tools, probation, .. } = self;
        let is_untried = !tools.iter().any(|(tool, window)| tool != START && window.contains(&false));
        let (tools, probation) = match (provenance, probation) {
            (Provenance::LatestUpdate, None) => {
                (Windows::new(), Some(Probation { since: now, before: tools, follows_untried: false }))
            }
            // A version that is still under suspicion excuses no other, or two bad releases in a row would stay.
            (Provenance::LatestUpdate, Some(Probation { mut before, .. })) => {
                before.extend(tools.clone().into_iter().filter(|(tool, _)| !tally(&tools, tool).excuses()));
                (Windows::new(), Some(Probation { since: now, before, follows_untried: is_untried }))
            }
            (Provenance::EarlierUpdate, Some(Probation { before, follows_untried: true, .. })) => {
                (Windows::new(), Some(Probation { since: now, before, follows_untried: false }))
            }
            (_, probation) => (probation.map(|it| it.before).unwrap_or_default(), None),
        };
        Self { digest: digest.into(), tools, probation }
    }

    /// For a version that served before any history was kept.
    pub fn established(digest: &str) -> Self {
        Self { digest: digest.into(), ..Self::default() }
    }

    pub fn is_blank(&self) -> bool {
        self.digest.is_empty()
    }

    pub fn is_of(&self, digest: &str) -> bool {
        self.digest == digest
    }

    pub fn is_on_probation(&self) -> bool {
        self.probation.is_some()
    }

    /// Says whether that changed anything, which one more answer from a sound tool does not.
    pub fn note(&mut self, tool: &str, broke_down: bool, now: impl FnOnce() -> u64) -> bool {
        if !broke_down && self.tools.get(tool).is_some_and(|window| *window == [false; WINDOW]) {
            let is_over = |it: &mut Probation| tool != START && now().saturating_sub(it.since) >= PROBATION_SECONDS;
            return self.probation.take_if(is_over).is_some();
        }
        let window = self.tools.entry(tool.into()).or_default();
        window.push(broke_down);
        window.drain(..window.len().saturating_sub(WINDOW));
        true
    }

    /// The evidence, if this tool's calls condemn the version.
    pub fn verdict(&self, tool: &str) -> Option<Tally> {
        let (now, before) = (tally(&self.tools, tool), tally(&self.probation.as_ref()?.before, tool));
        (now.has_many() && now.has_half() && !before.excuses()).then_some(now)
    }
}

impl Tally {
    fn has_many(&self) -> bool {
        self.breakdowns >= MIN_BREAKDOWNS
    }

    fn has_half(&self) -> bool {
        self.breakdowns > 0 && self.breakdowns * 2 >= self.calls
    }

    fn excuses(&self) -> bool {
        self.has_many() || self.has_half()
    }
}

fn tally(windows: &Windows, tool: &str) -> Tally {
    let window = windows.get(tool).map_or(&[][..], Vec::as_slice);
    Tally { breakdowns: window.iter().filter(|&&broke_down| broke_down).count(), calls: window.len() }
}

#[cfg(test)]
mod tests {
    use super::Provenance::{EarlierUpdate, Installed, LatestUpdate};
    use super::*;

    /// `x` is a breakdown of the tool `a`, and any other mark an answer. Gives the first call that condemns.
    fn condemning_call(history: &mut History, calls: &str, now: u64) -> Option<usize> {
        (1..).zip(calls.chars()).find_map(|(number, mark)| {
            history.note("a", mark == 'x', || now);
            history.verdict("a").map(|_| number)
        })
    }

    fn updated_after(calls: &str) -> History {
        let mut history = History::default().followed_by("old", Installed, 0);
        assert_eq!(condemning_call(&mut history, calls, 0), None);
        history.followed_by("new", LatestUpdate, 0)
    }

    #[test]
    fn it_takes_three_breakdowns_and_half_of_the_last_ten_calls() {
        let cases = [
            ("xxx", Some(3)),
            ("x.x.x", Some(5)),
            ("xx.....", None),
            ("............xxxxx", Some(17)),
            ("..x..x..x..x..x..x..x..x..x", None),
        ];
        for (calls, expected) in cases {
            assert_eq!(condemning_call(&mut updated_after(""), calls, 0), expected, "{calls}");
        }
    }

    #[test]
    fn a_tool_that_failed_before_the_update_does_not_count_against_it() {
        for (before, is_excused) in [("x", true), ("xxx.......", true), ("x...", false), ("xxxx..........", false)] {
            assert_eq!(condemning_call(&mut updated_after(before), "xxxxxxxxxx", 0).is_none(), is_excused, "{before}");
        }
        let mut history = updated_after("xxx");
        (0..3).for_each(|_| _ = history.note("b", true, || 0));
        assert_eq!(history.verdict("b"), Some(Tally { breakdowns: 3, calls: 3 }));
    }

    #[test]
    fn probation_ends_after_a_day_and_only_for_a_version_that_has_been_used() {
        let (used, outage) = ("...........", "xxxxx");
        for (calls, now, is_condemned) in
            [(used, PROBATION_SECONDS - 1, true), (used, PROBATION_SECONDS, false), ("", PROBATION_SECONDS, true)]
        {
            let verdict = condemning_call(&mut updated_after(""), &format!("{calls}{outage}"), now);
            assert_eq!(verdict.is_some(), is_condemned, "{calls} at {now}");
        }
    }

    /// Whether the second of two updates is condemned, and then the first once it has been returned to.
    fn two_updates(installed: &str, first: &str) -> [bool; 2] {
        let mut history = updated_after(installed);
        condemning_call(&mut history, first, 0);
        let mut history = history.followed_by("newer", LatestUpdate, 0);
        let second = condemning_call(&mut history, "xxx", 0).is_some();
        [second, condemning_call(&mut history.followed_by("new", EarlierUpdate, 0), "xxxxxx", 0).is_some()]
    }

    #[test]
    fn an_update_that_has_not_proved_itself_excuses_no_other_and_is_no_safe_return() {
        assert_eq!(two_updates("....", "...."), [true, false]);
        assert_eq!(two_updates("....", ""), [true, true]);
        assert_eq!(two_updates("....", "xx"), [true, true]);
        assert_eq!(two_updates("xxx", "xx"), [false, false]);
        assert_eq!(two_updates("xxx", "...."), [true, false]);
    }
}
