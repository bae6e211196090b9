//! The recipes that a build knows: those of `runtimes/python/recipes`, and the project's own, which win.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use include_dir::{Dir, include_dir};

use super::recipe::Recipe;
use crate::author::build::paths;
use crate::author::build::project::Project;
use crate::author::build::python::packages::{Fitting, normalize};
use crate::author::build::python::pyproject::read_text;
use crate::author::build::trees::{self, Tree};
use crate::protocol::RelativePath;

/// In the project's folder.
pub(in super::super) const OWN_FOLDER: &str = "executa-recipes";

static BUILT_IN: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/../runtimes/python/recipes");

/// By the name of the package, in its one spelling.
pub(in super::super) struct Book(pub(super) BTreeMap<String, Page>);

pub(super) struct Page {
    pub(super) recipe: Recipe,
    /// Those in the folder that is named as the recipe is. They are laid over the source.
    pub(super) files: Tree,
}

impl Book {
    pub(in super::super) fn read(project: &Project) -> Result<Self> {
        let mut pages = built_in()?;
        for entry in fs::read_dir(project.dir.join(OWN_FOLDER)).into_iter().flatten() {
            let path = entry?.path();
            if !paths::has_extension(&path, &["toml"]) || paths::name(&path).starts_with('.') {
                continue;
            }
            let text = read_text(&path)?.unwrap_or_default();
            let recipe =
                Recipe::parse(&text).with_context(|| format!("the recipe {} is wrong", project.show(&path)))?;
            let folder = path.with_extension("");
            let files = trees::read(&folder)?;
            project.note_used(files.keys().map(|file| folder.join(file.as_str())).chain([path]));
            pages.insert(normalize(paths::name(&folder)), Page { recipe, files });
        }
        Ok(Self(pages))
    }

    pub(in super::super) fn fitting(&self) -> Fitting {
        let of_packages = self.0.iter().filter(|(_, page)| !page.recipe.versions.is_empty());
        of_packages.map(|(name, page)| (name.clone(), page.recipe.versions.keys().cloned().collect())).collect()
    }
}

fn built_in() -> Result<BTreeMap<String, Page>> {
    let page = |path: &Path, text: &str| {
        let folder = path.with_extension("");
        let files = BUILT_IN.get_dir(&folder).into_iter().flat_map(Dir::files);
        let files = files.map(|file| Ok((RelativePath::portable(paths::name(file.path()))?, file.contents().to_vec())));
        let page = Page { recipe: Recipe::parse(text)?, files: files.collect::<Result<_>>()? };
        Ok((paths::name(&folder).to_owned(), page))
    };
    BUILT_IN.files().map(|file| page(file.path(), file.contents_utf8().unwrap_or_default())).collect()
}
