//! Each rule at its exact time. A deadline of 2,750 ms falls at 2,500, as the host answers before Anna gives up.

use super::rig::Rig;
use crate::config::Mode::{Fresh, Pool, Serial, Shared};

const HOUR: u64 = 3_600_000;
const NOTHING: [&str; 0] = [];

#[test]
fn serial_runs_calls_in_their_order_and_points_out_a_long_one() {
    let mut rig = Rig::warm(Serial, 8);
    assert_eq!(rig.call(None).read(1).call(None).call(None).wait(2500).log(), ["0: run 2 on 1", "2000: suggest"]);
    assert_eq!(rig.answer(1, 2).answer(1, 3).log(), ["2500: run 3 on 1", "2500: run 4 on 1"]);
}

#[test]
fn a_call_that_expires_in_the_queue_fails_alone_and_is_told_why() {
    let mut rig = Rig::compiling(Pool, 1, None);
    rig.call(Some(1000)).wait(1000).swap(true).call(Some(1000)).wait(1000).ready(1);
    rig.call(None).call(Some(1000)).wait(1000).call(Some(0));
    for (call, why) in
        [(1, "still compiling"), (2, "yet to answer"), (3, "open"), (4, "never started"), (5, "had passed")]
    {
        assert!(rig.outcome(call).contains(why), "{}", rig.outcome(call));
    }
}

#[test]
fn the_hosts_own_clocks_begin_when_the_compile_ends() {
    let mut rig = Rig::compiling(Serial, 1, Some(5000));
    assert_eq!(rig.call(None).wait(HOUR).log(), NOTHING);
    rig.swap(true).ready(1).log();
    assert_eq!(rig.read(1).wait(5000).log(), ["3605000: expire 1"]);
}

#[test]
fn the_tools_timeout_limits_silence_and_the_configs_caps_everything() {
    let mut rig = Rig::compiling(Pool, 2, Some(5000));
    rig.swap(false).call_with("hasty", 1, None).call_with("hasty", 1, None).ready(1).ready(2).read(1).log();
    (0..5).for_each(|_| _ = rig.progress(2, 1).wait(1000));
    assert_eq!(rig.log(), ["2000: expire 1", "4000: stop 1 Grace", "5000: expire 2"]);
    assert_eq!([rig.outcome(1), rig.outcome(2)], ["Silence(2s)", "Ceiling(5s)"]);
}

#[test]
fn a_guest_that_unwinds_within_its_grace_stays() {
    let mut rig = Rig::warm(Serial, 1);
    assert_eq!(rig.call(Some(2750)).read(1).wait(4499).log(), ["0: run 2 on 1", "2500: expire 2"]);
    assert_eq!(rig.call(None).answer(1, 2).answer(1, 3).wait(HOUR).log(), ["4499: run 3 on 1"]);
}

#[test]
fn the_grace_is_cut_short_so_that_a_waiting_call_keeps_half_of_its_time() {
    for arrives_late in [false, true] {
        let mut rig = Rig::warm(Pool, 1);
        let arrival = if arrives_late { 1000 } else { 0 };
        rig.call(Some(1000)).read(1).wait(arrival).call(Some(3750 - arrival)).log();
        assert_eq!(rig.wait(2200 - arrival).log().last().unwrap(), "2200: stop 1 Grace");
        assert_eq!(rig.end(1).ready(2).log(), ["2200: end 1 Dismissed", "2200: start 2", "2200: run 3 on 2"]);
    }
}

#[test]
fn shared_keeps_an_instance_for_as_long_as_it_holds_another_live_call() {
    let mut rig = Rig::warm(Shared, 1);
    rig.call(None).call(Some(2750)).read(1).log();
    assert_eq!(rig.wait(60_000).log(), ["2500: expire 3"]);
    assert_eq!(rig.answer(1, 2).wait(0).log(), ["60000: stop 1 Grace"]);
}

#[test]
fn shared_moves_unread_calls_away_from_a_spinning_instance() {
    let mut rig = Rig::warm(Shared, 1);
    rig.call(Some(2750)).read(1).call(None).call(None).log();
    assert_eq!(rig.wait(4500).log(), ["2500: expire 2", "4500: stop 1 Grace"]);
    assert_eq!(rig.end(1).ready(2).log()[2..], ["4500: run 3 on 2", "4500: run 4 on 2"]);
}

#[test]
fn shared_holds_back_calls_from_a_guest_that_does_not_read() {
    let mut rig = Rig::warm(Shared, 1);
    (0..3).for_each(|_| _ = rig.call_with("do", 8 << 20, None));
    assert_eq!(rig.log(), ["0: run 2 on 1", "0: run 3 on 1"]);
    assert_eq!(rig.read(1).log(), ["0: run 4 on 1"]);
}

#[test]
fn only_so_many_unanswered_calls_are_remembered() {
    let mut rig = Rig::warm(Shared, 1);
    rig.call(None).read(1);
    (0..1026).for_each(|_| _ = rig.call(Some(100)));
    rig.wait(100).log();
    assert_eq!(rig.workers[&1].owed.len(), 1 + 1024);
}

