//! The rules of the source tree: no files import each other in a circle, and each folder uses only those before it.
//!
//! A file uses the one that defines a name, however many `pub use` lie between them. Unit tests are left out.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use walkdir::WalkDir;

use crate::support::repository;

/// Such as `["super", "json", "Json"]`.
type Path<'a> = Vec<&'a str>;
/// Each file, with the files that it uses.
type Uses<'a> = BTreeMap<&'a str, BTreeSet<&'a str>>;

#[derive(Default)]
struct Module<'a> {
    file: &'a str,
    /// Where each name that a `use` brings in comes from.
    imports: BTreeMap<&'a str, Path<'a>>,
    mentions: Vec<Path<'a>>,
}

impl<'a> Module<'a> {
    fn read(file: &'a str, text: &'a str) -> Self {
        let (mut module, tokens) = (Self { file, ..Self::default() }, tokens(text));
        let mut rest = &tokens[..];
        while !rest.is_empty() {
            let (is_import, is_public);
            (is_import, is_public, rest) = match rest {
                ["pub" | ")", "use", tree @ ..] => (true, true, tree),
                ["use", tree @ ..] => (true, false, tree),
                [".", _member, after @ ..] => (false, false, after),
                _ => (false, false, rest),
            };
            for (name, path) in take_paths(&mut rest, Vec::new()) {
                // To pass on a child's name is not to use it.
                let only_passes_on = is_public && !["crate", "super"].contains(&path[0]);
                module.mentions.extend((!only_passes_on).then(|| path.clone()));
                module.imports.extend(is_import.then_some((name, path)));
            }
        }
        module
    }
}

/// The words, the `::` and the other marks, without comments and unit tests.
fn tokens(text: &str) -> Vec<&str> {
    let code = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
    let mut tokens = Vec::new();
    for mut rest in code.lines().flat_map(|line| line.split_whitespace().take_while(|word| !word.starts_with("//"))) {
        while let Some(first) = rest.chars().next() {
            let word = rest.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(rest.len());
            let token;
            (token, rest) = rest.split_at(if rest.starts_with("::") { 2 } else { word.max(first.len_utf8()) });
            tokens.push(token);
        }
    }
    tokens
}

/// Takes one token, one path or a tree such as `a::{b, c as d}`. Gives each path with the name that it goes by.
fn take_paths<'a>(tokens: &mut &[&'a str], mut path: Path<'a>) -> Vec<(&'a str, Path<'a>)> {
    while let [name, "::", rest @ ..] = *tokens {
        path.push(name);
        *tokens = rest;
    }
    let Some(&last) = tokens.split_off_first() else { return Vec::new() };
    if last == "{" && !path.is_empty() {
        let mut found = Vec::new();
        while !matches!(tokens, [] | ["}", ..]) {
            found.extend(take_paths(tokens, path.clone()));
            *tokens = tokens.strip_prefix(&[","]).unwrap_or(tokens);
        }
        tokens.split_off_first();
        return found;
    }
    if last != "self" || path.is_empty() {
        path.push(last);
    }
    let mut name = path[path.len() - 1];
    if let ["as", alias, rest @ ..] = *tokens {
        (name, *tokens) = (alias, rest);
    }
    vec![(name, path)]
}

