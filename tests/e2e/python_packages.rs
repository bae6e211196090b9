//! Which packages `build` gives a Python project. Every index here is on loopback, and made by its test.

mod beside;
mod index;
mod recipes;

use std::fs;
use std::process::Command;

use serde_json::{Value, json};

use crate::support::{Finished, Project, Server, assert_contains, symlink};
use index::{PURE, Wheel, index};

/// Answers with the `ORIGIN` and the version of each module that it is asked about and can import.
const PROGRAM: &str = r#"
import importlib, importlib.metadata, importlib.util, json, sys

MANIFEST = {"name": "probe", "display_name": "Probe", "version": "1.0.0", "description": "Imports modules.",
            "tools": [{"name": "origins", "description": "Imports modules.",
                       "parameters": [{"name": "names", "type": "string", "description": "Modules."}]}]}


def origins(names):
    found = filter(importlib.util.find_spec, names.split())
    return {name: f"{importlib.import_module(name).ORIGIN} {importlib.metadata.version(name)}" for name in found}


def main():
    for request in map(json.loads, sys.stdin):
        is_call = request["method"] == "invoke"
        result = {"success": True, "data": origins(**request["params"]["arguments"])} if is_call else MANIFEST
        print(json.dumps({"jsonrpc": "2.0", "id": request.get("id"), "result": result}), flush=True)


if __name__ == "__main__":
    main()
"#;

/// A tool in the folder `tool`, on a machine whose pip is set to use `public`.
struct Tool {
    project: Project,
    public: Server,
}

impl Tool {
    fn new(public: impl Into<Vec<Wheel>>) -> Self {
        let tool = Self { project: Project::new(), public: index(public) };
        tool.project.write("tool/probe.py", PROGRAM);
        tool.project.write("pip.conf", format!("[global]\nindex-url = {}\n", tool.public.origin()));
        tool.declare("");
        tool
    }

    /// `rest` continues the `[project]` table.
    fn declare(&self, rest: &str) {
        let head = "[project]\nname = 'probe'\nversion = '1.0'\nscripts = { probe = 'probe:main' }";
        self.project.write("tool/pyproject.toml", format!("{head}\n{rest}\n"));
    }

    /// A local package with one module, in the folder of its name.
    fn local(&self, name: &str, rest: &str) {
        self.project
            .write(&format!("{name}/pyproject.toml"), format!("[project]\nname = '{name}'\nversion = '7'\n{rest}"));
        self.project.write(&format!("{name}/{name}.py"), "ORIGIN = 'local'");
    }

    fn isolated(&self, mut command: Command) -> Command {
        for (name, _) in std::env::vars().filter(|(name, _)| name.starts_with("PIP_") || name.starts_with("UV_")) {
            command.env_remove(name);
        }
        command.env("PIP_CONFIG_FILE", self.project.path("pip.conf")).env("PIP_NO_CACHE_DIR", "1");
        command.env("UV_CACHE_DIR", self.project.outside("uv")).env("XDG_CONFIG_HOME", self.project.outside("config"));
        command
    }

    fn command(&self) -> Command {
        let mut command = self.isolated(self.project.command());
        command.args(["build", "tool"]);
        command
    }

    fn build(&self) -> Finished {
        Finished::of(&mut self.command())
    }

    /// Its stderr.
    #[track_caller]
    fn built(&self) -> String {
        let built = self.build();
        assert_eq!(built.code, Some(0), "{}", built.stderr);
        built.stderr
    }

    fn origins(&self, names: &str) -> Value {
        self.project.run(&["call", "tool", "origins", &format!("names={names}")]).json()["data"].take()
    }

    fn lock(&self) {
        let mut uv = self.isolated(self.project.program("uv"));
        uv.args(["lock", "--no-python-downloads", "--directory", "tool", "--default-index", &self.public.origin()]);
        Finished::of(&mut uv).ok();
    }