#[test]
fn a_module_holds_64_mib_and_gets_the_room_back() {
    let mut rig = Rig::warm(Serial, 1);
    (0..5).for_each(|_| _ = rig.call_with("do", 15 << 20, None));
    assert_eq!(rig.log(), ["0: run 2 on 1", "0: fail 6 HOST_BUSY"]);
    assert_eq!(rig.answer(1, 2).call_with("do", 15 << 20, None).outcome(7), "open");
}

#[test]
fn the_wait_after_failed_starts_doubles_to_half_a_minute_and_a_read_call_ends_it() {
    let mut rig = Rig::compiling(Pool, 8, None);
    rig.swap(true).call(None).end(1);
    for (worker, wait) in (2..).zip([250, 500, 1000, 2000, 4000, 8000, 16_000, 30_000, 30_000]) {
        // Two calls start one worker, since the version is in doubt.
        rig.call(None).call(None).end(worker).wait(wait - 1).call(None);
        assert!(rig.outcome(rig.last_call()).contains(&format!("failed to start {worker} times")));
        rig.wait(1);
    }
    assert!(rig.call(None).ready(11).read(11).end(11).scheduler.failed_start().is_none());
    assert_eq!(rig.call(None).call(None).workers.len(), 2);
}

#[test]
fn a_new_version_is_spared_the_old_ones_wait() {
    let mut rig = Rig::compiling(Serial, 1, None);
    rig.swap(true).call(None).end(1).call(None).end(2).log();
    assert_eq!(rig.swap(true).call(None).log(), ["0: start 3"]);
}

#[test]
fn a_handshake_has_ten_seconds_of_the_hosts_own_time() {
    let mut rig = Rig::compiling(Serial, 1, None);
    rig.swap(false).seek_manifest().log();
    assert_eq!(rig.wait(1000).freeze(60_000).wait(9000).log(), ["70000: stop 1 StartLimit"]);
    assert_eq!(rig.end(1).wait(HOUR).log(), ["70000: end 1 FailedStart"]);
}

#[test]
fn a_frozen_host_holds_that_time_against_no_grace() {
    let mut rig = Rig::warm(Serial, 1);
    rig.call(Some(2750)).read(1).wait(3000).log();
    assert_eq!(rig.freeze(10_000).wait(1500).log(), ["14500: stop 1 Grace"]);
}

#[test]
fn a_pool_shrinks_to_one_and_then_never_wakes() {
    let mut rig = Rig::warm(Pool, 3);
    rig.call(None).call(None).call(None).ready(2).ready(3).answer(1, 2).answer(3, 1).wait(5000).answer(2, 1).log();
    // A trickle of calls keeps only the first busy.
    assert_eq!(rig.wait(20_000).call(None).answer(1, 3).log(), ["25000: run 5 on 1"]);
    assert_eq!(
        rig.wait(5000).end(3).wait(5000).end(2).log()[..3],
        ["30000: close 3", "30000: end 3 Dismissed", "35000: close 2"]
    );
    assert_eq!(rig.wait(60_000).log(), NOTHING);
    assert_eq!((rig.workers.len(), rig.scheduler.alarm()), (1, None));
}

#[test]
fn fresh_closes_each_worker_and_stops_one_that_lingers() {
    let mut rig = Rig::compiling(Fresh, 1, None);
    rig.swap(true).call(None).call(None).ready(1).log();
    assert_eq!(rig.answer(1, 1).wait(500).log(), ["0: close 1", "500: stop 1 ExitGrace"]);
    assert_eq!(rig.end(1).log(), ["500: end 1 Dismissed", "500: start 2"]);
}

#[test]
fn in_a_swap_serial_waits_for_the_old_instance_to_end_and_pool_does_not() {
    for (mode, at_once, after) in [(Serial, &[][..], &["0: start 2"][..]), (Pool, &["0: start 2"], &[])] {
        let mut rig = Rig::warm(mode, 1);
        rig.call(None).log();
        assert_eq!(rig.swap(true).call(None).log(), at_once);
        assert_eq!(rig.answer(1, 2).log(), ["0: close 1"]);
        assert_eq!(rig.end(1).log()[1..], *after);
    }
}

#[test]
fn in_a_swap_a_long_job_neither_blocks_shared_nor_lets_later_calls_put_the_swap_off() {
    let mut rig = Rig::warm(Shared, 1);
    rig.call(None).read(1).wait(500).swap(true).log();
    assert_eq!(rig.call(None).wait(1500).log(), ["2000: run 3 on 1"]);
    assert_eq!(rig.answer(1, 2).call(None).wait(30_000).log(), ["32000: run 4 on 1"]);
    assert_eq!(rig.answer(1, 3).call(Some(2750)).wait(1250).log(), ["33250: run 5 on 1"]);
    rig.answer(1, 5).call(None).answer(1, 4).end(1).ready(2);
    assert_eq!(rig.log(), ["33250: close 1", "33250: end 1 Dismissed", "33250: start 2", "33250: run 6 on 2"]);
}

#[test]
fn a_stale_worker_is_replaced_but_a_new_one_always_gets_its_call() {
    let mut rig = Rig::warm(Serial, 1);
    assert_eq!(rig.go_stale(1).call(None).end(1).log(), ["0: close 1", "0: end 1 Dismissed", "0: start 2"]);
    assert_eq!(rig.go_stale(2).ready(2).log(), ["0: run 2 on 2"]);
}
