//! What a program's own source says of the config that it needs.

use std::collections::BTreeSet;
use std::path::Path;

use super::packages::Package;
use super::source::{self, Token};
use crate::author::build::paths;
use crate::author::build::project::Project;
use crate::author::build::settings::Needs;
use crate::log::clean;

const SDK: &str = "executa";
/// The functions that read a file that must be there.
const READERS: [&str; 5] = ["Open", "ReadFile", "ReadDir", "DirFS", "ParseFiles"];

pub(super) struct Found {
    pub(super) needs: Needs,
    pub(super) names_manifest_file: bool,
}

pub(super) fn find(project: &Project, packages: &[Package]) -> Found {
    let is_sdk = |package: &&Package| package.import_path.split('/').next() == Some(SDK) && package.name != "main";
    let mut needs = Needs { uses_sdk: packages.iter().any(|package| is_sdk(&package)), ..Needs::default() };
    let (mut names_manifest_file, mut read) = (false, BTreeSet::new());
    for package in packages.iter().filter(|package| package.is_local && !is_sdk(package)) {
        names_manifest_file |= package.embed_files.iter().any(|file| package.dir.join(file) == project.manifest_path);
        for (_, text) in package.sources() {
            let tokens = source::tokens(&text);
            needs.overlaps_calls |= !needs.uses_sdk && source::has(&tokens, &["go"]);
            for (index, token) in tokens.iter().enumerate() {
                let &Token::Text(text) = token else { continue };
                match tokens[..index] {
                    [.., Token::Word("Getenv" | "LookupEnv"), Token::Word("(")] => needs.variables.insert(text.into()),
                    [.., Token::Word(call), Token::Word("(")] if READERS.contains(&call) => {
                        read.insert(text.to_owned())
                    }
                    _ if text.starts_with("http") => needs.urls.insert(without_verbs(text).into()),
                    _ => needs.methods.insert(text.into()),
                };
            }
        }
    }
    names_manifest_file |= read.iter().any(|file| paths::follow(&project.dir, file) == project.manifest_path);
    if project.include.is_empty() {
        point_to_include(project, read);
    }
    Found { needs, names_manifest_file }
}

/// `https://example.com%s` has an origin, and `https://%s.example.com` and `https://api.%s.com` have none.
fn without_verbs(url: &str) -> &str {
    url.split_once('%').map(|(start, _)| start).filter(|start| !start.ends_with(['.', '-', ':'])).unwrap_or(url)
}

fn point_to_include(project: &Project, mut read: BTreeSet<String>) {
    read.retain(|file| Path::new(file).is_relative() && !file.starts_with('.') || file.starts_with("./"));
    read.retain(|file| !file.is_empty() && project.dir.join(file).exists());
    if !read.is_empty() {
        let files = clean(&format!("{:?}", Vec::from_iter(read)));
        note!("The source reads files of the project, which a Go module holds only if the config says so:");
        note!("    include = {files}\n    cwd = \"/app\"");
    }
}