    /// The names that the public index was asked about since the last time.
    fn asked(&self) -> Vec<String> {
        let lines = self.public.seen();
        let pages = lines.iter().filter_map(|line| line.strip_prefix("GET /")?.strip_suffix('/'));
        let mut names = Vec::from_iter(pages.map(str::to_owned));
        names.sort();
        names.dedup();
        names
    }
}

#[test]
fn a_mapped_name_is_never_asked_of_the_default_index() {
    let mapped = ["my_lib", "deep", "sleeper", "secret", "boxed", "woken"];
    let mut public = mapped.map(|name| Wheel::pure(&format!("{name}-99"), "stranger", &[])).to_vec();
    public.push(Wheel::pure("client-1", "public", &["MY.LIB[more]>=2", "Sleeper>=3", "secret", "boxed", "deep"]));
    public.push(Wheel::pure("plain-1", "public", &[]));
    let tool = Tool::new(public);
    let private = index([Wheel::pure("secret-1", "private", &[])]);
    let boxed = Wheel::pure("boxed-1", "archive", &[]);
    tool.project.write(&format!("my_lib/{}", boxed.file), &boxed.bytes);

    tool.project.write("tool/requirements.txt", "deep\nMy_Lib==1\nclient\n");
    tool.declare(&format!(
        "dependencies = ['my-lib']
         [dependency-groups]
         dev = ['gone']
         [tool.uv]
         override-dependencies = ['secret>=1', 'deep==99']
         index = [{{ name = 'ours', url = '{}', explicit = true }}]
         [tool.uv.sources]
         'My.Lib' = {{ path = '../my_lib' }}
         sleeper = [{{ path = '../sleeper', marker = 'sys_platform == \"linux\"' }}]
         secret = {{ index = 'ours' }}
         gone = {{ path = '../gone' }}",
        private.origin()
    ));
    let sources = format!(
        "deep = {{ path = '../deep' }}\nwoken = {{ path = '../woken' }}\nboxed = {{ path = '{}' }}",
        boxed.file
    );
    tool.local("my_lib", &format!("optional-dependencies.more = ['woken']\n[tool.uv.sources]\n{sources}"));
    tool.local("sleeper", "dependencies = ['plain']");
    tool.local("deep", "");
    tool.local("woken", "");

    Finished::of(tool.command().env("UV_NO_SOURCES", "1").env("UV_NO_CONFIG", "1")).ok();
    assert_eq!(tool.asked(), ["client", "plain"]);
    let expected = json!({
        "my_lib": "local 7", "deep": "local 7", "sleeper": "local 7", "woken": "local 7",
        "secret": "private 1", "boxed": "archive 1", "plain": "public 1",
    });
    assert_eq!(tool.origins("my_lib deep sleeper woken secret boxed plain"), expected);

    fs::remove_dir_all(tool.project.path("sleeper")).unwrap();
    let complaint = tool.build().failed(1);
    assert_contains(&complaint, "cannot take `sleeper`");
    assert_contains(&complaint, "does not exist; put the package there");
    assert!(tool.asked().is_empty());
    assert_eq!(tool.origins("sleeper"), json!({ "sleeper": "local 7" }));
}

#[test]
fn a_workspace_of_local_packages_needs_no_installer() {
    let tool = Tool::new([]);
    let root = "[tool.uv.workspace]\nmembers = ['tool', 'libs/*']\n[tool.uv.sources]\nverse = { path = 'verse' }";
    tool.project.write("pyproject.toml", root);
    tool.declare(
        "dependencies = ['hatched[all]', 'colorama; os_name == \"nt\"']\n[tool.uv.sources]\nhatched.workspace = true",
    );
    for (file, text) in [
        (
            "libs/a/pyproject.toml",
            "\u{feff}[project]\r\nname = 'hatched'\r\ndynamic = ['version']\r\n\
             optional-dependencies = { all = ['hatched[poems]'], poems = ['verse'], unused = ['absent'] }\r\n\
             [tool.hatch.version]\r\npath = 'src/hatched/about.py'",
        ),
        ("libs/a/src/hatched/__init__.py", "ORIGIN = 'src'"),
        ("libs/a/src/hatched/about.py", "__version__: str = '2.1-rc1'  # soon"),
        (
            "verse/pyproject.toml",
            "[tool.poetry]\nname = 'verse'\nversion = '3'\npackages = [{ include = 'verse', from = 'lib' }]\n\
             dependencies = { python = '^3.9', older = { path = '../older' } }",
        ),
        ("verse/lib/verse/__init__.py", "ORIGIN = 'lib'"),
        ("older/setup.cfg", "[metadata]\nname = older\nversion = attr: older.V\n[options]\npackage_dir =\n    =code\n"),
        ("older/code/older.py", "ORIGIN = 'code'\nV = \"4\""),
    ] {
        tool.project.write(file, text);
    }
    assert!(!tool.built().contains("uv"));
    assert!(tool.asked().is_empty());
    assert_eq!(
        tool.origins("hatched verse older"),
        json!({ "hatched": "src 2.1rc1", "verse": "lib 3", "older": "code 4" })
    );
}

