//! Why a program cannot be built, with the file, the cause and the fix.

use anyhow::{Result, bail};

use super::package::{self, Package};
use super::tool::{Problem, ProblemKind};
use crate::author::build::project::Project;
use crate::log::clean;

/// The rest are counted.
const MAX_SHOWN: usize = 10;

pub(super) fn report(project: &Project, problems: &[Problem]) -> Result<()> {
    let mut shown = Vec::from_iter(problems.iter().take(MAX_SHOWN).map(|problem| describe(project, problem)));
    match problems.len() {
        0 => Ok(()),
        1 => bail!("{}", shown[0]),
        count => {
            shown.extend((count > MAX_SHOWN).then(|| format!("and {} more", count - MAX_SHOWN)));
            bail!("the program has {count} problems:\n{}", shown.join("\n"))
        }
    }
}

/// A package that an import names and that is not installed, with the package.json that the import falls under.
pub(super) fn missing_package(problem: &Problem) -> Option<(&str, Option<Package>)> {
    let name = package::name_in(problem.specifier.as_deref().filter(|_| problem.kind == ProblemKind::Unresolved)?)?;
    let is_missing = package::installed(problem.file.parent()?, name).is_none();
    is_missing.then(|| (name, Package::around(&problem.file).ok().flatten()))
}

fn describe(project: &Project, problem: &Problem) -> String {
    let line = problem.line.map(|line| format!(":{line}")).unwrap_or_default();
    let cause = Vec::from_iter(problem.message.trim_end().trim_end_matches('.').lines().map(clean)).join("\n");
    format!("{}{line}: {cause}\n    {}", project.show(&problem.file), fix(problem))
}

fn fix(problem: &Problem) -> String {
    let is_in_package = package::is_in_node_modules(&problem.file);
    let is_of_package = problem.specifier.as_deref().and_then(package::name_in).is_some();
    match (problem.kind, missing_package(problem)) {
        (ProblemKind::Addon, _) => {
            "A native addon cannot run in the sandbox. Use a package in plain JavaScript, or load this one under `try`"
                .into()
        }
        (_, _) if is_in_package => "Remove node_modules and build again, or use another version of that package".into(),
        (ProblemKind::Syntax, _) => "Correct it, and build again".into(),
        (_, Some((name, Some(package)))) if package.lists(name) => {
            format!("It is not in node_modules. Run `npm install` in {}", package.folder.display())
        }
        (_, Some((name, _))) => format!("Correct the name, or add the package with `npm install {}`", clean(name)),
        (_, None) if is_of_package => "Correct the path, or build that package if its files are generated".into(),
        (_, None) => "Correct the path, or create the file".into(),
    }
}
