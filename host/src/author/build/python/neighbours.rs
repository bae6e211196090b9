//! What a program uses outside its project without declaring it, such as `Path(__file__).parents[2] / "sdk"`.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::source::Source;
use super::sources::Sources;
use super::start::Start;
use crate::author::build::files::Selection;
use crate::author::build::paths;
use crate::author::build::project::Project;

/// A path that a program spells, by way of the folder `turn`.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Use {
    target: PathBuf,
    turn: PathBuf,
}

pub(super) fn add(
    project: &Project,
    start: &Start,
    selection: &mut Selection<'_>,
    sources: &mut Sources,
) -> Result<()> {
    let mut seen = BTreeSet::new();
    loop {
        let mut uses = uses(project, &sources.used_by(start.files(sources)));
        uses.retain(|found| seen.insert((found.target.clone(), found.turn.clone())));
        if uses.is_empty() {
            return Ok(());
        }
        for Use { target, turn } in uses {
            selection.add_used_path(&target, &turn)?;
        }
        sources.update(selection.files());
    }
}

/// Those that exist, and that lead out of the project without taking in all of it.
fn uses(project: &Project, used: &[&Source]) -> BTreeSet<Use> {
    let top_level = |import: &&PathBuf| import.is_relative() && import.iter().count() == 1;
    let imports: BTreeSet<_> = used.iter().flat_map(|source| &source.imports).filter(top_level).collect();
    let mut uses = BTreeSet::new();
    for source in used {
        for (turn, target) in ways(project, source).filter(|(turn, _)| !turn.starts_with(&project.dir)) {
            let mut targets = vec![target.clone()];
            if project.dir.starts_with(&target) && target != project.dir {
                // Of a folder above the project, only the modules are wanted.
                let modules = imports.iter().filter(|_| source.changes_import_path).map(|name| target.join(name));
                targets = modules.flat_map(|module| [module.with_extension("py"), module]).collect();
                targets.retain(|module| *module == project.dir || !project.dir.starts_with(module));
            }
            uses.extend(targets.into_iter().filter(|it| it.exists()).map(|target| Use { target, turn: turn.clone() }));
        }
    }
    uses
}

/// Each path's turning point and its end.
fn ways<'a>(project: &'a Project, source: &'a Source) -> impl Iterator<Item = (PathBuf, PathBuf)> + 'a {
    let from_file = source.climbs.iter().filter_map(|climb| {
        let turn = source.path.ancestors().nth(climb.up)?;
        Some((turn.to_owned(), turn.join(climb.down.join("/"))))
    });
    // Natively the program starts in the project's folder.
    let from_start = source.texts.iter().filter(|text| text.starts_with("../")).filter_map(|text| {
        let steps = Path::new(text).iter().take_while(|name| *name == "..").count();
        Some((project.dir.ancestors().nth(steps)?.to_owned(), paths::follow(&project.dir, text)))
    });
    from_file.chain(from_start)
}
