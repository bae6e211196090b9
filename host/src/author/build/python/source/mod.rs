//! What can be told from a Python file without running it. All of it is a guess, which the config can overrule.

mod climbs;
mod tokens;

use std::path::{Path, PathBuf};

pub(super) use self::climbs::Climb;
use self::tokens::Token::{self, End, Mark, Text, Word};
use crate::author::build::paths;

/// A longer string is no file's name, and no URL worth suggesting.
const MAX_TEXT_BYTES: usize = 512;
const SDK: &str = "executa";

#[derive(Default)]
pub(super) struct Source {
    pub(super) path: PathBuf,
    /// What it may import, as `a/b` for `a.b`. A relative import gives an absolute path.
    pub(super) imports: Vec<PathBuf>,
    pub(super) reads_stdin: bool,
    /// It calls `input`, which more often asks a person than Anna.
    pub(super) prompts: bool,
    pub(super) has_main_guard: bool,
    pub(super) changes_import_path: bool,
    /// Its short strings that have no spaces.
    pub(super) texts: Vec<String>,
    /// The environment variables that it reads.
    pub(super) variables: Vec<String>,
    pub(super) climbs: Vec<Climb>,
}

impl Source {
    pub(super) fn read(path: &Path, bytes: &[u8]) -> Self {
        let text = encoding_rs::UTF_8.decode(bytes).0;
        let tokens = tokens::of(&text);
        let mut source = Self { path: path.to_owned(), ..Self::default() };
        for at in 0..tokens.len() {
            source.notice(at.checked_sub(1).map_or(End, |before| tokens[before]), &tokens[at..]);
        }
        source.variables = variables(&tokens);
        if tokens.contains(&Word("__file__")) {
            source.climbs = climbs::found_in(&tokens);
        }
        source
    }

    /// The path that an import of it spells out.
    pub(super) fn module_path(&self) -> PathBuf {
        match self.path.parent() {
            Some(package) if self.path.ends_with("__init__.py") => package.to_owned(),
            _ => self.path.with_extension(""),
        }
    }

    pub(super) fn top_level_imports(&self) -> impl Iterator<Item = &str> {
        self.imports.iter().filter(|import| import.is_relative()).filter_map(|import| import.iter().next()?.to_str())
    }

    pub(super) fn imports_sdk(&self) -> bool {
        self.imports.iter().any(|import| import == Path::new(SDK))
    }

    pub(super) fn has_relative_import(&self) -> bool {
        self.imports.iter().any(|import| import.is_absolute())
    }

    pub(super) fn names_file(&self, name: &str) -> bool {
        self.texts.iter().any(|text| text.rsplit(['/', '\\']).next() == Some(name))
    }

    pub(super) fn is_test_of(&self, project: &Path) -> bool {
        let name = paths::name(&self.path);
        let mut folders = self.path.strip_prefix(project).into_iter().flatten();
        (name.starts_with("test_") || name.ends_with("_test.py") || name == "conftest.py")
            || folders.any(|folder| folder == "tests" || folder == "test")
    }

    fn notice(&mut self, before: Token<'_>, tokens: &[Token<'_>]) {
        let starts_statement = matches!(before, End | Mark(':'));
        match tokens {
            [Word("import" | "from"), ..] if starts_statement => self.note_imports(tokens),
            [Word("import_module" | "__import__" | "run_module"), Mark('('), Text(name), ..] => {
                self.imports.push(name.split('.').collect());
            }
            // These functions of `shutil`, `fileinput` and `zipfile` import what they need.
            [Word("make_archive" | "unpack_archive" | "hook_compressed" | "ZIP_BZIP2" | "ZIP_LZMA"), ..] => {
                self.imports.extend(["bz2", "lzma"].map(PathBuf::from));
            }
            [Word(sys), Mark('.'), Word("stdin" | "__stdin__"), ..] if sys.ends_with("sys") => self.reads_stdin = true,
            [Word("open" | "fdopen" | "FileIO"), Mark('('), Word("0") | Text("/dev/stdin"), ..]
            | [Word("os"), Mark('.'), Word("read"), Mark('('), Word("0"), ..]
            | [Word("fileinput"), Mark('.'), ..] => self.reads_stdin = true,
            [Word("input"), Mark('('), ..] if !matches!(before, Mark('.') | Word("def")) => self.prompts = true,
            [Word("__name__"), Mark('='), Mark('='), Text("__main__"), ..] => self.has_main_guard = true,
            [Word("sys"), Mark('.'), Word("path"), ..] | [Word("addsitedir"), ..] => self.changes_import_path = true,
            [Text(text), ..] if text.len() <= MAX_TEXT_BYTES && !text.contains(' ') => {
                self.texts.push((*text).to_owned());
            }
            _ => {}
        }
    }

    fn note_imports(&mut self, tokens: &[Token<'_>]) {
        let statement = tokens.split(|token| *token == End).next().unwrap_or_default();
        let Some(at) = statement.iter().position(|token| *token == Word("import")) else { return };
        let from = statement.get(1..at).unwrap_or_default();
        let dots = from.iter().take_while(|token| **token == Mark('.')).count();
        let mut package = self.path.ancestors().nth(dots).filter(|_| dots > 0).unwrap_or(Path::new("")).to_owned();
        self.note_module(&mut package, from);
        for member in statement[at + 1..].split(|token| *token == Mark(',')) {
            self.reads_stdin |= from == [Word("sys")] && member.contains(&Word("stdin"));
            self.note_module(&mut package.clone(), member);
        }
    }

    /// Importing `a.b` imports `a` too.
    fn note_module(&mut self, path: &mut PathBuf, dotted: &[Token<'_>]) {
        for token in dotted.iter().take_while(|token| **token != Word("as")) {
            if let Word(name) = token {
                path.push(name);
                self.imports.push(path.clone());
            }
        }
    }
}

fn variables(tokens: &[Token<'_>]) -> Vec<String> {
    let read_at = |at| match &tokens[at..] {
        [Word("getenv"), Mark('('), Text(name), ..]
        | [Word("environ"), Mark('['), Text(name), ..]
        | [Word("environ"), Mark('.'), Word("get"), Mark('('), Text(name), ..] => vec![(*name).to_owned()],
        // An f-string holds code.
        [Text(text), ..] if text.len() <= MAX_TEXT_BYTES && text.contains("{os.") => variables(&tokens::of(text)),
        _ => Vec::new(),
    };
    (0..tokens.len()).flat_map(read_at).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> Source {
        Source::read(Path::new("/p/pkg/m.py"), text.as_bytes())
    }

    #[test]
    fn imports_are_found_in_every_form() {
        let source = read("\u{feff}import a.b as c, d\nif x: from ..e import (f as g,\n h)\nyield from i\n# import j");
        assert_eq!(source.imports, ["a", "a/b", "d", "/p/e", "/p/e/f", "/p/e/h"].map(PathBuf::from));
    }

    #[test]
    fn only_code_reads_stdin() {
        for text in ["for l in sys.stdin: 0", "from sys import argv, stdin", "os.read(0, 9)", "open(0)"] {
            assert!(read(text).reads_stdin, "{text}");
        }
        for text in ["'''for l in sys.stdin'''", "# sys.stdin", "patch('sys.stdin')", "child.stdin.write(a)"] {
            assert!(!read(text).reads_stdin, "{text}");
        }
    }

    proptest::proptest! {
        #![proptest_config(crate::seeded(2048))]

        #[test]
        fn no_text_panics(text in r#"(import |from |__file__|Path|\.parents|x=|[0-9é.,/()\[\]'"\\#\r\n ]){0,16}"#) {
            read(&text);
        }
    }
}
