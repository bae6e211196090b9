//! Follows the guide and each language's page in docs/ from top to bottom, in an empty folder.
//!
//! A code block with `title="PATH"` is written to that path in the project `hello`. In a `console` block, each `$` line
//! is run by the shell, and must succeed and print what follows it, if anything does. A comment may give another exit
//! status. `dev` runs until it waits for an edit.

use std::path::Path;
use std::{env, fs};

use serde_json::Value;

use crate::support::{BINARY, Dev, Finished, Project, assert_contains, repository, shared_folder};

macro_rules! pages {
    ($($page:ident),+ $(,)?) => {$(
        #[test]
        fn $page() {
            follow(concat!("docs/", stringify!($page), ".md"));
        }
    )+};
}

pages! {
    c,
    developing,
    go,
    javascript,
    python,
    rust,
}

#[test]
fn the_readme_shows_the_tool_that_new_writes() {
    let readme = fs::read_to_string(repository().join("README.md")).unwrap();
    let shown = readme.split("```python\n").nth(1).unwrap().split("```").next().unwrap();
    let project = Project::new();
    project.run(&["new", "hello", "--lang", "python"]).ok();
    assert_contains(&fs::read_to_string(project.path("hello/main.py")).unwrap(), shown);
}

fn follow(page: &str) {
    let text = fs::read_to_string(repository().join(page)).unwrap();
    let project = Project::new();
    let blocks: Vec<_> = text.split("\n```").skip(1).step_by(2).map(|block| block.split_once('\n').unwrap()).collect();
    assert!(blocks.iter().any(|(info, _)| *info == "console"), "{page} runs nothing");
    for (info, body) in blocks {
        match info.split_once(" title=") {
            Some((_, path)) => _ = project.write(&format!("hello/{}", path.trim_matches('"')), format!("{body}\n")),
            None if info == "console" => format!("\n{body}").split("\n$ ").skip(1).for_each(|step| run(&project, step)),
            None => panic!("{page} has code that nothing tests; give it a title:\n{body}"),
        }
    }
}

fn run(project: &Project, step: &str) {
    let (command, shown) = step.split_once('\n').unwrap_or((step, ""));
    let mut folders = vec![Path::new(BINARY).parent().unwrap().to_owned()];
    folders.extend(env::split_paths(&env::var_os("PATH").unwrap()));
    let mut shell = project.program("sh");
    let is_dev = command.starts_with("executa-wasm dev");
    shell
        .arg("-c")
        .arg(if is_dev { format!("exec {command}") } else { command.into() })
        .env("PATH", env::join_paths(folders).unwrap());
    // With these, Cargo reuses the dependencies that it compiled for other tests.
    shell.env("CARGO_TARGET_DIR", shared_folder("projects"));
    shell.env("CARGO_PROFILE_DEV_DEBUG", "false");

    let printed = if is_dev {
        Dev::start(&mut shell).round().stdout
    } else {
        let finished = Finished::of(&mut shell);
        let status = command.split_once("# exits with ").map_or(0, |(_, status)| status.parse().unwrap());
        assert_eq!(finished.code, Some(status), "{command}\n{}\n{}", finished.stdout, finished.stderr);
        finished.stdout
    };
    match serde_json::from_str::<Value>(shown) {
        Ok(shown) => assert_eq!(serde_json::from_str(&printed).ok(), Some(shown), "{command}\n{printed}"),
        Err(_) if shown.is_empty() => {}
        Err(_) => assert_eq!(printed.trim(), shown.trim(), "{command}"),
    }
}
