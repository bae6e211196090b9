//! The command lines of Node.js, of its stand-ins, and of the package managers that run a project's scripts.

use std::path::{Path, PathBuf};

use crate::author::build::paths;

const INTERPRETERS: [&str; 8] = ["node", "nodejs", "tsx", "ts-node", "ts-node-esm", "nodemon", "bun", "deno"];
const MANAGERS: [&str; 5] = ["npm", "npx", "pnpm", "yarn", "bunx"];
const PRELOADING_OPTIONS: [&str; 3] = ["-r", "--require", "--import"];
/// These only teach Node.js TypeScript or source maps, which the sandbox knows.
const NEEDLESS_PRELOADS: [&str; 6] =
    ["tsx", "ts-node", "tsconfig-paths", "esbuild-register", "@swc-node", "source-map-support"];
/// The other options that take the next word, which is therefore not the program.
#[rustfmt::skip]
const VALUED_OPTIONS: [&str; 12] = [
    "--loader", "--experimental-loader", "--env-file", "--env-file-if-exists", "--conditions", "-C", "--title",
    "--disable-warning", "--tsconfig", "--project", "-P", "--config",
];
const FOLDER_OPTIONS: [&str; 4] = ["--prefix", "--dir", "--cwd", "-C"];
const SUBCOMMANDS: [&str; 3] = ["run", "run-script", "exec"];

pub(super) fn is_interpreter(program: &str) -> bool {
    INTERPRETERS.contains(&program)
}

pub(super) fn is_manager(program: &str) -> bool {
    MANAGERS.contains(&program)
}

pub(super) fn starts_node(program: &str) -> bool {
    is_interpreter(program) || is_manager(program)
}

/// Given an interpreter's arguments, the program with those that are its own. Empty if it is given as text.
pub(super) fn program<'a>(mut words: &'a [String], preloads: &mut Vec<String>) -> &'a [String] {
    while let [word, rest @ ..] = words {
        let is_subcommand = (word == "run" || word == "watch") && !rest.is_empty();
        if !is_subcommand && !word.starts_with('-') {
            break;
        }
        words = rest;
        let (option, value) = option(word, &mut words, &[&PRELOADING_OPTIONS, &VALUED_OPTIONS]);
        let is_needless = NEEDLESS_PRELOADS.contains(&value.split('/').next().unwrap_or(value));
        match option {
            "-e" | "--eval" | "-p" | "--print" => return &[],
            _ if PRELOADING_OPTIONS.contains(&option) && !is_needless => preloads.push(value.to_owned()),
            _ => {}
        }
    }
    words
}

/// Given a package manager's arguments, the folder that they name and the script or command with its arguments.
pub(super) fn unwrap_manager(folder: &Path, mut words: &[String]) -> (Option<PathBuf>, Vec<String>) {
    let (mut named, mut command) = (None, Vec::new());
    while let Some(word) = words.split_off_first() {
        let is_folder_option = FOLDER_OPTIONS.contains(&word.split('=').next().unwrap_or(word));
        if word == "--" {
            command.extend_from_slice(words);
            break;
        } else if is_folder_option {
            named = Some(paths::follow(folder, option(word, &mut words, &[&FOLDER_OPTIONS]).1));
        } else if word == "--silent" || word == "-s" {
            continue;
        } else if !command.is_empty() || !(word.starts_with('-') || SUBCOMMANDS.contains(&word.as_str())) {
            command.push(word.clone());
        }
    }
    (named, command)
}

/// Takes the value from `rest` where the option is among `valued` and has none joined to it.
fn option<'a>(word: &'a str, rest: &mut &'a [String], valued: &[&[&str]]) -> (&'a str, &'a str) {
    word.split_once('=').unwrap_or_else(|| {
        let has_value = valued.iter().any(|options| options.contains(&word));
        (word, has_value.then(|| rest.split_off_first()).flatten().map_or("", String::as_str))
    })
}
