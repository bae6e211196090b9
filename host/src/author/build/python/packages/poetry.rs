//! Poetry's own way to write dependencies and indexes.

use anyhow::{Context, Result};
use pep440_rs::Version;
use toml::{Table, Value};

use super::marker::GUEST;
use super::name::{checked_name, normalize};
use super::project::Project;
use super::requirement::{Requirement, Source};
use crate::author::build::python::pyproject::{PyProject, items, strings};

pub(super) fn add_requirements(project: &mut Project) -> Result<()> {
    let file = project.pyproject.clone();
    // Beside the standard list, Poetry's table only says where a name comes from.
    let only_adds_sources = file.get("project.dependencies").is_some();
    for (name, choices) in file.entries("tool.poetry.dependencies").filter(|(name, _)| *name != "python") {
        for choice in items(Some(choices)) {
            let requirement = requirement(name, choice, project).with_context(|| format!("the dependency `{name}`"))?;
            let is_optional = choice.get("optional").and_then(Value::as_bool) == Some(true);
            for known in project.requirements.iter_mut().filter(|known| known.name == requirement.name) {
                if known.source.is_none() && (only_adds_sources || is_optional) {
                    known.source.clone_from(&requirement.source);
                }
            }
            if is_optional {
                for (extra, names) in file.entries("tool.poetry.extras") {
                    if strings(Some(names)).any(|name| normalize(name) == requirement.name) {
                        project.require(requirement.clone(), Some(extra))?;
                    }
                }
            } else if !only_adds_sources {
                project.require(requirement, None)?;
            }
        }
    }
    Ok(())
}

/// As `[[tool.uv.index]]`. A primary source turns PyPI off, unless PyPI is listed too.
pub(super) fn indexes(file: &PyProject) -> Vec<Table> {
    let sources = Vec::from_iter(items(file.get("tool.poetry.source")));
    let priority = |source: &Value| source.get("priority").and_then(Value::as_str).unwrap_or("primary").to_owned();
    let has_primary = sources.iter().any(|source| ["primary", "default"].contains(&priority(source).as_str()));
    let lists_pypi = sources.iter().any(|source| source.get("url").is_none());
    let mut indexes =
        Vec::from_iter(sources.iter().filter(|source| priority(source) != "explicit").filter_map(|source| {
            Some(Table::from_iter([
                ("name".into(), source.get("name")?.clone()),
                ("url".into(), source.get("url")?.clone()),
            ]))
        }));
    if let Some(last) = indexes.last_mut().filter(|_| has_primary && !lists_pypi) {
        last.insert("default".into(), true.into());
    }
    indexes
}

fn requirement(name: &str, choice: &Value, project: &Project) -> Result<Requirement> {
    let text = |key| choice.get(key).and_then(Value::as_str);
    let versions = choice.as_str().or(text("version")).unwrap_or("*");
    // A specifier has no "or", so the last alternative stands for them all: it is the newest by custom.
    let versions = specifiers(versions.rsplit('|').next().unwrap_or_default())?.join(",");
    let mut requirement = Requirement::parse(&format!("{}{versions}", checked_name(name)?), &project.folder)?;
    requirement.extras = strings(choice.get("extras")).map(checked_name).collect::<Result<_>>()?;
    requirement.source = if let Some(location) = text("path").or(text("url")) {
        Some(Source::at(location, &project.folder))
    } else if let Some(repository) = text("git") {
        Some(Source::git(repository, text("rev").or(text("tag")).or(text("branch")), text("subdirectory")))
    } else {
        text("source").filter(|name| !name.eq_ignore_ascii_case("pypi")).map(|name| index(name, project)).transpose()?
    };

    let platform = text("platform").map(|platform| format!("sys_platform == '{platform}'"));
    let python = text("python").map(python_marker).transpose()?;
    for marker in
        [text("markers").map(Into::into), platform, python].into_iter().flatten().filter(|text| !text.is_empty())
    {
        GUEST.satisfies(&marker)?;
        requirement = requirement.only_if(&marker);
    }
    Ok(requirement)
}

fn index(name: &str, project: &Project) -> Result<Source> {
    let mut sources = items(project.pyproject.get("tool.poetry.source"));
    let source = sources.find(|source| source.get("name").and_then(Value::as_str) == Some(name));
    let url = source.and_then(|source| source.get("url")?.as_str());
    let url = url.with_context(|| format!("no [[tool.poetry.source]] is named `{name}`; add one with its `url`"))?;
    Ok(Source::Index { name: name.into(), url: url.into(), is_flat: false })
}

fn python_marker(constraint: &str) -> Result<String> {
    let mut alternatives = Vec::new();
    for alternative in constraint.split('|').filter(|text| !text.is_empty()) {
        let comparisons = specifiers(alternative)?.into_iter().map(|specifier| {
            let (operator, version) = split_operator(&specifier);
            format!("python_version {operator} '{version}'")
        });
        alternatives.push(Vec::from_iter(comparisons).join(" and "));
    }
    Ok(alternatives.join(" or "))
}

/// From the likes of `^1.2`, `~1.2`, `1.2.*` and `>= 1, < 2`.
fn specifiers(constraint: &str) -> Result<Vec<String>> {
    let mut specifiers = Vec::new();
    let mut operator = "";
    for word in constraint.split([',', ' ']).filter(|word| !matches!(*word, "" | "*")) {
        let (own_operator, version) = split_operator(word);
        operator = if own_operator.is_empty() { operator } else { own_operator };
        if version.is_empty() {
            continue;
        }
        match std::mem::take(&mut operator) {
            "" | "=" => specifiers.push(format!("=={version}")),
            sign @ ("^" | "~") => {
                let parsed: Version = version.parse().with_context(|| format!("`{word}` is not a version"))?;
                let release = parsed.release();
                let kept = if sign == "~" { Some(1) } else { release.iter().position(|&number| number != 0) };
                let mut limit = Vec::from_iter(release.iter().copied().take(kept.map_or(release.len(), |at| at + 1)));
                limit.last_mut().into_iter().for_each(|last| *last = last.saturating_add(1));
                specifiers.extend([format!(">={version}"), format!("<{}", Version::new(limit))]);
            }
            sign => specifiers.push(format!("{sign}{version}")),
        }
    }
    Ok(specifiers)
}

fn split_operator(word: &str) -> (&str, &str) {
    word.split_at(word.find(|c| !"^~=!<>".contains(c)).unwrap_or(word.len()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn constraints_become_specifiers() {
        for (constraint, expected) in [
            ("^1.2.3", ">=1.2.3,<2"),
            ("^0.2.3", ">=0.2.3,<0.3"),
            ("^0.0", ">=0.0,<0.1"),
            ("~1.2.3", ">=1.2.3,<1.3"),
            ("~1", ">=1,<2"),
            ("~=1.2", "~=1.2"),
            ("1.2.*", "==1.2.*"),
            (">= 1, < 2 !=1.5", ">=1,<2,!=1.5"),
            ("*", ""),
        ] {
            assert_eq!(specifiers(constraint).unwrap().join(","), expected);
        }
        assert!(GUEST.satisfies(&python_marker("~2.7 || ^3.9").unwrap()).unwrap());
        assert!(!GUEST.satisfies(&python_marker("<3.11").unwrap()).unwrap());
    }
}
