//! The folders that an editable install of a project puts on `sys.path`.

use std::path::{Path, PathBuf};

use toml::Value;

use super::project::Project;
use crate::author::build::python::pyproject::{PyProject, items, strings};

/// Keys whose values are such folders.
const ROOT_KEYS: [&str; 4] = [
    "tool.setuptools.packages.find.where",
    "tool.uv.build-backend.module-root",
    "tool.pdm.build.package-dir",
    "tool.maturin.python-source",
];

pub(super) fn import_roots(project: &Project) -> Vec<PathBuf> {
    let file = &project.pyproject;
    let of_keys = Vec::from_iter(ROOT_KEYS.iter().flat_map(|key| strings(file.get(key))).map(PathBuf::from));
    let stated = [setuptools(file), of_keys, hatch(file), poetry(file)].into_iter().find(|roots| !roots.is_empty());
    let mut roots = Vec::new();
    for root in stated.unwrap_or_else(|| by_convention(project)) {
        roots.extend(project.folder.join(root).canonicalize().ok().filter(|root| !roots.contains(root)));
    }
    if roots.is_empty() { vec![project.folder.clone()] } else { roots }
}

/// Each package that setuptools would install from a folder of another name, with that folder.
pub(super) fn renamed_packages(file: &PyProject) -> impl Iterator<Item = (&str, &str)> {
    package_folders(file).filter(|(package, folder)| root_of(package, folder).is_none())
}

fn package_folders(file: &PyProject) -> impl Iterator<Item = (&str, &str)> {
    file.entries("tool.setuptools.package-dir")
        .filter_map(|(package, folder)| Some((package.as_str(), folder.as_str()?)))
}

fn root_of(package: &str, folder: &str) -> Option<PathBuf> {
    let names = Vec::from_iter(package.split('.').filter(|name| !name.is_empty()));
    let root = Path::new(folder).ancestors().nth(names.len())?;
    (root.join(names.join("/")) == Path::new(folder)).then(|| root.into())
}

fn setuptools(file: &PyProject) -> Vec<PathBuf> {
    let mut roots = Vec::from_iter(package_folders(file).filter_map(|(package, folder)| root_of(package, folder)));
    let lists_packages = ["packages", "py-modules"]
        .iter()
        .any(|key| file.get(&format!("tool.setuptools.{key}")).is_some_and(Value::is_array));
    if lists_packages && package_folders(file).all(|(package, _)| !package.is_empty()) {
        roots.push(".".into());
    }
    roots
}

fn hatch(file: &PyProject) -> Vec<PathBuf> {
    let option = |key| {
        file.get(&format!("tool.hatch.build.targets.wheel.{key}")).or(file.get(&format!("tool.hatch.build.{key}")))
    };
    let mut roots =
        Vec::from_iter(strings(option("dev-mode-dirs")).chain(strings(option("sources"))).map(PathBuf::from));
    let prefixes = option("sources").and_then(Value::as_table).into_iter().flatten();
    roots.extend(prefixes.filter_map(|(folder, package)| root_of(&package.as_str()?.replace('/', "."), folder)));
    roots.extend(strings(option("packages")).filter_map(|package| Some(Path::new(package).parent()?.to_owned())));
    let included = strings(option("only-include")).chain(strings(option("include")));
    let mut sources =
        included.map(|path| path.trim_start_matches('/')).filter(|path| path.ends_with(".py") || !path.contains('.'));
    if sources.any(|path| !roots.iter().any(|root| Path::new(path).starts_with(root))) {
        roots.push(".".into());
    }
    roots
}

fn poetry(file: &PyProject) -> Vec<PathBuf> {
    let root = |package: &Value| package.get("from").and_then(Value::as_str).unwrap_or(".").into();
    items(file.get("tool.poetry.packages")).map(root).collect()
}

/// What every backend does when it is told nothing.
fn by_convention(project: &Project) -> Vec<PathBuf> {
    let module = module_name(project);
    let holds_module =
        |root: &Path| root.join(&module).join("__init__.py").is_file() || root.join(format!("{module}.py")).is_file();
    let source = project.folder.join("src");
    if project.name.is_none() || !source.is_dir() || holds_module(&project.folder) {
        vec![".".into()]
    } else if holds_module(&source) {
        vec![source]
    } else {
        vec![source, ".".into()]
    }
}

/// As a path, in the case of a dotted name.
pub(super) fn module_name(project: &Project) -> String {
    let stated = ["tool.flit.module.name", "tool.uv.build-backend.module-name"]
        .iter()
        .find_map(|key| project.pyproject.text(key));
    stated.map_or(project.key().replace('-', "_"), |name| name.replace('.', "/"))
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::super::description;

    #[test]
    fn each_backend_has_its_own_words() {
        for (settings, module, expected) in [
            ("", "my_lib.py", &[""][..]),
            ("", "src/my_lib/__init__.py", &["src"]),
            ("", "src/other.py", &["src", ""]),
            ("[tool.flit.module]\nname = 'other'", "src/other.py", &["src"]),
            ("[tool.setuptools]\npackage-dir = { '' = 'lib' }\npackages = ['a']", "lib/a/b.py", &["lib"]),
            ("[tool.setuptools]\npackage-dir = { 'a.b' = 'lib/a/b' }", "lib/a/b/c.py", &["lib"]),
            ("[tool.setuptools]\npackages = ['src']", "src/a.py", &[""]),
            ("[tool.setuptools.packages.find]\nwhere = ['lib']", "lib/a.py", &["lib"]),
            ("[tool.hatch.build.targets.wheel]\npackages = ['python/a']", "python/a/b.py", &["python"]),
            ("[tool.hatch.build.targets.wheel]\npackages = ['.']\nonly-include = ['a.py']", "src/b.py", &[""]),
            ("[tool.hatch.build]\nsources = ['lib']\ninclude = ['/lib/a']", "lib/a/b.py", &["lib"]),
            ("[tool.poetry]\npackages = [{ include = 'a', from = 'lib' }]", "lib/a/b.py", &["lib"]),
            ("[tool.uv.build-backend]\nmodule-root = ''", "src/a.py", &[""]),
        ] {
            let temporary = tempfile::tempdir().unwrap();
            let folder = temporary.path().canonicalize().unwrap();
            fs::create_dir_all(folder.join(module).parent().unwrap()).unwrap();
            fs::write(folder.join(module), "").unwrap();
            fs::write(folder.join("pyproject.toml"), format!("[project]\nname = 'My.Lib'\n{settings}")).unwrap();
            let expected = Vec::from_iter(expected.iter().map(|root| folder.join(root)));
            assert_eq!(description::read(&folder).unwrap().import_roots, expected, "{settings}");
        }
    }
}
