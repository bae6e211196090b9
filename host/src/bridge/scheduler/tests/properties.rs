//! Any history at all. The rig checks each step; here the scheduler must also recover from it.

use proptest::prelude::*;
use proptest::sample::{Index, select};

use super::rig::Rig;
use crate::config::Mode;

#[derive(Clone, Debug)]
enum Step {
    Call { tool: &'static str, bytes: usize, time_left: Option<u64> },
    Swap { is_sealed: bool },
    Choose(&'static str),
    SeekManifest,
    Wait(u64),
    Freeze(u64),
    Worker(Index, Deed),
}

#[derive(Clone, Debug)]
enum Deed {
    /// Finishes its handshake, or answers one of its calls.
    Advance(Index),
    Progress(Index),
    Read,
    GoStale,
    RefuseFolder,
    End,
}

fn step() -> impl Strategy<Value = Step> {
    let millis = || prop_oneof![0..600_u64, 0..4000_u64, 0..100_000_u64];
    let call = (select(&["do", "hasty"][..]), select(&[100, 100, 9 << 20][..]), prop::option::of(millis()));
    let deed = prop_oneof![
        8 => any::<Index>().prop_map(Deed::Advance),
        1 => any::<Index>().prop_map(Deed::Progress),
        2 => Just(Deed::Read),
        1 => Just(Deed::GoStale),
        1 => Just(Deed::RefuseFolder),
        3 => Just(Deed::End),
    ];
    prop_oneof![
        10 => call.prop_map(|(tool, bytes, time_left)| Step::Call { tool, bytes, time_left }),
        2 => any::<bool>().prop_map(|is_sealed| Step::Swap { is_sealed }),
        3 => select(&["", "/a", "/b"][..]).prop_map(Step::Choose),
        1 => Just(Step::SeekManifest),
        5 => millis().prop_map(Step::Wait),
        1 => millis().prop_map(Step::Freeze),
        16 => (any::<Index>(), deed).prop_map(|(worker, deed)| Step::Worker(worker, deed)),
    ]
}

fn take(rig: &mut Rig, step: Step) {
    match step {
        Step::Call { tool, bytes, time_left } => rig.call_with(tool, bytes, time_left),
        Step::Swap { is_sealed } => rig.swap(is_sealed),
        Step::Choose(folder) => rig.choose(folder),
        Step::SeekManifest => rig.seek_manifest(),
        Step::Wait(millis) => rig.wait(millis),
        Step::Freeze(millis) => rig.freeze(millis),
        Step::Worker(_, _) if rig.workers.is_empty() => rig,
        Step::Worker(which, deed) => {
            let (&number, worker) = rig.workers.iter().nth(which.index(rig.workers.len())).unwrap();
            let owed = |which: Index| worker.owed.keys().nth(which.index(worker.owed.len().max(1))).copied();
            match deed {
                Deed::End => rig.end(number),
                // The host hears no more of a stopped guest.
                _ if worker.is_leaving => rig.end(number),
                Deed::Advance(_) if !worker.is_ready => rig.ready(number),
                Deed::Advance(which) if let Some(turn) = owed(which) => rig.answer(number, turn),
                Deed::Progress(which) if let Some(turn) = owed(which) => rig.progress(number, turn),
                Deed::RefuseFolder if !worker.is_ready => rig.refuse_folder(number),
                Deed::GoStale => rig.go_stale(number),
                _ => rig.read(number),
            }
        }
    };
}

/// Every worker does as it should, at once, until none has anything to do.
fn behave(rig: &mut Rig) {
    while let Some((&number, worker)) =
        rig.workers.iter().find(|(_, worker)| worker.is_leaving || !worker.is_ready || !worker.owed.is_empty())
    {
        match worker.owed.keys().next() {
            _ if worker.is_leaving => rig.end(number),
            Some(&turn) => rig.answer(number, turn),
            None => rig.ready(number),
        };
    }
}

fn history() -> impl Strategy<Value = (Mode, usize, Option<u64>, Vec<Step>)> {
    let modes = select(&[Mode::Serial, Mode::Shared, Mode::Pool, Mode::Fresh][..]);
    (modes, 1..4_usize, prop::option::of(1..20_000_u64), prop::collection::vec(step(), 0..120))
}

proptest! {
    #![proptest_config(crate::seeded(400))]

    #[test]
    fn after_any_history_good_workers_serve_and_the_host_falls_asleep((mode, instances, timeout, steps) in history()) {
        let mut rig = Rig::compiling(mode, instances, timeout);
        steps.into_iter().for_each(|step| take(&mut rig, step));
        if rig.scheduler.version().is_none() {
            rig.swap(false);
        }
        // Long enough for any backoff, any silence and any idle worker's release.
        for _ in 0..6 {
            behave(&mut rig);
            rig.wait(30_000);
        }
        prop_assert_eq!((rig.open_calls(), rig.scheduler.alarm()), (0, None));
        prop_assert!(rig.workers.len() <= 1);
        // This fits only if all room has been given back.
        behave(rig.call_with("do", (64 << 20) - 2048, None));
        prop_assert_eq!(rig.outcome(rig.last_call()), "answered");
    }

    #[test]
    fn after_any_history_silent_workers_hold_no_call_for_ever((mode, instances, timeout, steps) in history()) {
        let mut rig = Rig::compiling(mode, instances, timeout);
        rig.swap(true);
        steps.into_iter().for_each(|step| take(&mut rig, step));
        rig.wait(200_000);
        prop_assert_eq!((rig.open_calls(), rig.scheduler.alarm()), (0, None));
        prop_assert!(rig.workers.values().all(|worker| worker.is_leaving || (worker.is_ready && worker.owed.is_empty())));
    }
}
