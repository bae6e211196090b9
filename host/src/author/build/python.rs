//! Python, with componentize-py. `python/executa_launcher.py` tells the rest.

#[allow(dead_code, reason = "not called yet")]
mod interpreter;
mod kept;
mod layers;
mod packages;
#[allow(dead_code, reason = "not called yet")]
mod pyproject;

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::Deserialize;

use super::job::Job;
use super::toolchain::Toolchain;

const COMPONENTIZE_PY: Toolchain = Toolchain {
    name: "componentize-py",
    programs: &["componentize-py"],
    install: "pip install componentize-py==0.25.1",
};

const PIP: Toolchain = Toolchain {
    name: "pip",
    programs: &["pip3", "pip"],
    install: if cfg!(windows) { "py -m ensurepip --upgrade" } else { "python3 -m ensurepip --upgrade" },
};

const SUPPORT: [(&str, &str); 3] = [
    ("executa_launcher.py", include_str!("python/executa_launcher.py")),
    ("executa_image.py", include_str!("python/executa_image.py")),
    ("world.wit", include_str!("python/world.wit")),
];

/// What a project may read beside `main.py`. Its other loose files stay out of the
/// module, which gets published: keys and credentials lie in such places.
const PROJECT_DATA: [&str; 2] = ["data", "manifest.json"];
/// The files of a `.dist-info` folder that `importlib.metadata` is asked for.
const METADATA: [&str; 3] = ["METADATA", "entry_points.txt", "top_level.txt"];
const NATIVE_CODE: [&str; 4] = ["so", "pyd", "dylib", "dll"];

pub(super) fn compile(job: &Job) -> Result<PathBuf> {
    let mut componentize = COMPONENTIZE_PY.command(job)?;
    let stage = job.scratch.join("stage");
    stage_project(&job.dir, &stage.join("project"))?;
    if let Some(installed) = install_packages(job)? {
        for package in stage_packages(&installed, &stage.join("packages"))? {
            job.warn(&format!(
                "the native code of `{package}` cannot run in the sandbox and is left out; \
                 the package works only if it falls back on plain Python"
            ));
        }
    }
    for (name, text) in SUPPORT {
        fs::write(stage.join(name), text)?;
    }

    let output = job.scratch.join("module.wasm");
    componentize.args(["--quiet", "--world", "tool", "--wit-path"]).arg(stage.join("world.wit"));
    componentize.args(["componentize", "executa_launcher", "--python-path"]).arg(stage);
    job.run("Compiling with componentize-py", componentize.arg("--output").arg(&output))?;
    Ok(output)
}

/// Installs what the project declares into a new folder, and so takes nothing
/// else that the author's own environment happens to hold.
fn install_packages(job: &Job) -> Result<Option<PathBuf>> {
    let requirements = if job.dir.join("requirements.txt").is_file() {
        vec!["--requirement".to_owned(), "requirements.txt".to_owned()]
    } else {
        declared_dependencies(&job.dir.join("pyproject.toml"))?
    };
    if requirements.is_empty() {
        return Ok(None);
    }
    let installed = job.scratch.join("installed");
    fs::create_dir(&installed)?;
    let mut pip = PIP.command(job)?;
    pip.env("PIP_ROOT_USER_ACTION", "ignore").args(["install", "--quiet", "--disable-pip-version-check"]);
    pip.args(["--no-compile", "--no-warn-conflicts", "--target"]).arg(&installed).args(requirements);
    job.run("Installing packages with pip", &mut pip)?;
    Ok(Some(installed))
}

fn declared_dependencies(pyproject: &Path) -> Result<Vec<String>> {
    #[derive(Default, Deserialize)]
    #[serde(default)]
    struct PyProject {
        project: Project,
    }
    #[derive(Default, Deserialize)]
    #[serde(default)]
    struct Project {
        dependencies: Vec<String>,
    }

    if !pyproject.is_file() {
        return Ok(Vec::new());
    }
    let read = || anyhow::Ok(toml::from_str::<PyProject>(&fs::read_to_string(pyproject)?)?);
    Ok(read().with_context(|| format!("cannot read {}", pyproject.display()))?.project.dependencies)
}

/// Takes the project's Python files, the data in its packages, and [`PROJECT_DATA`].
fn stage_project(project: &Path, stage: &Path) -> Result<()> {
    copy_files(project, stage, Path::new(""), &mut |file| {
        let mut folders = file.ancestors().skip(1).filter(|folder| !folder.as_os_str().is_empty());
        has_extension(file, &["py"])
            || PROJECT_DATA.iter().any(|data| file.starts_with(data))
            || folders.any(|folder| project.join(folder).join("__init__.py").is_file())
    })
}

