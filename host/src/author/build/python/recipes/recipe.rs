//! A recipe's file, as checked types. docs/python.md describes its keys.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, ensure};
use pep440_rs::Version;
use serde::de::Error;
use serde::{Deserialize, Deserializer};

use crate::protocol::RelativePath;

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Recipe {
    /// Of a package, each with the digest of its source archive.
    #[serde(default)]
    pub(super) versions: BTreeMap<Version, Sha256Hex>,
    /// For a part of the standard library: the modules whose import calls for it.
    #[serde(default)]
    pub(super) imports: BTreeSet<String>,
    /// What such a part adds, for the warning that it is left out.
    #[serde(default)]
    pub(super) gives: String,
    pub(super) test: String,
    /// By the folder that each is unpacked as.
    #[serde(default)]
    pub(super) sources: BTreeMap<Inside, Source>,
    #[serde(default)]
    pub(super) edits: Vec<Edit>,
    pub(super) modules: Vec<Module>,
}

/// Another project's code, in an archive of PyPI or a crate.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Source {
    pub(super) pypi: Option<String>,
    #[serde(rename = "crate")]
    pub(super) crate_name: Option<String>,
    pub(super) version: String,
    pub(super) sha256: Sha256Hex,
    pub(super) folder: Option<Inside>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Edit {
    pub(super) file: Inside,
    pub(super) into: Option<Inside>,
    pub(super) from: String,
    pub(super) to: String,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Module {
    /// As it is imported.
    pub(super) name: String,
    pub(super) compiler: Compiler,
    #[serde(default)]
    pub(super) files: Vec<String>,
    #[serde(default)]
    pub(super) exclude: Vec<String>,
    #[serde(default)]
    pub(super) flags: Vec<String>,
    /// The interpreter's functions whose names start like this lead to their namesakes here.
    pub(super) replaces: Option<String>,
}

#[derive(Clone, Copy, Debug, Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
pub(super) enum Compiler {
    C,
    Rust,
}

/// In lower case.
#[derive(Debug)]
pub(super) struct Sha256Hex(pub(super) String);

/// A path that stays within the folder in which a recipe is followed.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Inside(pub(super) RelativePath);

impl Recipe {
    pub(super) fn parse(text: &str) -> Result<Self> {
        let recipe: Self = toml::from_str(text)?;
        ensure!(
            recipe.versions.is_empty() != recipe.imports.is_empty(),
            "it needs a table `[versions]`, with a line \"VERSION\" = \"SHA-256\" for each version, and then no `imports`"
        );
        ensure!(!recipe.modules.is_empty(), "it needs a `[[modules]]` for each compiled module");
        for (folder, source) in &recipe.sources {
            let folder = folder.0.as_str();
            ensure!(source.pypi.is_some() != source.crate_name.is_some(), "`sources.{folder}` needs `pypi` or `crate`");
        }
        ensure!(recipe.edits.iter().all(|edit| !edit.from.is_empty()), "an edit needs the text to replace, in `from`");
        recipe.modules.iter().try_for_each(Module::check)?;
        Ok(recipe)
    }
}

impl Module {
    fn check(&self) -> Result<()> {
        let name = &self.name;
        let is_word = |word: &str| !word.is_empty() && word.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        ensure!(name.split('.').all(is_word), "{name:?} is not a module's name, such as \"PIL._imaging\"");
        match self.compiler {
            Compiler::C => ensure!(!self.files.is_empty(), "`{name}` needs `files`, such as [\"src/*.c\"]"),
            Compiler::Rust => ensure!(
                self.files.is_empty() && self.exclude.is_empty(),
                "Cargo chooses the files of `{name}`; remove `files` and `exclude`"
            ),
        }
        Ok(())
    }
}

impl<'de> Deserialize<'de> for Sha256Hex {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = String::deserialize(deserializer)?.to_lowercase();
        // As lock files and indexes write it.
        let digits = text.trim().trim_start_matches("sha256:").trim_start_matches("sha256=");
        hex::decode_to_slice(digits, &mut [0; 32]).map_err(|_| D::Error::custom("a SHA-256 has 64 hex digits"))?;
        Ok(Self(digits.into()))
    }
}

impl<'de> Deserialize<'de> for Inside {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = String::deserialize(deserializer)?.replace('\\', "/");
        RelativePath::portable(text.trim_start_matches("./").trim_end_matches('/')).map(Self).map_err(D::Error::custom)
    }
}