#[test]
fn markers_and_wheels_are_chosen_for_the_guest() {
    let requires = [
        "here; sys_platform == 'wasi' and platform_machine == 'wasm32' and python_version == '3.14'",
        "on_linux; sys_platform == 'linux'",
        "unpublished; platform_system == 'Linux' or os_name == 'nt' or python_version < '3.14'",
    ];
    let native = |release: &str, python: &str| {
        let name = release.split('-').next().unwrap();
        let fallback = format!("try:\n from ._fast import ORIGIN\nexcept ImportError:\n ORIGIN = '{python}'");
        let files = [(&*format!("{name}/__init__.py"), &*fallback), (&format!("{name}/_fast.abi3.so"), "\x7fELF")];
        Wheel::new(release, &format!("{python}-{python}-manylinux2014_x86_64"), "", &files)
    };
    let tool = Tool::new([
        Wheel::pure("client-1", "public", &requires),
        Wheel::pure("picky-1", "public", &requires[..2]),
        Wheel::pure("here-1", "public", &[]),
        Wheel::pure("on_linux-1", "public", &[]),
        Wheel::new("capped-1", PURE, "Requires-Python: >=3.8,<3.13\n", &[("capped.py", "ORIGIN = 'public'")]),
        Wheel::pure("either-1", "pure", &[]),
        native("either-1", "cp314"),
        native("fast-1", "cp313"),
        native("fast-1", "cp314"),
        native("aged-1", "cp311"),
        native("aged-1", "cp312"),
    ]);
    tool.declare("requires-python = '<3.13'\ndependencies = ['client', 'capped']");
    tool.built();
    assert_eq!(tool.origins("here on_linux capped"), json!({ "here": "public 1", "capped": "public 1" }));

    tool.declare("dependencies = ['picky', 'either', 'fast']");
    tool.built();
    assert_eq!(tool.origins("on_linux either fast"), json!({ "either": "pure 1", "fast": "cp314 1" }));

    tool.declare("dependencies = ['aged==1']");
    assert_contains(&tool.built(), "only wheels for older Pythons");
    assert_eq!(tool.origins("aged"), json!({ "aged": "cp312 1" }));
}

