//! A rough reading of a project's sources, which is enough to tell which of them is the program.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use super::package::Package;
use crate::author::build::paths;
use crate::author::language::JS_EXTENSIONS;

/// As they look once spaces are gone and all quotes are double.
#[rustfmt::skip]
const READING_STDIN: [&str; 12] = [
    "process.stdin", "process[\"stdin\"]", "process\").stdin", "{stdin}", "{stdin,", ",stdin}", ",stdin,", "{stdinas",
    "{stdin:input", "\"/dev/stdin\"", "from\"executa\"", "\"wasi:cli/stdin",
];
const TEST_FOLDERS: [&str; 5] = ["test", "tests", "__tests__", "spec", "fixtures"];

pub(super) fn is_code(file: &Path) -> bool {
    let is_declaration = [".d.ts", ".d.mts", ".d.cts"].iter().any(|end| paths::name(file).ends_with(end));
    paths::has_extension(file, &JS_EXTENSIONS) && !is_declaration
}

pub(super) fn is_test(file: &Path, project: &Path) -> bool {
    let mut words = paths::name(file).split(['.', '_', '-']);
    let mut folders = file.strip_prefix(project).into_iter().flatten();
    words.any(|word| word == "test" || word == "spec")
        || folders.any(|folder| TEST_FOLDERS.iter().any(|name| folder == *name))
}

/// The file that Node.js, or a tool for TypeScript, runs for `path`.
pub(super) fn resolve(path: &Path) -> Option<PathBuf> {
    let by_main = || {
        let package = Package::read(path).ok()?;
        let main = paths::follow(path, package.fields["main"].as_str()?);
        as_file(&main).or_else(|| as_file(&main.join("index")))
    };
    as_file(path).or_else(by_main).or_else(|| as_file(&path.join("index")))
}

fn as_file(path: &Path) -> Option<PathBuf> {
    let extended = JS_EXTENSIONS.iter().map(|extension| path.with_added_extension(extension));
    [path.to_owned()].into_iter().chain(extended).chain(typed_twin(path)).find(|file| file.is_file())
}

/// The TypeScript file that compiles to a file of this name.
pub(super) fn typed_twin(file: &Path) -> Option<PathBuf> {
    let extension = file.extension()?.to_str()?.strip_suffix("js")?;
    Some(file.with_extension(format!("{extension}ts")))
}

/// Whether it reads stdin, itself or through a file that it imports.
pub(super) fn serves(entry: &Path) -> bool {
    let (mut seen, mut waiting) = (BTreeSet::new(), vec![entry.to_owned()]);
    while let Some(file) = waiting.pop() {
        if seen.insert(file.clone()) {
            if reads_stdin(&file) {
                return true;
            }
            waiting.extend(imports(&file));
        }
    }
    false
}

pub(super) fn reads_stdin(file: &Path) -> bool {
    let code: String = code(file).split_whitespace().collect();
    READING_STDIN.iter().any(|words| code.contains(words))
}

/// Those by a relative path.
pub(super) fn imports(file: &Path) -> Vec<PathBuf> {
    let (code, folder) = (code(file), file.parent().unwrap_or(file));
    let pieces = Vec::from_iter(code.split('"'));
    let is_import = |before: &str| {
        ["from", "import", "require"].iter().any(|word| before.trim_end_matches(['(', ' ', '\n']).ends_with(word))
    };
    let named = pieces.windows(2).filter(|pair| pair[1].starts_with('.') && is_import(pair[0]));
    named.filter_map(|pair| resolve(&paths::follow(folder, pair[1]))).filter(|file| is_code(file)).collect()
}

/// Without the lines that are comments, and with one kind of quote.
fn code(file: &Path) -> String {
    let text = String::from_utf8_lossy(&fs::read(file).unwrap_or_default()).replace(['\'', '`'], "\"");
    let is_comment = |line: &str| line.starts_with("//") || line.starts_with('*') || line.starts_with("/**");
    text.lines().filter(|line| !is_comment(line.trim_start())).collect::<Vec<_>>().join("\n")
}
