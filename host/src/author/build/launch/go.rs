//! A command that runs a Go program from its source.

use std::path::{Path, PathBuf};

use crate::author::build::paths;

/// The flags that change what the program does.
const KEPT_FLAGS: [&str; 2] = ["tags", "ldflags"];
const OTHER_FLAGS_WITH_VALUES: [&str; 15] = [
    "asmflags",
    "buildmode",
    "compiler",
    "covermode",
    "coverpkg",
    "exec",
    "gccgoflags",
    "gcflags",
    "mod",
    "modfile",
    "o",
    "overlay",
    "p",
    "pgo",
    "toolexec",
];

#[derive(Debug, Default, PartialEq)]
pub(in crate::author::build) struct GoCommand {
    /// Where `go` is run.
    pub(in crate::author::build) folder: PathBuf,
    /// One package, or files, as they were written.
    pub(in crate::author::build) targets: Vec<String>,
    /// Each with its value.
    pub(in crate::author::build) flags: Vec<(String, String)>,
    pub(in crate::author::build) arguments: Vec<String>,
}

impl GoCommand {
    /// `words` follow `go`: a `run`, or a `build` and then `&&` and the program.
    pub(super) fn read(folder: &Path, words: &[String]) -> Option<Self> {
        let mut command = Self { folder: folder.to_owned(), ..Self::default() };
        let (verb, words) = command.take_flags(words).split_first()?;
        let words = command.take_flags(words);
        let files = words.iter().take_while(|word| word.ends_with(".go")).count();
        let packages = usize::from(words.first().is_some_and(|word| word != "&&"));
        let (targets, rest) = words.split_at(files.max(packages));
        command.targets = if targets.is_empty() { vec![".".to_owned()] } else { targets.to_vec() };
        command.arguments = match verb.as_str() {
            "run" => rest.to_vec(),
            "build" => {
                let last = rest.rsplit(|word| word == "&&").next().unwrap_or_default();
                last.iter().skip_while(|word| *word == "exec").skip(1).cloned().collect()
            }
            _ => return Self::read(folder, words.splitn(2, |word| word == "&&").nth(1)?.strip_prefix(&["go".into()])?),
        };
        Some(command)
    }

    fn take_flags<'a>(&mut self, mut words: &'a [String]) -> &'a [String] {
        while let Some((flag, rest)) = words.split_first().filter(|(word, _)| word.starts_with('-')) {
            let flag = flag.trim_start_matches('-');
            let has_value = flag == "C" || KEPT_FLAGS.contains(&flag) || OTHER_FLAGS_WITH_VALUES.contains(&flag);
            let (name, value);
            ((name, value), words) = match rest {
                [value, rest @ ..] if has_value => ((flag, value.as_str()), rest),
                _ => (flag.split_once('=').unwrap_or((flag, "")), rest),
            };
            if name == "C" {
                self.folder = paths::follow(&self.folder, value);
            } else if KEPT_FLAGS.contains(&name) {
                self.flags.push((name.to_owned(), value.to_owned()));
            }
        }
        words
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_command_gives_its_program_flags_and_arguments() {
        for (line, folder, targets, flags, arguments) in [
            ("run . --stdio x.go", "/a", &["."][..], &[][..], &["--stdio", "x.go"][..]),
            ("run -race -mod mod a.go b.go serve", "/a", &["a.go", "b.go"], &[], &["serve"]),
            ("-C ../b run -tags x --ldflags=-X=y ./c", "/b", &["./c"], &[("tags", "x"), ("ldflags", "-X=y")], &[]),
            ("build -o bin/x ./cmd/x && exec bin/x -v", "/a", &["./cmd/x"], &[], &["-v"]),
            ("mod tidy && go build && ./x", "/a", &["."], &[], &[]),
        ] {
            let found = GoCommand::read(Path::new("/a"), &shlex::split(line).unwrap()).unwrap();
            let found_flags = Vec::from_iter(found.flags.iter().map(|(name, value)| (&**name, &**value)));
            assert!(found.folder == Path::new(folder) && found.targets == targets, "{line}: {found:?}");
            assert!(found_flags == flags && found.arguments == arguments, "{line}: {found:?}");
        }
        assert_eq!(GoCommand::read(Path::new("/a"), &["version".into()]), None);
    }
}