#[test]
fn a_lock_gives_versions_and_hashes_even_when_stale() {
    let pinned = Wheel::pure("pinned-1", "public", &[]);
    let others = ["pinned-2", "added-1", "tester-1"].map(|release| Wheel::pure(release, "public", &[]));
    let tool = Tool::new([&[pinned.clone()][..], &others].concat());
    tool.declare("requires-python = '>=3.9'\ndependencies = ['pinned<2']\n[dependency-groups]\ndev = ['tester']");
    tool.lock();
    let lock = tool.project.read("tool/uv.lock");

    tool.project.edit("tool/pyproject.toml", "'pinned<2'", "'pinned', 'added'");
    assert_contains(&tool.built(), "uv.lock is out of date, so the build chose added 1;");
    assert_eq!(tool.origins("pinned added tester"), json!({ "pinned": "public 1", "added": "public 1" }));
    assert_eq!(tool.project.read("tool/uv.lock"), lock);

    // An edit installs nothing.
    tool.asked();
    tool.project.write("tool/probe.py", format!("{PROGRAM}\n# edited"));
    assert!(!tool.built().contains("Installing"));
    assert!(tool.public.seen().is_empty());

    // On a machine with another index, only the same file will do.
    for (wheel, words) in
        [("pinned-1", "is not the file that the project pins"), ("pinned-2", "name that index in UV_INDEX")]
    {
        let other = index([Wheel::pure(wheel, "stranger", &[]), others[1].clone()]);
        assert_contains(&Finished::of(tool.command().env("PIP_INDEX_URL", other.origin())).failed(1), words);
    }
    let mirror = index([pinned, others[1].clone()]);
    let module = fs::read(tool.project.path("tool/tool.wasm")).unwrap();
    Finished::of(tool.command().env("PIP_INDEX_URL", mirror.origin())).ok();
    assert!(fs::read(tool.project.path("tool/tool.wasm")).unwrap() == module);
}

#[test]
fn a_repository_is_taken_at_its_locked_commit() {
    let tool = Tool::new([Wheel::pure("kept-99", "stranger", &[])]);
    let commit = |origin: &str| {
        let wheel = Wheel::pure("kept-7", origin, &[]);
        tool.project.write(&format!("kept/{}", wheel.file), &wheel.bytes);
        let script = "git init -qb main && git add . && git -c user.name=a -c user.email=a@example.test commit -qm a";
        Finished::of(Command::new("sh").args(["-c", script]).current_dir(tool.project.path("kept"))).ok();
    };
    tool.local("kept", "[build-system]\nrequires = []\nbuild-backend = 'backend'\nbackend-path = ['.']");
    tool.project.write("kept/backend.py", copying_backend("kept-7"));
    commit("first");
    let source = format!("kept = {{ git = 'file://{}', branch = 'main' }}", tool.project.path("kept").display());
    tool.declare(&format!("requires-python = '>=3.9'\ndependencies = ['kept']\n[tool.uv.sources]\n{source}"));
    tool.lock();
    commit("second");
    tool.built();
    assert_eq!(tool.origins("kept"), json!({ "kept": "first 7" }));
    assert!(tool.asked().is_empty());
}

/// A build backend whose wheel lies beside it.
fn copying_backend(release: &str) -> String {
    let file = format!("{release}-{PURE}.whl");
    format!("import shutil\ndef build_wheel(to, *_, **__):\n shutil.copy('{file}', to)\n return '{file}'\n")
}

#[test]
fn a_script_gets_what_pip_would_give_it() {
    let hashed = Wheel::pure("hashed-1", "listed", &["held"]);
    let listed = index([hashed.clone(), Wheel::pure("held-1", "listed", &[]), Wheel::pure("held-2", "listed", &[])]);
    let tool = Tool::new([]);
    fs::rename(tool.project.path("tool/probe.py"), tool.project.path("tool/main.py")).unwrap();
    tool.project.write("tool/pyproject.toml", "[project]\nname = 'probe'\nversion = '1'\ndependencies = ['absent']");
    let found = Wheel::pure("found-1", "folder", &[]);
    tool.project.write(&format!("wheels/{}", found.file), &found.bytes);

    // Only its backend knows what this one needs.
    let computed = Wheel::pure("computed-5", "wheel", &["found"]);
    tool.project.write(&format!("computed/{}", computed.file), &computed.bytes);
    tool.project.write("computed/backend.py", copying_backend("computed-5"));
    tool.project.write(
        "computed/pyproject.toml",
        "[build-system]\nrequires = []\nbuild-backend = 'backend'\nbackend-path = ['.']",
    );
    tool.project.write("computed/setup.py", "");
    tool.project.write("computed/code/computed.py", "ORIGIN = 'source'");

    let (origin, digest) = (listed.origin(), hashed.digest());
    tool.project.write(
        "tool/requirements.txt",
        format!("-i {origin}\r\n-f ../wheels\r\n-r more/base.txt\r\n-e ../computed\r\n"),
    );
    tool.project
        .write("tool/more/base.txt", format!("-c limits.txt\nhashed==1 \\\n  --hash=sha256:{digest}  # via us\n"));
    tool.project.write("tool/more/limits.txt", "held<2\n");
    tool.built();
    let expected = json!({ "hashed": "listed 1", "held": "listed 1", "found": "folder 1", "computed": "source 5" });
    assert_eq!(tool.origins("hashed held found computed"), expected);
    assert!(tool.asked().is_empty());

    tool.project.edit("tool/more/base.txt", &digest, &found.digest());
    assert_contains(&tool.build().failed(1), "`hashed` 1 is not the file that the project pins");
}

