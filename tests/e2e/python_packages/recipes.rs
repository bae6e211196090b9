//! Recipes of a project's own, for a small C package on the test's index.

use std::io::{BufRead, BufReader};
use std::process::Stdio;
use std::{env, fs, thread};

use flate2::Compression;
use flate2::write::GzEncoder;
use serde_json::json;

use super::Tool;
use super::index::Wheel;
use crate::support::{Finished, assert_contains, symlink};

const RECIPE: &str = "tool/executa-recipes/Quick_Sum.toml";
const SOURCE: &str = r#"
#include <Python.h>
static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "_core"};
PyMODINIT_FUNC PyInit__core(void) {
    PyObject *module = PyModule_Create(&definition);
    PyModule_AddStringConstant(module, "ORIGIN", "@LANGUAGE@ " VERSION);
    return module;
}
"#;
const LINUX: &str = "cp314-cp314-manylinux2014_x86_64";

fn wheel(version: u32) -> Wheel {
    let files = [("quick_sum/__init__.py", "from ._core import ORIGIN"), ("quick_sum/_core.abi3.so", "\x7fELF")];
    Wheel::new(&format!("quick_sum-{version}"), LINUX, "", &files)
}

/// `remark` gives it another digest, and so another place in the cache, for the same module.
fn source_archive(version: u32, remark: &str) -> Wheel {
    let text = format!("{SOURCE}// {remark}\n");
    let mut archive = tar::Builder::new(GzEncoder::new(Vec::new(), Compression::fast()));
    let mut header = tar::Header::new_gnu();
    header.set_size(text.len() as u64);
    header.set_mode(0o644);
    archive.append_data(&mut header, format!("quick_sum-{version}/src/core.c"), text.as_bytes()).unwrap();
    Wheel { file: format!("quick_sum-{version}.tar.gz"), bytes: archive.into_inner().unwrap().finish().unwrap() }
}

/// The project lists `client`, which needs `middle`, which needs `quick-sum`. The recipe fits version 1 of two.
/// No earlier run has compiled this source.
fn tool() -> Tool {
    let unique = tempfile::tempdir().unwrap();
    let source = source_archive(1, &unique.path().to_string_lossy());
    let digest = source.digest();
    let (client, middle) = (Wheel::pure("client-1", "", &["middle"]), Wheel::pure("middle-1", "", &["Quick.Sum"]));
    let tool = Tool::new([client, middle, wheel(1), wheel(2), source, source_archive(2, "")]);
    tool.declare("dependencies = ['client']");
    tool.project.edit("tool/probe.py", "import importlib,", "import quick_sum, importlib,");
    let recipe = format!(
        r#"
test = "import quick_sum; assert quick_sum.ORIGIN"
versions = {{ "1.0" = "{digest}" }}
edits = [{{ file = "src/core.c", from = "@LANGUAGE@", to = "C" }}]

[[modules]]
name = "quick_sum._core"
compiler = "c"
files = ["src/*.c"]
flags = ['-DVERSION="{{version}}"']
"#
    );
    tool.project.write(RECIPE, recipe);
    tool
}

#[track_caller]
fn assert_stops(failed: Finished, words: &[&str]) {
    let complaint = failed.failed(1);
    let complaint = complaint.split_once("error: ").unwrap().1;
    for word in words {
        assert_contains(complaint, word);
    }
}

const CHAIN: &str = "(required by middle, for client, for the project)";

