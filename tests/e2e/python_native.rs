//! The packages that have recipes, beside their native wheels.

use std::fs;

use serde_json::json;

use crate::python_library::{SOURCE, compare_tools};
use crate::python_network::{Survey, native_python};
use crate::support::{Host, Project, repository};

const PROJECT: &str = "tests/projects/python-native";

#[test]
fn pydantic_and_pillow_give_their_native_results_also_in_threads() {
    let project = Project::copy_of(PROJECT);
    for file in ["main.py", "outcomes.py"] {
        project.write(file, fs::read(repository().join(SOURCE).join(file)).unwrap());
    }
    project.configure("threads = true");
    project.run(&["build"]).ok();
    let mut native = Host::start(native_python(&project, "requirements.txt").arg("main.py"));
    let mut host = project.host();
    compare_tools(&mut native, &mut host, "");
    let log = host.finish();
    assert!(!log.contains("warning"), "{log}");
}

#[test]
fn the_openai_package_of_today_chats_as_it_does_natively() {
    let project = Project::copy_of("tests/projects/python-http");
    project.write("requirements.txt", fs::read(repository().join(PROJECT).join("requirements.txt")).unwrap());
    let mut survey = Survey::of(project, "credentials = ['API_KEY']\nthreads = true");
    let [with_key, closed] = ["with_key", "closed"].map(|name| survey.origin(name));
    let chat = survey.both(json!({ "scenario": "chat", "origin": with_key, "closed": closed }));
    assert_eq!([&chat["whole"], &chat["closed"]], ["key accepted", "APIConnectionError"]);
}
