//! Compiles the native code that a program needs, of packages and of the standard library, for the interpreter to link.

mod book;
mod c;
mod link;
mod recipe;
mod rust;
mod source;
mod task;

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use anyhow::{Error, Result, anyhow, bail};
use pep440_rs::Version;
use sha2::{Digest, Sha256};

pub(super) use self::book::Book;
use self::book::Page;
use self::recipe::{Compiler, Module, Recipe};
use self::source::WrongDigest;
use self::task::{Release, Task};
use super::interpreter::Extension;
use super::packages::{Installed, Native};
use crate::author::build::job::Job;
use crate::author::build::kept;

#[derive(Default)]
pub(super) struct Followed {
    pub(super) extensions: Vec<Extension>,
    /// The test of each recipe that was followed, by its name.
    pub(super) tests: BTreeMap<String, String>,
    /// Why each other package has no native code. That stops the build only if the program needs it.
    pub(super) obstacles: BTreeMap<String, Obstacle>,
}

pub(super) enum Obstacle {
    NoRecipe,
    /// Its recipe does not fit, or could not be followed.
    Other(Error),
}

/// `imports` has the top-level modules that the program or its packages may import.
pub(super) fn follow(
    job: &Job,
    book: &Book,
    imports: &BTreeSet<&str>,
    installed: Option<&Installed>,
) -> Result<Followed> {
    let mut followed = Followed::default();
    let standard = book.0.iter().filter(|(_, page)| page.recipe.imports.iter().any(|it| imports.contains(&**it)));
    for (name, page) in standard {
        // Earlier releases built such a program with no compiler.
        if let Err(error) = followed.add(&Task { job, name, page, release: None, installed }) {
            let error = fatal_or_not(error, &format!("`{name}`"))?;
            job.warn(&format!("the module goes without {}, which the program may use: {error:#}", page.recipe.gives));
        }
    }
    for native in installed.iter().flat_map(|installed| &installed.native) {
        let Some(page) = book.0.get(&native.name).filter(|page| !page.recipe.versions.is_empty()) else {
            followed.obstacles.insert(native.name.clone(), Obstacle::NoRecipe);
            continue;
        };
        let task = |release| Task { job, name: &native.name, page, release: Some(release), installed };
        if let Err(error) = release(native, &page.recipe).and_then(|release| followed.add(&task(release))) {
            let error = fatal_or_not(error, &native.to_string())?;
            note!("The recipe for {} cannot be followed, so the build tries to do without it", native.name);
            followed.obstacles.insert(native.name.clone(), Obstacle::Other(error));
        }
    }
    Ok(followed)
}

/// A source that is not the pinned one stops any build.
fn fatal_or_not(error: Error, subject: &str) -> Result<Error> {
    if error.is::<WrongDigest>() { Err(error.context(format!("cannot compile {subject}"))) } else { Ok(error) }
}

fn release<'a>(native: &'a Native, recipe: &'a Recipe) -> Result<Release<'a>> {
    if !native.is_from_index {
        bail!("its recipe is for the releases on an index; depend on one of those, and not on a URL or a file");
    }
    let digest = native.version.parse().ok().and_then(|version| recipe.versions.get(&version));
    let unfit = || {
        let versions = Vec::from_iter(recipe.versions.keys().map(Version::to_string)).join(", ");
        let (name, folder) = (&native.name, book::OWN_FOLDER);
        anyhow!(
            "its recipe fits only {versions}; change the requirements or the lock to get one of those, \
             or write a recipe for this version as {folder}/{name}.toml"
        )
    };
    Ok(Release { name: &native.name, version: &native.version, sha256: digest.ok_or_else(unfit)? })
}

impl Obstacle {
    /// With the way out.
    pub(super) fn explain(&self, package: &str) -> String {
        match self {
            Self::NoRecipe => format!(
                "no recipe compiles that for the sandbox; use a package or a version that is plain Python, \
                 import it under `try`, or write a recipe as {}/{package}.toml",
                book::OWN_FOLDER
            ),
            Self::Other(error) => format!("{error:#}"),
        }
    }
}

impl Followed {
    fn add(&mut self, task: &Task<'_>) -> Result<()> {
        let (mut folder, mut extensions) = (None, Vec::new());
        for module in &task.page.recipe.modules {
            let wasm = kept::get(task.job, &cache_name(task, module), || compile(task, module, &mut folder))?;
            extensions.push(Extension { name: module.name.clone(), replaces: module.replaces.clone(), wasm });
        }
        self.extensions.extend(extensions);
        self.tests.insert(task.name.into(), task.page.recipe.test.clone());
        Ok(())
    }
}

/// The source is fetched into `folder` for the first module that needs it, once its compiler is known to be there.
fn compile(task: &Task<'_>, module: &Module, folder: &mut Option<PathBuf>) -> Result<Vec<u8>> {
    let source = || match folder {
        Some(folder) => Ok(folder.clone()),
        None => Ok(folder.insert(source::lay_out(task)?).clone()),
    };
    match module.compiler {
        Compiler::C => c::compile(task, module, source),
        Compiler::Rust => rust::compile(task, module, source),
    }
}

/// Adding a version to a recipe, or changing its test, compiles nothing again.
fn cache_name(task: &Task<'_>, module: &Module) -> String {
    let Page { recipe: Recipe { sources, edits, .. }, files } = task.page;
    let mut hasher = Sha256::new_with_prefix(format!("{:?}", (&task.release, sources, edits, module)));
    let own_files = files.iter().flat_map(|(path, content)| [path.as_str().as_bytes(), content]);
    let settings = match module.compiler {
        Compiler::C => c::settings(),
        Compiler::Rust => rust::settings(),
    };
    for part in own_files.chain(settings).chain(link::FLAGS.map(str::as_bytes)) {
        hasher.update(Sha256::digest(part));
    }
    format!("extension-{:x}", hasher.finalize())
}
