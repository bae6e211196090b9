//! Shares many cases among a session for each core.

use std::sync::mpsc;
use std::thread;

use anyhow::Result;

use super::replay::{Replay, Verdict};
use crate::agent::Until;
use crate::author::cases::Case;
use crate::config::Config;

/// With fewer, a session's own start would outweigh the gain, and the tool's log stays in order.
const MIN_CASES_FOR_EACH: usize = 12;
const MAX_SESSIONS: usize = 8;

/// `on_verdict` gets each case with its label, in their order.
pub(super) fn run<Label: Send>(
    config: &Config,
    cases: Vec<(Label, &mut Case)>,
    until: &Until,
    mut on_verdict: impl FnMut(Label, &mut Case, Verdict) -> Result<()>,
) -> Result<()> {
    let cores = thread::available_parallelism().map_or(1, usize::from);
    let mut shares =
        Vec::from_iter((0..(cases.len() / MIN_CASES_FOR_EACH).min(cores).clamp(1, MAX_SESSIONS)).map(|_| Vec::new()));
    for (at, case) in (0..shares.len()).cycle().zip(cases) {
        shares[at].push(case);
    }
    thread::scope(|scope| {
        let sessions = Vec::from_iter(shares.into_iter().map(|share| {
            let (sender, verdicts) = mpsc::channel();
            scope.spawn(move || {
                let ran = Replay::start(config, until).and_then(|mut replay| {
                    for (label, case) in share {
                        let verdict = replay.run(case)?;
                        if sender.send(Ok((label, case, verdict))).is_err() {
                            break;
                        }
                    }
                    Ok(())
                });
                if let Err(error) = ran {
                    drop(sender.send(Err(error)));
                }
            });
            verdicts
        }));
        sessions.iter().cycle().map_while(|verdicts| verdicts.recv().ok()).try_for_each(|outcome| {
            let (label, case, verdict) = outcome?;
            on_verdict(label, case, verdict)
        })
    })
}
