//! How `executa.json` says that the tool is started natively.

mod go;
mod node;
mod python;

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::Value;

pub(super) use self::go::GoCommand;
pub(super) use self::python::Additions;
use self::python::Run;
use super::paths;
use crate::author::json_file::JsonFile;
use crate::author::language::{JS_EXTENSIONS, Language};
use crate::author::listing::{self, Listing};

const SHELLS: [&str; 4] = ["sh", "bash", "zsh", "dash"];
/// Scripts in package.json may call each other in a circle.
const MAX_SCRIPT_DEPTH: usize = 8;

#[derive(Debug, Default, PartialEq)]
pub(super) struct Launch {
    pub(super) language: Option<Language>,
    /// The project that the command names, which may be another folder than its own.
    pub(super) project: Option<PathBuf>,
    pub(super) program: Option<Program>,
    pub(super) arguments: Vec<String>,
    pub(super) additions: Additions,
    /// The variables that the command sets.
    pub(super) variables: Vec<(String, String)>,
    /// What Node.js is told to load before the program.
    pub(super) preloads: Vec<String>,
    pub(super) go: Option<GoCommand>,
    script_depth: usize,
    /// What an installed program is called when there is no command.
    pub(super) default_names: Vec<String>,
}

#[derive(Debug, PartialEq)]
pub(super) enum Program {
    /// A source file, or a folder that the language can run.
    Path(PathBuf),
    Module(String),
    /// A program that installing the project puts on `PATH`, or one that we know nothing of.
    Named(String),
}

impl Launch {
    pub(super) fn read(folder: &Path) -> Result<Self> {
        if !folder.join(listing::FILE_NAME).exists() {
            return Ok(Self::default());
        }
        let listing = Listing::read(folder)?;
        let mut launch = Self::of_command(folder, &listing.file.value["command"]);
        launch.language = launch.language.or(listing.text("type").and_then(language_of_type));
        launch.default_names = ["tool_id", "slug"].iter().filter_map(|key| listing.text(key)).map(Into::into).collect();
        Ok(launch)
    }

    /// What `npm start` does in `folder`.
    pub(super) fn of_start_script(folder: &Path) -> Self {
        let mut launch = Self::default();
        launch.follow_script(folder, "start", &[]);
        launch
    }

    fn of_command(folder: &Path, command: &Value) -> Self {
        let words = match command {
            Value::Array(words) => {
                words.iter().map(|word| word.as_str().map_or(word.to_string(), Into::into)).collect()
            }
            Value::String(line) => split(line),
            _ => Vec::new(),
        };
        let mut launch = Self::default();
        match &words[..] {
            [line] if !folder.join(line).exists() => launch.follow(folder, &split(line)),
            words => launch.follow(folder, words),
        }
        launch
    }

