//! Adds to a project's own files those that its program was found to use.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::{Result, bail};

use super::entry::OUTPUT_FOLDERS;
use super::package;
use super::tool::{SpelledPath, Trace};
use crate::author::build::files::Selection;
use crate::author::build::paths;
use crate::author::build::project::Project;

pub(super) fn add_used(project: &Project, trace: &Trace, selection: &mut Selection<'_>) -> Result<()> {
    for folder in trace.linked.iter().filter(|folder| **folder != project.dir) {
        selection.add_folder(folder)?;
    }
    let mut generated = BTreeSet::new();
    for file in &trace.reached {
        if !selection.holds(file) && selection.why_left_out(file).is_none() {
            selection.add_imported(file)?;
        }
        let output = file.ancestors().skip(1).find(|folder| is_output_of_a_package(folder));
        generated.extend(output.filter(|_| !selection.holds(file) && selection.is_ignored(file)));
    }
    generated.into_iter().try_for_each(|folder| selection.add_generated(folder))?;
    trace.paths.iter().try_for_each(|path| add_spelled(project, path, selection))?;
    trace.folders.iter().try_for_each(|folder| selection.reach(folder))?;
    selection.add_named_outputs(|name| names_file(trace, name))
}

pub(super) fn names_file(trace: &Trace, name: &str) -> bool {
    let mut texts = trace.texts.iter().chain(trace.paths.iter().map(|path| &path.down));
    texts.any(|text| text.rsplit(['/', '\\']).next() == Some(name))
        || trace.reached.iter().any(|file| paths::name(file) == name)
}

/// Names what the program imports and the rules leave out.
pub(super) fn check_imports(project: &Project, entry: &Path, trace: &Trace, selection: &Selection<'_>) -> Result<()> {
    let why = |file| selection.why_left_out(file).unwrap_or("outside the project");
    if !selection.holds(entry) && !package::is_in_node_modules(entry) {
        let (shown, why) = (project.show(entry), why(entry));
        bail!(
            "the entry {shown} is not among the module's files ({why}); correct `include` or `exclude` in the config"
        );
    }
    for file in trace.reached.iter().filter(|file| !selection.holds(file)) {
        let (shown, why) = (project.show(file), why(file));
        note!(
            "warning: the program imports {shown}, which is left out ({why}). \
             If every user of the module may read it, put this in the config: include = [{shown:?}]"
        );
    }
    Ok(())
}

fn is_output_of_a_package(folder: &Path) -> bool {
    OUTPUT_FOLDERS.contains(&paths::name(folder)) && folder.with_file_name(package::FILE_NAME).is_file()
}

/// Takes what lies outside the project, unless that would take in all of it.
fn add_spelled(project: &Project, path: &SpelledPath, selection: &mut Selection<'_>) -> Result<()> {
    let Some(turn) = path.file.ancestors().nth(path.up).filter(|turn| !turn.starts_with(&project.dir)) else {
        return Ok(());
    };
    let target = paths::follow(turn, &path.down);
    let is_above = project.dir.starts_with(&target) && target != project.dir;
    if is_above || package::is_in_node_modules(&target) || !target.exists() {
        return Ok(());
    }
    selection.add_used_path(&target, turn)
}
