//! Listing a folder: each entry once, from one pass over it.

use std::collections::BTreeSet;
use std::fs;
use std::mem::MaybeUninit;
use std::os::unix::fs::symlink;
use std::path::Path;

use rustix::fs::inotify::{self, CreateFlags, ReadFlags, WatchFlags};
use serde_json::{Value, json};

use crate::support::{Flavour, Project, go_guest, in_both_flavours, outputs, puppet};

const ENTRIES: usize = 3000;
/// The guest opens the folder, and the host does for each pass.
const MAX_OPENINGS: usize = 4;

in_both_flavours!(
    a_folder_is_read_once,
    removing_entries_meanwhile_skips_none,
    a_guest_can_seek_and_rewind,
    entries_have_their_kinds,
);

fn names() -> BTreeSet<String> {
    (0..ENTRIES).map(|index| format!("{index}-{}", "x".repeat(index % 100))).collect()
}

fn filled(wasm: &[u8]) -> Project {
    let project = Project::with_module(wasm, "mounts = [{ host = 'data', guest = '/data', write = true }]");
    names().iter().for_each(|name| _ = project.write(&format!("data/{name}"), ""));
    project
}

/// Gives what `work` does, and how often the folder was opened meanwhile.
fn openings(folder: &Path, work: impl FnOnce() -> Value) -> (Value, usize) {
    let watcher = inotify::init(CreateFlags::NONBLOCK | CreateFlags::CLOEXEC).unwrap();
    // Equal events in a row would be merged, so those between two openings are asked for too.
    inotify::add_watch(&watcher, folder, WatchFlags::OPEN | WatchFlags::ACCESS | WatchFlags::CLOSE_NOWRITE).unwrap();
    let output = work();
    let mut buffer = [MaybeUninit::uninit(); 4096];
    let (mut events, mut count) = (inotify::Reader::new(&watcher, &mut buffer), 0);
    while let Ok(event) = events.next() {
        count += usize::from(event.events().contains(ReadFlags::OPEN) && event.file_name().is_none());
    }
    (output, count)
}

#[track_caller]
fn assert_all_once<'a>(listed: impl Iterator<Item = &'a Value>, others: &[&str]) {
    let mut listed = Vec::from_iter(listed.map(|name| name.as_str().unwrap().to_owned()));
    listed.sort();
    let mut expected = names();
    expected.extend(others.iter().map(|name| name.to_string()));
    assert!(listed == Vec::from_iter(expected), "{} entries", listed.len());
}

fn a_folder_is_read_once(flavour: Flavour) {
    let project = filled(&puppet(flavour));
    let mut host = project.host();
    host.steps(json!([]));
    let (listed, count) = openings(&project.path("data"), || host.steps(json!([["list", "/data"]])));
    assert_all_once(listed[0].as_array().unwrap().iter(), &[]);
    assert!((1..=MAX_OPENINGS).contains(&count), "{count}");

    let (pairs, count) = openings(&project.path("data"), || host.steps(json!([["list_together", "/data", "/data"]])));
    (0..2).for_each(|side| assert_all_once(pairs[0].as_array().unwrap().iter().map(|pair| &pair[side]), &[]));
    assert!((2..=2 * MAX_OPENINGS).contains(&count), "{count}");
}

fn removing_entries_meanwhile_skips_none(flavour: Flavour) {
    let project = filled(&puppet(flavour));
    assert_eq!(project.host().steps(json!([["list_removing", "/data"], ["list", "/data"]])), json!([ENTRIES, []]));
}

fn a_guest_can_seek_and_rewind(flavour: Flavour) {
    let project = filled(&puppet(flavour));
    let mut host = project.host();
    for place in [10, ENTRIES - 10] {
        let output = host.steps(json!([["list_again", "/data", place], ["remove", "/data/new"]]));
        let [all, tail, again]: [Vec<Value>; 3] = serde_json::from_value(output[0].clone()).unwrap();
        assert_all_once(all.iter(), &[".", ".."]);
        assert!(tail == all[place..], "{} entries from {place}", tail.len());
        assert_all_once(again.iter(), &[".", "..", "new"]);
    }
}

fn entries_have_their_kinds(flavour: Flavour) {
    let project = Project::with_puppet(flavour, "mounts = [{ host = 'data', guest = '/data' }]");
    project.write("data/folder/inner", "");
    project.write("data/file", "");
    symlink("nowhere", project.path("data/link")).unwrap();
    assert_eq!(
        project.host().steps(json!([["list_kinds", "/data"]]))[0],
        json!({ "file": [true, false, false], "folder": [false, true, false], "link": [false, false, true] })
    );
}

#[test]
fn go_reads_a_folder_once_for_each_pass() {
    let project = filled(&fs::read(go_guest("tests/guests/go")).unwrap());
    let mut host = project.host();
    host.request("describe", json!({}));
    let (counts, count) = openings(&project.path("data"), || outputs(&host.invoke("list", json!({}))));
    assert_eq!(counts, json!([ENTRIES, ENTRIES]));
    assert!((2..=2 * MAX_OPENINGS).contains(&count), "{count}");
}