    /// Looks through whatever only starts another command.
    fn follow(&mut self, folder: &Path, words: &[String]) {
        let Some((first, rest)) = words.split_first() else { return };
        match (program_name(first).as_str(), rest) {
            ("env" | "cross-env" | "exec", _) => self.follow(folder, rest),
            _ if first.contains('=') => {
                self.variables.extend(first.split_once('=').map(|(name, value)| (name.to_owned(), value.to_owned())));
                self.follow(folder, rest);
            }
            ("cd", [other, and, rest @ ..]) if and == "&&" => {
                let other = paths::follow(folder, other);
                self.project = Some(other.clone());
                self.follow(&other, rest);
            }
            (shell, [flag, line, ..]) if SHELLS.contains(&shell) && flag.starts_with('-') && flag.ends_with('c') => {
                self.follow(folder, &split(line));
            }
            ("go", _) => {
                self.language = Some(Language::Go);
                self.go = GoCommand::read(folder, rest);
            }
            // Such as `tsc && node dist/main.js`, where only the last command serves.
            _ if words.iter().skip_while(|word| *word != "&&").any(|word| node::starts_node(word)) => {
                self.follow(folder, words.splitn(2, |word| word == "&&").last().unwrap_or_default());
            }
            (name, _) if node::is_manager(name) => {
                self.language = Some(Language::Js);
                let (named, command) = node::unwrap_manager(folder, rest);
                self.project = named.clone().or(self.project.take());
                let folder = named.as_deref().unwrap_or(folder);
                let script = command.split_first().filter(|_| !name.ends_with('x'));
                if !script.is_some_and(|(script, arguments)| self.follow_script(folder, script, arguments)) {
                    self.follow(folder, &command);
                }
            }
            (name, _) if node::is_interpreter(name) => {
                self.language = Some(Language::Js);
                if let [program, rest @ ..] = node::program(rest, &mut self.preloads)
                    && !(name == "bun" && self.follow_script(folder, program, rest))
                {
                    self.start(Program::Path(paths::follow(folder, program)), rest);
                }
            }
            (name, _) if paths::has_extension(Path::new(name), &JS_EXTENSIONS) => {
                self.language = Some(Language::Js);
                self.start(Program::Path(paths::follow(folder, first)), rest);
            }
            (name, _) if python::is_runner(name) => {
                self.language = Some(Language::Python);
                let wrapped = python::unwrap_runner(folder, rest, &mut self.additions);
                self.project = wrapped.project.or(self.project.take());
                match wrapped.words {
                    [module, rest @ ..] if wrapped.is_module => self.start(Program::Module(module.clone()), rest),
                    words => self.follow(&wrapped.folder, words),
                }
            }
            (name, _) if python::is_interpreter(name) => {
                self.language = Some(Language::Python);
                match python::program(folder, rest) {
                    Some((Run::Module(runner), rest)) if python::is_runner(&runner) => {
                        self.follow(folder, &[&[runner], rest].concat());
                    }
                    Some((Run::Module(module), rest)) => self.start(Program::Module(module), rest),
                    Some((Run::Path(path), rest)) => self.start(Program::Path(path), rest),
                    None => {}
                }
            }
            (name, _) if name.ends_with(".py") => {
                self.language = Some(Language::Python);
                self.start(Program::Path(paths::follow(folder, first)), rest);
            }
            (name, _) => self.start(Program::Named(name.to_owned()), rest),
        }
    }

    /// Gives `false` if package.json has no such script.
    fn follow_script(&mut self, folder: &Path, name: &str, arguments: &[String]) -> bool {
        let package = JsonFile::read(&folder.join("package.json")).map(|file| file.value).unwrap_or_default();
        let Some(line) = package["scripts"][name].as_str() else { return false };
        self.script_depth += 1;
        if self.script_depth <= MAX_SCRIPT_DEPTH {
            self.follow(folder, &[&split(line), arguments].concat());
        }
        true
    }

    fn start(&mut self, program: Program, arguments: &[String]) {
        (self.program, self.arguments) = (Some(program), arguments.to_vec());
    }
}

fn split(line: &str) -> Vec<String> {
    // On Windows a backslash separates folders, and escapes nothing.
    shlex::split(&line.replace('\\', "/")).unwrap_or_default()
}

fn program_name(word: &str) -> String {
    let name = word.rsplit(['/', '\\']).next().unwrap_or(word);
    name.strip_suffix(".exe").unwrap_or(name).to_owned()
}

