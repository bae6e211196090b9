//! Calls whose settings name different folders.

use super::rig::Rig;
use crate::config::Mode::{Pool, Serial, Shared};

#[test]
fn a_lone_instance_makes_way_once_it_is_idle_and_calls_keep_their_order() {
    for mode in [Serial, Shared] {
        let mut rig = Rig::warm(mode, 1);
        assert_eq!(rig.call(None).choose("/a").call(None).choose("").call(None).log(), ["0: run 2 on 1"]);
        assert_eq!(rig.answer(1, 2).end(1).log(), ["0: close 1", "0: end 1 Dismissed", "0: start 2"]);
        assert_eq!(rig.ready(2).answer(2, 1).log(), ["0: run 3 on 2", "0: close 2"]);
    }
}

#[test]
fn a_pool_keeps_an_instance_for_each_folder_and_drops_the_one_that_was_idle_longest() {
    let mut rig = Rig::warm(Pool, 2);
    assert_eq!(rig.choose("/a").call(None).choose("").call(None).log(), ["0: start 2", "0: run 3 on 1"]);
    rig.ready(2).answer(2, 1).wait(1).answer(1, 2).log();
    assert_eq!(rig.choose("/b").call(None).log(), ["1: close 2", "1: start 3"]);
}

#[test]
fn a_steady_load_on_one_folder_starves_no_other() {
    let mut rig = Rig::warm(Pool, 1);
    rig.call(None).choose("/a").call(None).choose("").call(None).call(None).log();
    assert_eq!(rig.answer(1, 2).ready(2).log(), ["0: close 1", "0: start 2", "0: run 3 on 2"]);
}

#[test]
fn a_folder_that_is_refused_or_crashes_the_start_costs_only_its_own_calls() {
    let mut rig = Rig::compiling(Serial, 1, None);
    rig.swap(true).choose("/a").call(None).choose("/b").call(None).choose("/a").call(None).choose("").call(None).log();
    assert_eq!(rig.refuse_folder(1).log(), ["0: fail 1 BAD_SETTING", "0: fail 3 BAD_SETTING", "0: start 2"]);
    assert!(rig.scheduler.failed_start().is_none());
    assert_eq!(rig.end(2).log(), ["0: end 2 FailedStart", "0: fail 2 GUEST_TRAP", "0: start 3"]);
}