#[test]
fn a_recipe_is_followed_once_for_the_newest_version_that_it_fits() {
    let tool = tool();
    tool.project.write("tool/executa-wasm.toml", "[modules.tool]\npath = 'tool.wasm'");
    // As Windows saves it.
    tool.project.write(RECIPE, format!("\u{feff}{}", tool.project.read(RECIPE).replace('\n', "\r\n")));
    let mut killed = tool.command().stderr(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(killed.stderr.take().unwrap()).lines();
    assert!(lines.any(|line| line.unwrap().starts_with("Compiling quick_sum._core of quick-sum 1 with zig")));
    killed.kill().unwrap();
    killed.wait().unwrap();

    let builds = [tool.command(), tool.command()].map(|mut build| thread::spawn(move || Finished::of(&mut build)));
    let both = builds.map(|build| build.join().unwrap().stderr).concat();
    assert_eq!(both.matches("Built ").count(), 2, "{both}");
    assert!(both.matches("Compiling quick_sum._core").count() <= 1 && !both.contains("left out"), "{both}");
    assert_eq!(tool.origins("quick_sum"), json!({ "quick_sum": "C 1 1" }));

    tool.asked();
    tool.project.edit(RECIPE, "assert quick_sum.ORIGIN", "assert quick_sum.ORIGIN == 'Rust'");
    assert_stops(tool.build(), &["quick-sum fails its recipe's test", "AssertionError"]);
    assert_eq!(tool.asked(), [""; 0]);
}

#[test]
fn a_package_with_no_recipe_or_of_another_version_stops_the_build() {
    let tool = tool();
    tool.declare("dependencies = ['client', 'quick-sum==2']");
    let words = ["quick-sum 2 (required by the project)", "fits only 1.0", "executa-recipes/quick-sum.toml"];
    assert_stops(tool.build(), &words);

    tool.declare("dependencies = ['client']");
    tool.lock();
    assert_stops(tool.build(), &["quick-sum 2", CHAIN, "change the requirements or the lock"]);

    fs::remove_file(tool.project.path(RECIPE)).unwrap();
    assert_stops(tool.build(), &["imports `quick_sum`", CHAIN, "no recipe", "executa-recipes/quick-sum.toml"]);
}

#[test]
fn a_source_with_another_digest_stops_even_a_program_that_could_do_without_it() {
    let tool = tool();
    tool.project.edit("tool/probe.py", "import quick_sum, ", "import ");
    let (recipe, pinned) = (tool.project.read(RECIPE), "0".repeat(64));
    let digest = recipe.split('"').find(|text| text.len() == pinned.len()).unwrap();
    tool.project.edit(RECIPE, digest, &pinned);
    assert_stops(tool.build(), &["quick-sum 1", CHAIN, digest, &pinned, "check the index"]);
}

#[test]
fn a_missing_compiler_stops_only_a_program_that_needs_the_package() {
    let tool = tool();
    let programs = tool.project.outside("bin");
    fs::create_dir(&programs).unwrap();
    for program in ["componentize-py", "uv", "python3.14"] {
        symlink(which::which(program).unwrap(), programs.join(program)).unwrap();
    }
    let build = || Finished::of(tool.command().env("PATH", env::join_paths([&programs]).unwrap()));
    assert_stops(build(), &["quick-sum 1", CHAIN, "needs zig", "pipx install ziglang"]);
    tool.project.edit(RECIPE, "compiler = \"c\"\nfiles = [\"src/*.c\"]", "compiler = \"rust\"");
    assert_stops(build(), &["quick-sum 1", CHAIN, "needs cargo", "rustup"]);

    tool.project.edit("tool/probe.py", "import quick_sum, ", "import wave, ");
    let standard = "imports = ['wave']\ngives = 'sound'\ntest = ''\nmodules = [{ name = 'a', compiler = 'rust' }]";
    tool.project.write("tool/executa-recipes/sound.toml", standard);
    let built = build();
    assert_eq!(built.code, Some(0), "{}", built.stderr);
    for warning in ["the native code of `quick_sum` is left out", "the module goes without sound"] {
        assert_contains(&built.stderr, warning);
    }
}

#[test]
fn a_mistake_in_a_recipe_is_named() {
    let tool = tool();
    let recipe = tool.project.read(RECIPE);
    for (right, wrong, words) in [
        ("files =", "file =", "unknown field `file`"),
        ("\"c\"", "\"gcc\"", "expected `c` or `rust`"),
        ("\" }\nedits", "0\" }\nedits", "a SHA-256 has 64 hex digits"),
        ("\"src/core.c\"", "\"../core.c\"", "Quick_Sum.toml is wrong"),
        ("\"quick_sum._core\"", "\"../core\"", "is not a module's name"),
        ("src/*.c", "source/*.c", "has no file \"source/*.c\""),
        ("@LANGUAGE@", "@TONGUE@", "src/core.c lacks \"@TONGUE@\""),
        ("-DVERSION", "-DRELEASE", "core.c:6"),
    ] {
        tool.project.write(RECIPE, recipe.replacen(right, wrong, 1));
        assert_stops(tool.build(), &[words]);
    }
}