fn language_of_type(kind: &str) -> Option<Language> {
    match kind.trim().to_ascii_lowercase().as_str() {
        "python" | "uv" | "pipx" => Some(Language::Python),
        "node" | "npm" => Some(Language::Js),
        "go" | "golang" => Some(Language::Go),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn commands_are_read_in_the_forms_that_people_write() {
        let file = |path: &str| Program::Path(path.into());
        let (module, named) = (|name: &str| Program::Module(name.into()), |name: &str| Program::Named(name.into()));
        for (command, project, program, arguments) in [
            (json!(["python3", "-u", "x.py", "--stdio", 2]), None, file("/a/b/x.py"), &["--stdio", "2"][..]),
            (json!("python3.12 -X utf8 -Wignore './my tool.py'"), None, file("/a/b/my tool.py"), &[]),
            (json!([r".venv\Scripts\python.exe", r"src\x.py"]), None, file("/a/b/src/x.py"), &[]),
            (json!(["py", "-3", "-um", "pkg.cli", "-u"]), None, module("pkg.cli"), &["-u"]),
            (json!(["python -mpkg"]), None, module("pkg"), &[]),
            (json!(["env", "A=b/c", "./x.py"]), None, file("/a/b/x.py"), &[]),
            (json!(["uv", "run", "--quiet", "--python", "3.12", "tool", "serve"]), None, named("tool"), &["serve"]),
            (json!(["uv", "run", "--project", "../c", "tool"]), Some("/a/c"), named("tool"), &[]),
            (json!(["uv", "run", "--project=..", "--", "python", "x.py"]), Some("/a"), file("/a/b/x.py"), &[]),
            (json!(["uv", "--directory", "c", "run", "x.py"]), Some("/a/b/c"), file("/a/b/c/x.py"), &[]),
            (json!(["uv", "run", "-m", "pkg", "a"]), None, module("pkg"), &["a"]),
            (json!(["python", "-m", "uv", "run", "run"]), None, named("run"), &[]),
            (json!(["uvx", "--from", ".", "tool"]), Some("/a/b"), named("tool"), &[]),
            (json!(["poetry", "run", "python", "-m", "pkg"]), None, module("pkg"), &[]),
            (json!(["sh", "-c", "cd c && exec python x.py"]), Some("/a/b/c"), file("/a/b/c/x.py"), &[]),
        ] {
            let found = Launch::of_command(Path::new("/a/b"), &command);
            let expected = Launch {
                variables: found.variables.clone(),
                language: Some(Language::Python),
                project: project.map(PathBuf::from),
                program: Some(program),
                arguments: arguments.iter().map(ToString::to_string).collect(),
                ..Launch::default()
            };
            assert_eq!(found, expected, "{command}");
        }
    }

    #[test]
    fn node_commands_give_their_file_arguments_and_preloads() {
        for (command, file, arguments, preloads) in [
            (json!(["node", "x.js", "--stdio"]), "/a/x.js", &["--stdio"][..], &[][..]),
            (json!("node --no-warnings --env-file .env -r dotenv/config x"), "/a/x", &[], &["dotenv/config"]),
            (json!("node --import=tsx --import ./first.js src/x.ts"), "/a/src/x.ts", &[], &["./first.js"]),
            (json!("npx --yes tsx watch x.ts -v"), "/a/x.ts", &["-v"], &[]),
            (json!("pnpm --dir b exec ts-node -P other.json x.ts"), "/a/b/x.ts", &[], &[]),
            (json!("sh -c 'tsc && cd b && node dist/x.js'"), "/a/b/dist/x.js", &[], &[]),
            (json!("deno run --allow-all x.ts"), "/a/x.ts", &[], &[]),
            (json!(["cross-env", "A=b", "./x.mjs"]), "/a/x.mjs", &[], &[]),
        ] {
            let found = Launch::of_command(Path::new("/a"), &command);
            assert_eq!(found.language, Some(Language::Js), "{command}");
            assert_eq!(found.program, Some(Program::Path(file.into())), "{command}");
            assert!(found.arguments == arguments && found.preloads == preloads, "{command}: {found:?}");
        }
    }

    #[test]
    fn a_command_that_names_no_program_gives_none() {
        for command in [
            json!(null),
            json!([]),
            json!("'"),
            json!(["python", "-c", "1"]),
            json!(["uv", "run", "-p"]),
            json!("node -e 1"),
        ] {
            assert_eq!(Launch::of_command(Path::new("/a"), &command).program, None, "{command}");
        }
    }
}
