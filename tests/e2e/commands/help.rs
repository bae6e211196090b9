use std::fs;

use crate::support::{Finished, Project, assert_contains, repository};

#[test]
fn every_command_has_an_example_and_is_in_the_manual() {
    let project = Project::new();
    let help = project.run(&["--help"]).ok();
    assert_contains(&help, "executa-wasm call hello greet name=Ada");
    let manual = fs::read_to_string(repository().join("docs/commands.md")).unwrap();
    let listed = help.lines().skip_while(|line| *line != "Commands:").skip(1).take_while(|line| !line.is_empty());
    let commands: Vec<_> =
        listed.filter_map(|line| line.split_whitespace().next()).filter(|&name| name != "help").collect();
    assert!(commands.contains(&"build"), "{help}");
    for command in commands {
        let help = project.run(&[command, "--help"]).ok();
        assert_contains(help.split_once("Example").unwrap_or_default().1, &format!("executa-wasm {command}"));
        assert_contains(&manual, &format!("| `{command}"));
    }
}

#[test]
fn the_version_is_the_packages() {
    assert_eq!(Project::new().run(&["--version"]).ok(), format!("executa-wasm {}\n", env!("CARGO_PKG_VERSION")));
}

#[test]
fn bash_completes_commands_and_languages() {
    let project = Project::new();
    project.write("completions.bash", project.run(&["completions", "bash"]).ok());
    let script = r#"
        source completions.bash
        read -ra spec < <(complete -p executa-wasm)
        COMP_WORDS=(executa-wasm "$@") COMP_CWORD=$#
        "${spec[-2]}" executa-wasm "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
        echo "${COMPREPLY[@]}""#;
    let complete = |words: &[&str]| Finished::of(project.program("bash").args(["-c", script, "bash"]).args(words)).ok();
    assert_eq!(complete(&["bui"]), "build\n");
    assert_eq!(complete(&["new", "hello", "--lang", "py"]), "python\n");
    for shell in ["zsh", "fish", "powershell", "elvish"] {
        assert_contains(&project.run(&["completions", shell]).ok(), "credential");
    }
}