/// The file that defines the item at `path`. A mere module has none, and another crate's item counts as local.
fn definer<'a>(modules: &BTreeMap<Path<'a>, Module<'a>>, mut at: Path<'a>, path: &[&'a str]) -> Option<&'a str> {
    for (index, &name) in path.iter().enumerate() {
        match name {
            "crate" => at.clear(),
            "super" => _ = at.pop(),
            "self" => {}
            _ if modules.contains_key(&[&at[..], &[name]].concat()) => at.push(name),
            _ => match modules[&at].imports.get(name).filter(|origin| origin[0] != name) {
                Some(origin) => return definer(modules, at, &[origin, &path[index + 1..]].concat()),
                None => return Some(modules[&at].file),
            },
        }
    }
    None
}

fn uses<'a>(sources: &[(&'a str, &'a str)]) -> Uses<'a> {
    let path_of = |file: &'a str| file.trim_end_matches(".rs").split('/').filter(|name| !["mod", "lib"].contains(name));
    let modules = sources.iter().map(|&(file, text)| (path_of(file).collect(), Module::read(file, text)));
    let modules: BTreeMap<Path, _> = modules.collect();
    let uses = modules.iter().map(|(at, module)| {
        let used = module.mentions.iter().filter_map(|path| definer(&modules, at.clone(), path));
        (module.file, used.filter(|file| *file != module.file).collect())
    });
    uses.collect()
}

/// Each group of files that all lead to one another.
fn circles<'a>(uses: &Uses<'a>) -> BTreeSet<Vec<&'a str>> {
    let reached_from = |file| {
        let (mut reached, mut pending) = (BTreeSet::new(), vec![file]);
        while let Some(file) = pending.pop() {
            pending.extend(uses[file].iter().filter(|used| reached.insert(**used)));
        }
        reached
    };
    let reach: Uses = uses.keys().map(|&file| (file, reached_from(file))).collect();
    let circle_of = |file| Vec::from_iter(reach[file].iter().copied().filter(|other| reach[other].contains(file)));
    uses.keys().copied().map(circle_of).filter(|circle| !circle.is_empty()).collect()
}

/// Each file that uses one of a folder which `lib` declares after its own, with that one.
fn uses_of_later_folders<'a>(uses: &Uses<'a>, lib: &str) -> Vec<(&'a str, &'a str)> {
    let rank = |file: &str| lib.find(&format!("mod {};", file.split(['/', '.']).next().unwrap()));
    let pairs = uses.iter().flat_map(|(&file, used)| used.iter().map(move |&used| (file, used)));
    pairs.filter(|(file, used)| rank(file).zip(rank(used)).is_some_and(|(own, other)| own < other)).collect()
}

#[test]
fn the_hosts_files_use_each_other_in_one_direction() {
    let root = repository().join("host/src");
    let files = WalkDir::new(&root).into_iter().map(|entry| entry.unwrap().into_path());
    let files = files.filter(|file| file.extension().is_some_and(|it| it == "rs") && !file.ends_with("tests.rs"));
    let texts: BTreeMap<_, _> = files
        .map(|file| (file.strip_prefix(&root).unwrap().display().to_string(), fs::read_to_string(&file).unwrap()))
        .collect();
    let uses = uses(&Vec::from_iter(texts.iter().map(|(file, text)| (file.as_str(), text.as_str()))));

    let circles = circles(&uses).into_iter().map(|files| format!("a circle: {}", files.join(", ")));
    let upward = uses_of_later_folders(&uses, &texts["lib.rs"]).into_iter();
    let upward = upward.map(|(file, used)| format!("{file} uses {used}, whose folder comes later in lib.rs"));
    let faults = Vec::from_iter(circles.chain(upward));
    assert!(faults.is_empty(), "in host/src:\n{}", faults.join("\n"));
}

#[test]
fn the_checker_finds_circles_and_uses_of_later_folders() {
    let lib = "mod low; mod high;";
    let uses = uses(&[
        ("lib.rs", lib),
        ("low/mod.rs", "mod a; mod b; mod c; mod d; pub use a::A; pub(crate) use self::d::D; const MAX: u8 = 1;"),
        ("low/a.rs", "use super::{MAX, b::{self as bee}}; pub struct A(bee::B);"),
        ("low/b.rs", "pub struct B(crate::low::c::C);"),
        ("low/c.rs", "use super::{\n    A,\n    D,\n};"),
        ("low/d.rs", "pub struct D(crate::high::High); // super::A\n#[cfg(test)]\nmod tests { use crate::low::A; }"),
        ("high/mod.rs", "mod child; pub use child::Child; pub struct High(Child);"),
        ("high/child.rs", "pub(in crate::high) struct Child(super::High);"),
    ]);
    let expected = [vec!["high/child.rs", "high/mod.rs"], vec!["low/a.rs", "low/b.rs", "low/c.rs"]];
    assert_eq!(circles(&uses), expected.into());
    assert_eq!(uses_of_later_folders(&uses, lib), [("low/d.rs", "high/mod.rs")]);
}