/// Takes what can be used in the sandbox, and names the packages that had native code.
fn stage_packages(installed: &Path, stage: &Path) -> Result<BTreeSet<String>> {
    let mut native = BTreeSet::new();
    copy_files(installed, stage, Path::new(""), &mut |file| {
        let top = Path::new(file.iter().next().unwrap_or_default());
        // A wheel keeps the C libraries that it links in `NAME.libs`.
        if has_extension(file, &NATIVE_CODE) || has_extension(top, &["libs"]) {
            native.insert(top.file_prefix().unwrap_or_default().display().to_string());
            false
        } else if has_extension(top, &["dist-info"]) {
            METADATA.iter().any(|name| file.ends_with(name))
        } else {
            top != "bin"
        }
    })?;
    Ok(native)
}

/// Copies the files under `from/folder` that `wanted` accepts, given their paths from `from`.
fn copy_files(from: &Path, to: &Path, folder: &Path, wanted: &mut impl FnMut(&Path) -> bool) -> Result<()> {
    let source = from.join(folder);
    for entry in fs::read_dir(&source).with_context(|| format!("cannot read {}", source.display()))? {
        let name = entry?.file_name();
        let (path, relative) = (source.join(&name), folder.join(&name));
        let is_litter = name.as_encoded_bytes().starts_with(b".") || name == "__pycache__" || name == "node_modules";
        let is_environment = ["pyvenv.cfg", "conda-meta"].iter().any(|marker| path.join(marker).exists());
        if is_litter || is_environment {
            continue;
        }
        if path.is_dir() {
            let leads_back_here = source.canonicalize()?.starts_with(path.canonicalize()?);
            if !leads_back_here {
                copy_files(from, to, &relative, wanted)?;
            }
        } else if path.is_file() && wanted(&relative) {
            fs::create_dir_all(to.join(folder))?;
            fs::copy(&path, to.join(&relative)).with_context(|| format!("cannot copy {}", path.display()))?;
        }
    }
    Ok(())
}

fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|found| extensions.iter().any(|extension| found == *extension))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Those of `files` that `stage` copies from a folder that holds them all.
    fn staged<'a>(files: &[&'a str], stage: impl FnOnce(&Path, &Path)) -> Vec<&'a str> {
        let (from, to) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
        for file in files {
            let path = from.path().join(file);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, "").unwrap();
        }
        stage(from.path(), to.path());
        files.iter().copied().filter(|file| to.path().join(file).exists()).collect()
    }

    #[test]
    fn a_projects_loose_files_stay_out_of_the_module() {
        let kept = ["main.py", "lib/a.py", "pkg/__init__.py", "pkg/deep/words.txt", "data/a.csv", "manifest.json"];
        let left = ["release.key", "credentials.json", ".env", "pkg/.env", "lib/a.txt", "env/pyvenv.cfg", "env/a.py"];
        // A project that is itself a package does not make all that it holds package data.
        let files = [&kept[..], &left, &["__init__.py"]].concat();
        let found = staged(&files, |from, to| stage_project(from, to).unwrap());
        assert_eq!(found, [&kept[..], &["__init__.py"]].concat());
    }

    #[test]
    #[cfg(unix)]
    fn links_are_followed_unless_they_lead_to_a_folder_above() {
        staged(&["project/main.py", "shared/a.py", "outside.py"], |from, to| {
            for (link, original) in [("lib", "../shared"), ("up", "..")] {
                std::os::unix::fs::symlink(original, from.join("project").join(link)).unwrap();
            }
            stage_project(&from.join("project"), to).unwrap();
            assert!(to.join("lib/a.py").is_file() && !to.join("up").exists());
        });
    }

    #[test]
    fn native_code_is_left_out_and_named() {
        let kept = ["yaml/__init__.py", "six.py", "tz/Oslo", "a-1.0.dist-info/METADATA"];
        let left = ["yaml/_yaml.abi3.so", "_cffi.abi3.so", "np.libs/blas.so.3", "a-1.0.dist-info/RECORD", "bin/a"];
        let found = staged(&[&kept[..], &left].concat(), |from, to| {
            assert_eq!(Vec::from_iter(stage_packages(from, to).unwrap()), ["_cffi", "np", "yaml"]);
        });
        assert_eq!(found, kept);
    }

    #[test]
    fn dependencies_come_from_pyproject() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("pyproject.toml");
        let read = |text| fs::write(&path, text).map(|()| declared_dependencies(&path)).unwrap();
        assert_eq!(read("[project]\nname = 'a'\ndependencies = ['six>=1']").unwrap(), ["six>=1"]);
        assert!(read("[tool.ruff]").unwrap().is_empty());
        assert!(read("[project").unwrap_err().to_string().contains("pyproject.toml"));
    }
}
