//! The patterns of `include` and `exclude`.

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, ensure};
use globset::{GlobBuilder, GlobMatcher};

use crate::author::build::paths;

const WILDCARDS: [char; 4] = ['*', '?', '[', '{'];

/// Matches a path, and all that is below it.
pub(super) struct Glob {
    /// The pattern's start, which has no wildcard.
    pub(super) base: PathBuf,
    rest: Option<GlobMatcher>,
    /// As in a shell, a wildcard reaches hidden files only if the pattern spells the dot.
    pub(super) names_hidden: bool,
}

impl Glob {
    pub(super) fn to_include(project: &Path, pattern: &str) -> Result<Self> {
        Self::new("include", project, pattern, pattern.contains(WILDCARDS))
    }

    pub(super) fn to_exclude(project: &Path, pattern: &str) -> Result<Self> {
        Self::new("exclude", project, pattern, true)
    }

    /// With `floats`, a lone name matches at any depth, as it does in `.gitignore`.
    fn new(key: &str, project: &Path, written: &str, floats: bool) -> Result<Self> {
        let pattern = written.trim().replace('\\', "/");
        ensure!(!pattern.is_empty(), "`{key}` has an empty pattern; remove it");
        ensure!(!pattern.starts_with('!'), "`{key}` has {written:?}, but `!` means nothing here; use the other list");
        let pattern = pattern.trim_end_matches('/');
        let is_lone_name = !pattern.contains('/') && !matches!(pattern, "." | "..");
        let mut parts: Vec<_> = pattern.split('/').filter(|part| !part.is_empty()).collect();
        if floats && is_lone_name {
            parts.insert(0, "**");
        }
        while parts.pop_if(|last| *last == "**").is_some() {}
        let (base, rest) =
            parts.split_at(parts.iter().position(|part| part.contains(WILDCARDS)).unwrap_or(parts.len()));
        let matcher = (!rest.is_empty()).then(|| GlobBuilder::new(&rest.join("/")).literal_separator(true).build());
        let matcher = matcher.transpose().map_err(|error| anyhow!("`{key}` has {written:?}: {}", error.kind()))?;
        Ok(Self {
            base: paths::follow(project, &base.join("/")),
            rest: matcher.map(|glob| glob.compile_matcher()),
            names_hidden: rest.iter().any(|part| part.starts_with('.')),
        })
    }

    pub(super) fn matches(&self, path: &Path) -> bool {
        let Ok(below) = path.strip_prefix(&self.base) else { return false };
        let mut ways = below.ancestors().filter(|way| !way.as_os_str().is_empty());
        self.rest.as_ref().is_none_or(|rest| ways.any(|way| rest.is_match(way)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn patterns_match_as_people_expect() {
        for (pattern, matched, missed) in [
            ("*.csv", "/a/p/deep/x.csv", "/a/x.csv"),
            ("tests/", "/a/p/pkg/tests/x.py", "/a/p/tests.py"),
            ("/tests", "/a/p/tests/x.py", "/a/p/pkg/tests/x.py"),
            ("./fixtures/**", "/a/p/fixtures/b/c", "/a/p/pkg/fixtures/c"),
            (r"data\*.{db,bin}", "/a/p/data/x.db", "/a/p/data/old/x.db"),
            ("../lib/**/*.md", "/a/lib/docs/x.md", "/a/p/x.md"),
        ] {
            let glob = Glob::to_exclude(Path::new("/a/p"), pattern).unwrap();
            assert!(glob.matches(Path::new(matched)) && !glob.matches(Path::new(missed)), "{pattern}");
        }
    }
}
