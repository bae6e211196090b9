//! The command lines of Python and of the tools that run it in a project's environment.

use std::path::{Path, PathBuf};

use crate::author::build::paths;

const RUNNERS: [&str; 8] = ["uv", "uvx", "pipx", "poetry", "pdm", "pipenv", "hatch", "rye"];
/// The runners' options that take the next word, which is therefore not the program.
#[rustfmt::skip]
const VALUED_OPTIONS: [&str; 33] = [
    "--project", "-P", "--directory", "-C", "--from", "--spec", "--python", "-p", "--with", "-w", "--with-editable",
    "--with-requirements", "--extra", "--no-extra", "--group", "--no-group", "--only-group", "--package", "--env-file",
    "--index", "--default-index", "--index-url", "-i", "--extra-index-url", "--find-links", "-f", "--cache-dir",
    "--config-file", "--color", "--link-mode", "--python-preference", "--exclude-newer", "--prerelease",
];

/// What a runner is told to install besides the project's dependencies.
#[derive(Debug, Default, PartialEq)]
pub struct Additions {
    /// As in a `requirements.txt`, each with the folder that its paths start from.
    pub lines: Vec<(String, PathBuf)>,
    /// Of the project itself.
    pub extras: Vec<String>,
    /// The member of a workspace that is the project.
    pub member: Option<String>,
}

/// The command that a runner starts.
pub(super) struct Wrapped<'a> {
    /// Where it starts.
    pub(super) folder: PathBuf,
    pub(super) project: Option<PathBuf>,
    pub(super) is_module: bool,
    pub(super) words: &'a [String],
}

/// What the interpreter is told to run.
pub(super) enum Run {
    Path(PathBuf),
    Module(String),
}

pub(super) fn is_runner(program: &str) -> bool {
    RUNNERS.contains(&program)
}

pub(super) fn is_interpreter(program: &str) -> bool {
    matches!(program.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.'), "python" | "pythonw" | "py" | "pypy")
}

pub(super) fn unwrap_runner<'a>(folder: &Path, mut words: &'a [String], additions: &mut Additions) -> Wrapped<'a> {
    let (mut folder, mut project, mut is_module, mut has_run) = (folder.to_owned(), None, false, false);
    while let [word, rest @ ..] = words {
        let is_subcommand = !has_run && (word == "run" || word == "tool" && rest.first().is_some_and(|it| it == "run"));
        if !is_subcommand && !word.starts_with('-') {
            break;
        }
        has_run |= word == "run";
        words = rest;
        let (option, value) = match word.split_once('=') {
            Some(joined) => joined,
            None if VALUED_OPTIONS.contains(&word.as_str()) => {
                (word.as_str(), words.split_off_first().map_or("", String::as_str))
            }
            None => (word.as_str(), ""),
        };
        let mut add = |line: String| additions.lines.push((line, folder.clone()));
        match option {
            "--with" | "-w" | "--with-editable" => requirements(value).into_iter().for_each(add),
            "--with-requirements" => add(format!("-r {value}")),
            "--extra" => additions.extras.push(value.to_owned()),
            "--package" => additions.member = Some(value.to_owned()),
            "-m" | "--module" => is_module = true,
            "--project" | "-P" => project = Some(paths::follow(&folder, value)),
            "--from" | "--spec" if value.starts_with('.') => project = Some(paths::follow(&folder, value)),
            "--directory" | "-C" => {
                folder = paths::follow(&folder, value);
                project.get_or_insert(folder.clone());
            }
            _ => {}
        }
    }
    Wrapped { folder, project, is_module, words }
}

/// Splits at each comma that is not among extras or versions, as in `a[b,c]>=1,<2,d`.
fn requirements(list: &str) -> Vec<String> {
    let mut found: Vec<String> = Vec::new();
    for part in list.split(',').map(str::trim) {
        let is_in_extras = |last: &str| last.contains('[') && !last.contains(']');
        match found.last_mut() {
            Some(last) if is_in_extras(last) || part.starts_with(['<', '>', '=', '!', '~']) => {
                *last = format!("{last},{part}");
            }
            _ => found.push(part.to_owned()),
        }
    }
    found
}

/// Given the interpreter's arguments, the program and those that are its own.
pub(super) fn program<'a>(folder: &Path, mut words: &'a [String]) -> Option<(Run, &'a [String])> {
    loop {
        let word = words.split_off_first()?;
        let Some(flags) = word.strip_prefix('-') else {
            return Some((Run::Path(paths::follow(folder, word)), words));
        };
        let Some(at) = flags.find(['c', 'm', 'W', 'X']).filter(|_| !flags.starts_with('-')) else { continue };
        let (flag, joined) = flags[at..].split_at(1);
        let value = if joined.is_empty() { words.split_off_first()? } else { joined };
        match flag {
            "m" => return Some((Run::Module(value.to_owned()), words)),
            "c" => return None,
            _ => {}
        }
    }
}
