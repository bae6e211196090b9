use std::fs;

use super::new_project;
use crate::support::{Finished, Project, assert_contains, repository};

const OLDER: &str = "To refresh it: executa-wasm upgrade .\n";

/// A project with the JavaScript SDK of version 0.1.0.
fn released() -> Project {
    let project = new_project("js");
    fs::remove_dir_all(project.path("sdk")).unwrap();
    let sdk = repository().join("tests/projects/js-released/sdk");
    Finished::of(project.program("cp").arg("-R").arg(sdk).arg(".")).ok();
    project
}

#[test]
fn a_released_copy_becomes_the_current_one() {
    let project = released();
    project.write("sdk/src/server.js", format!("\u{feff}{}", project.read("sdk/src/server.js").replace('\n', "\r\n")));
    project.write("sdk/mine.txt", "mine");
    assert_contains(&project.run(&["build"]).stderr, OLDER);

    project.run(&["upgrade"]).ok();
    let mut diff = project.program("diff");
    diff.args(["-r", "-x", "mine.txt", "sdk"]);
    let current = new_project("js");
    Finished::of(diff.arg(current.path("sdk"))).ok();
    assert_eq!(project.read("sdk/mine.txt"), "mine");
    let tested = project.run(&["test"]);
    assert!(tested.stderr.contains("Built") && !tested.stderr.contains(OLDER), "{}", tested.stderr);
    tested.ok();
}

#[test]
fn it_stops_at_a_file_that_the_author_changed() {
    let project = released();
    let (mine, untouched) = (project.read("sdk/src/wire.js") + "// Mine.\n", project.read("sdk/package.json"));
    project.write("sdk/src/wire.js", &mine);
    assert_contains(&project.run(&["upgrade"]).failed(1), "sdk/src/wire.js\n");
    assert_eq!((project.read("sdk/src/wire.js"), project.read("sdk/package.json")), (mine.clone(), untouched));

    project.run(&["upgrade", "--force"]).ok();
    assert_eq!(project.read("sdk/src/wire.js.orig"), mine);
    assert_contains(&project.run(&["upgrade"]).stderr, "is up to date");
}

#[test]
fn each_language_s_copy_is_found_and_completed() {
    for (language, file) in
        [("rust", "sdk/src/tool.rs"), ("go", "sdk/tool.go"), ("python", "executa/_tool.py"), ("ts", "sdk/src/wire.js")]
    {
        let project = new_project(language);
        assert_contains(&project.run(&["upgrade"]).stderr, "is up to date");
        let whole = project.read(file);
        fs::remove_file(project.path(file)).unwrap();
        project.run(&["upgrade"]).ok();
        assert_eq!(project.read(file), whole);
    }
    assert_contains(&new_project("c").run(&["upgrade"]).failed(2), "has no copy of an SDK");
}
