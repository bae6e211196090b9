//! A temporary folder to run the real binary in.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::{Value, json};
use tempfile::TempDir;

use super::{Flavour, Host, puppet};

pub const BINARY: &str = env!("CARGO_BIN_EXE_executa-wasm");

pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

/// A folder under target/ that lasts from test to test and from run to run.
pub fn shared_folder(name: &str) -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join(name)
}

/// The files of compiled code in a folder.
pub fn code_in(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths.filter(|path| path.extension().is_some_and(|it| it == "cwasm")).collect()
}

/// Has the puppet run `steps` under `call`.
pub fn call_steps(project: &Project, steps: impl serde::Serialize, options: &[&str]) -> Finished {
    project.run(&[&["call", ".", "do", "--args", &json!({ "steps": steps }).to_string()], options].concat())
}

/// A project folder with a state folder beside it. All projects share one compile cache.
pub struct Project(TempDir);

/// A command that has run to its end.
#[derive(Debug)]
pub struct Finished {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Project {
    pub fn new() -> Self {
        let project = Self(tempfile::tempdir().unwrap());
        fs::create_dir(project.folder()).unwrap();
        project
    }

    /// Serves `wasm` as the module `tool`, with `settings` as further lines of its table.
    pub fn with_module(wasm: &[u8], settings: &str) -> Self {
        let project = Self::new();
        project.write("tool.wasm", wasm);
        project.configure(settings);
        project
    }

    pub fn with_puppet(flavour: Flavour, settings: &str) -> Self {
        Self::with_module(&puppet(flavour), settings)
    }

    /// `folder` is one of the repository's.
    pub fn copy_of(folder: &str) -> Self {
        let project = Self::new();
        Finished::of(Command::new("cp").arg("-R").arg(repository().join(folder).join(".")).arg(project.folder())).ok();
        project
    }

    pub fn configure(&self, settings: &str) {
        self.write("executa-wasm.toml", format!("[modules.tool]\npath = \"tool.wasm\"\n{settings}\n"));
    }

    pub fn folder(&self) -> PathBuf {
        self.outside("project")
    }

    pub fn path(&self, relative: &str) -> PathBuf {
        self.folder().join(relative)
    }

    /// A temporary path that is not in the project's folder.
    pub fn outside(&self, relative: &str) -> PathBuf {
        self.0.path().join(relative)
    }

    pub fn state(&self) -> PathBuf {
        self.outside("state")
    }

    /// The folder behind a module's `/home`, once a host has made it.
    pub fn home(&self, module: &str) -> PathBuf {
        let executa = fs::read_dir(self.state().join("local")).unwrap().next().unwrap().unwrap();
        executa.path().join("modules").join(module).join("home")
    }

    /// How many files and folders the hosts have under their scratch folder.
    pub fn scratch_entries(&self) -> usize {
        fn count(folder: &Path, depth: usize) -> usize {
            let entries = fs::read_dir(folder).into_iter().flatten().flatten();
            entries.map(|entry| 1 + if depth < 3 { count(&entry.path(), depth + 1) } else { 0 }).sum()
        }
        count(&self.state().join("tmp"), 0)
    }

    /// Replaces a file by rename.
    pub fn replace(&self, relative: &str, content: impl AsRef<[u8]>) {
        fs::rename(self.write("incoming.tmp", content), self.path(relative)).unwrap();
    }

    pub fn read(&self, file: &str) -> String {
        fs::read_to_string(self.path(file)).unwrap()
    }

    pub fn read_json(&self, file: &str) -> Value {
        serde_json::from_str(&self.read(file)).unwrap()
    }

    /// Replaces text that must be there.
    #[track_caller]
    pub fn edit(&self, file: &str, old: &str, new: &str) {
        let text = self.read(file);
        super::assert_contains(&text, old);
        self.write(file, text.replace(old, new));
    }

    pub fn write(&self, relative: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(relative);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, content).unwrap();
        path
    }

    /// The real binary, in the project's folder.
    pub fn command(&self) -> Command {
        self.program(BINARY)
    }

    /// Any program, with the environment that keeps a host inside this project.
    pub fn program(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.folder()).stdin(Stdio::null());
        command.env("EXECUTA_WASM_STATE_DIR", self.state()).env("EXECUTA_WASM_CACHE_DIR", shared_folder("cache"));
        for name in [
            "EXECUTA_HOME",
            "EXECUTA_WASM_LOG",
            "EXECUTA_WASM_TRACE",
            "EXECUTA_WASM_KEY_PASSWORD",
            "ANNA_WORKSPACE_DIR",
        ] {
            command.env_remove(name);
        }
        command
    }

    pub fn run(&self, arguments: &[&str]) -> Finished {
        Finished::of(self.command().args(arguments))
    }

    /// Starts `executa-wasm run` on the project.
    pub fn host(&self) -> Host {
        Host::start(self.command().arg("run"))
    }
}

impl Finished {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}; run `make test`"));
        let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
        Self { code: output.status.code(), stdout: text(&output.stdout), stderr: text(&output.stderr) }
    }

    /// Its stdout, given that it succeeded.
    #[track_caller]
    pub fn ok(self) -> String {
        assert_eq!(self.code, Some(0), "{}\n{}", self.stdout, self.stderr);
        self.stdout
    }

    #[track_caller]
    pub fn json(self) -> Value {
        serde_json::from_str(&self.ok()).unwrap()
    }

    /// Its stderr, given that it exited with `code`.
    #[track_caller]
    pub fn failed(self, code: i32) -> String {
        assert_eq!(self.code, Some(code), "{}\n{}", self.stdout, self.stderr);
        self.stderr
    }
}
