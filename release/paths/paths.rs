//! The host's own path type, with its unit tests, in front of cap-std on a Windows file system.

#![cfg(windows)]

#[path = "../../host/src/protocol/relative_path.rs"]
mod relative_path;

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use cap_std::fs::Dir;
use relative_path::RelativePath;

/// Every path of up to three of these is tried.
const PIECES: &[&str] = &["a", "é", "/", "\\", ".", "..", " ", ":", "C:", "::$DATA", "*", "nul", "com1", ".txt"];

fn files_under(folder: &Path) -> Vec<String> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder).unwrap().map(Result::unwrap) {
        let name = entry.file_name().into_string().unwrap();
        match entry.file_type().unwrap().is_dir() {
            true => files.extend(files_under(&entry.path()).iter().map(|file| format!("{name}/{file}"))),
            false => files.push(name),
        }
    }
    files
}

#[test]
fn each_accepted_path_writes_exactly_the_file_that_it_names() {
    let optional = || PIECES.iter().chain(&[""]);
    let pairs = PIECES.iter().flat_map(|first| optional().map(move |second| format!("{first}{second}")));
    let texts = pairs.flat_map(|pair| optional().map(move |third| format!("{pair}{third}")));
    let accepted: BTreeSet<_> = texts.filter_map(|text| RelativePath::new(&text).ok()).collect();
    assert!(accepted.contains("a/é") && accepted.contains("anul.txt"));
    for path in accepted {
        let outer = tempfile::tempdir().unwrap();
        fs::create_dir(outer.path().join("root")).unwrap();
        let root = Dir::open_ambient_dir(outer.path().join("root"), cap_std::ambient_authority()).unwrap();
        if let Some(parent) = path.parent() {
            root.create_dir_all(parent).unwrap();
        }
        root.write(&path, "content").unwrap_or_else(|error| panic!("{path:?}: {error}"));
        assert_eq!(files_under(outer.path()), [format!("root/{path}")]);
        root.remove_file(&path).unwrap();
    }
}

#[test]
fn no_spelling_of_a_file_outside_is_accepted() {
    let outer = tempfile::tempdir().unwrap();
    let victim = outer.path().join("victim").to_str().unwrap().to_owned();
    let (slashed, drive) = (victim.replace('\\', "/"), &victim[..2]);
    for prefix in ["", "./", "a/", r"\\?\", "//./"] {
        for text in [&victim, &slashed, &format!("{drive}victim"), r"..\victim", ".. /victim"] {
            assert!(RelativePath::new(&format!("{prefix}{text}")).is_err(), "{prefix}{text}");
        }
    }
}