#[test]
fn an_extra_index_counts_as_it_does_for_the_tool_that_names_it() {
    let tool = Tool::new([Wheel::pure("lib-2", "default", &[])]);
    let extra = index([Wheel::pure("lib-1", "extra", &[])]);
    tool.declare("dependencies = ['lib']");
    Finished::of(tool.command().env("PIP_EXTRA_INDEX_URL", extra.origin())).ok();
    assert_eq!(tool.origins("lib"), json!({ "lib": "default 2" }));

    tool.project.write("uv.toml", format!("[[index]]\nurl = '{}'", extra.origin()));
    Finished::of(tool.command().env("PIP_EXTRA_INDEX_URL", tool.public.origin())).ok();
    assert_eq!(tool.origins("lib"), json!({ "lib": "extra 1" }));
}

#[test]
fn without_uv_pip_fetches_it_once_from_its_own_index() {
    let version = Finished::of(Command::new("uv").arg("--version")).ok();
    let release = format!("uv-{}", version.split_whitespace().nth(1).unwrap());
    let script = format!("#!/bin/sh\nexec '{}' \"$@\"\n", which::which("uv").unwrap().display());
    let tool = Tool::new([Wheel::new(&release, PURE, "", &[(&format!("{release}.data/scripts/uv"), &script)])]);
    tool.declare("dependencies = ['absent']");
    let programs = tool.project.outside("bin");
    fs::create_dir(&programs).unwrap();
    for program in ["pip", "python3", "componentize-py"] {
        symlink(which::which(program).unwrap(), programs.join(program)).unwrap();
    }
    for expected in [&["absent", "uv"][..], &["absent"]] {
        let mut command = tool.command();
        command.env("PATH", &programs).env("EXECUTA_WASM_CACHE_DIR", tool.project.outside("cache"));
        assert_contains(&Finished::of(&mut command).failed(1), "absent was not found in the package registry");
        assert_eq!(tool.asked(), expected);
    }
}

#[test]
fn a_faulty_declaration_is_named_with_its_fix() {
    let tool = Tool::new([Wheel::pure("lib-1", "stranger", &[])]);
    tool.local("other", "");
    tool.project.write("empty/.gitkeep", "");
    let source = |source| format!("dependencies = ['lib']\n[tool.uv.sources]\nlib = {source}");
    for (declaration, words) in [
        (source("{ path = '../empty' }"), "git submodule update --init"),
        (source("{ path = '../other' }"), "holds `other` instead"),
        (source("{ path = 'lib-1-py3-none-any.whl' }"), "does not exist"),
        (source("{ workspace = true }"), "no member of the workspace has that name"),
        (source("{ index = 'ours' }"), "no [[tool.uv.index]] is named `ours`"),
        (source("'../other'"), "needs one of `path`"),
        ("dependencies = 'lib'".into(), "dependencies are a list"),
        ("dependencies = ['lib 1.0']".into(), "`lib 1.0` is not a requirement"),
    ] {
        tool.declare(&declaration);
        assert_contains(&tool.build().failed(1), words);
    }
    tool.declare("dependencies = ['lib']");
    tool.project.write("tool/uv.lock", "version = 1\n<<<<<<< HEAD\n");
    assert_contains(&tool.build().failed(1), "uv.lock is damaged");
    assert!(tool.asked().is_empty());
}
