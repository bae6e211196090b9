//! `inspect`: what a project or an archive may do, and what a module's file says about itself. Nothing is compiled or run.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use indicatif::HumanBytes;
use wasmparser::{Parser, Payload};

use super::check::{self, Unpacked};
use super::rights;
use crate::artifact::Artifact;
use crate::config::{self, Config};
use crate::log::clean;
use crate::sandbox::Shipped;

/// The width of the column of labels.
const LABEL_WIDTH: usize = 10;

pub fn report(path: &Path) -> Result<String> {
    let unusable = || format!("cannot inspect {}", path.display());
    if let Some(tools) = check::tools_of_app(path).filter(|tools| !tools.is_empty()) {
        let tool = |folder: &PathBuf| match folder.join(config::FILE_NAME).exists() {
            true => {
                Ok(format!("{}\n{}", clean(&folder.display().to_string()), rights::describe(&Config::load(folder)?)))
            }
            false => Ok(format!("{}: {}", clean(&folder.display().to_string()), native())),
        };
        Ok(tools.iter().map(tool).collect::<Result<Vec<_>>>()?.join("\n\n"))
    } else if path.is_dir() || path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml")) {
        Ok(rights::describe(&Config::load(path)?))
    } else if check::is_archive(path) {
        archive(path).with_context(unusable)
    } else {
        module(path).with_context(unusable)
    }
}

fn archive(path: &Path) -> Result<String> {
    let unpacked = Unpacked::from(path, None)?;
    let rights = rights::describe(&Config::load(&unpacked.config().with_context(native)?)?);
    let mut report =
        format!("{rights}\nThat holds if the program in bin/ is an unchanged executa-wasm, which was not checked.");
    // Some systems ignore case, and a link in the archive may lead the host to any folder.
    if unpacked.files.keys().any(|path| path.to_lowercase().ends_with(Shipped::SUFFIX)) {
        report += "\nThe compiled code beside it is native code too, and was not checked against the modules. \
                   The tool also runs without those .cwasm files.";
    }
    Ok(report)
}

fn native() -> String {
    format!("it has no {}, so it is a native program, with all of your rights", config::FILE_NAME)
}

fn module(path: &Path) -> Result<String> {
    let artifact = Artifact::read(path)?;
    let imports = imports(artifact.bytes())?;
    let manifest = match &artifact.manifest {
        Some(manifest) => manifest.json.pretty(),
        None => "not sealed; `executa-wasm describe` runs the module to ask for it".to_owned(),
    };
    let rows = [
        ("flavour", artifact.flavour().to_string()),
        ("size", HumanBytes(artifact.bytes().len() as u64).to_string()),
        ("digest", artifact.digest.clone()),
        ("signer", signer(&artifact)),
        ("imports", if imports.is_empty() { "none".to_owned() } else { imports.join("\n") }),
        ("files", files(&artifact)),
        ("manifest", manifest),
    ];
    let mut report = Vec::new();
    for (mut label, value) in rows {
        for line in value.lines() {
            report.push(format!("{:LABEL_WIDTH$}{}", std::mem::take(&mut label), clean(line)));
        }
    }
    Ok(report.join("\n"))
}

fn signer(artifact: &Artifact) -> String {
    match artifact.signer() {
        None => "none".to_owned(),
        Some(Err(error)) => format!("invalid: {error}"),
        Some(Ok(signer)) => format!(
            "key {}, for module {:?} version {:?} (not verified; that takes a config with [trust])",
            signer.key_id, signer.module, signer.version
        ),
    }
}

/// Those under `/app`; nothing for a module that has none.
fn files(artifact: &Artifact) -> String {
    let files = artifact.files().into_iter().flat_map(|files| files.app());
    let lines = files.map(|(path, size)| format!("/app/{} ({})", clean(path.as_str()), HumanBytes(size)));
    lines.collect::<Vec<_>>().join("\n")
}

/// A component's interfaces, or a core module's functions grouped by where they come from.
fn imports(wasm: &[u8]) -> wasmparser::Result<Vec<String>> {
    let mut groups = BTreeMap::<&str, Vec<&str>>::new();
    // What the modules inside a component import, the component itself provides.
    let mut depth = 0_u32;
    for payload in Parser::new(0).parse_all(wasm) {
        match payload? {
            Payload::Version { .. } => depth += 1,
            Payload::End(_) => depth -= 1,
            Payload::ImportSection(section) if depth == 1 => {
                for import in section.into_imports() {
                    let import = import?;
                    groups.entry(import.module).or_default().push(import.name);
                }
            }
            Payload::ComponentImportSection(section) if depth == 1 => {
                for import in section {
                    groups.entry(import?.name.name).or_default();
                }
            }
            _ => {}
        }
    }
    let lines = groups.into_iter().flat_map(|(source, mut names)| {
        names.sort_unstable();
        names.dedup();
        [clean(source)].into_iter().chain(names.into_iter().map(|name| format!("  {}", clean(name))))
    });
    Ok(lines.collect())
}
