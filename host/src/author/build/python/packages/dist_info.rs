//! The `.dist-info` folder of a local project, for `importlib.metadata`.

use std::collections::BTreeMap;

use anyhow::Result;

use super::project::Project;
use crate::protocol::RelativePath;

/// For a version that only a run of the build backend could tell, such as one from git's tags.
pub(super) const UNKNOWN_VERSION: &str = "0+unknown";

pub(super) fn files(project: &Project) -> Result<BTreeMap<RelativePath, Vec<u8>>> {
    let Some(name) = &project.name else { return Ok(BTreeMap::new()) };
    let version = project.version.as_deref().unwrap_or(UNKNOWN_VERSION);

    let mut fields = vec![("Metadata-Version", "2.1".into()), ("Name", name.clone()), ("Version", version.into())];
    fields.extend(project.summary.clone().map(|summary| ("Summary", summary)));
    fields
        .extend(project.pyproject.text("project.requires-python").map(|versions| ("Requires-Python", versions.into())));
    // A source is left out, since it may be a path of this machine or hold a password.
    for requirement in &project.requirements {
        let separator = if requirement.marker.is_empty() { "" } else { "; " };
        let text = [&requirement.name_and_extras(), &requirement.versions, separator, &requirement.marker].concat();
        fields.push(("Requires-Dist", text));
    }
    let metadata = lines(fields.iter().map(|(field, value)| format!("{field}: {value}")));

    let groups = project.entry_points.iter().filter(|(_, points)| !points.is_empty());
    let entry_points = lines(groups.flat_map(|(group, points)| {
        [format!("[{group}]")].into_iter().chain(points.iter().map(|(name, target)| format!("{name} = {target}")))
    }));

    let folder = format!("{}-{version}.dist-info", project.key().replace('-', "_"));
    let files =
        [("METADATA", metadata), ("entry_points.txt", entry_points)].into_iter().filter(|(_, text)| !text.is_empty());
    files.map(|(file, text)| Ok((RelativePath::portable(&format!("{folder}/{file}"))?, text.into_bytes()))).collect()
}

/// A line break in a value would start a field of its own.
fn lines(lines: impl Iterator<Item = String>) -> String {
    lines.map(|line| line.replace(char::is_control, " ") + "\n").collect()
}
