//! What a config lets its modules do, in words for the person who would install them.

use std::sync::Arc;

use bytesize::ByteSize;

use crate::artifact;
use crate::config::{Config, Folder, ModuleConfig, Mount, Origins};
use crate::grants::{self, Grants};
use crate::log::printable;
use crate::protocol::{Manifest, Object, methods};

/// Each line is shown if a method that starts with one of its names is granted.
#[rustfmt::skip]
const SERVICES: &[(&[&str], &str)] = &[
    (&["sampling/", "agent/complete"], "ask your language model, at your cost"),
    (&["agent/session."], "run agent sessions, at your cost"),
    (&["embeddings/"], "compute embeddings, at your cost"),
    (&["web/search", "web/image_search"], "search the web through Anna"),
    (&["web/fetch", "web/image_fetch"], "fetch any web address through Anna"),
    (&["storage/get", "storage/list"], "read values in Anna's storage"),
    (&["storage/set", "storage/delete"], "write and delete values in Anna's storage"),
    (&["files/download_url", "files/list"], "read files in Anna's storage"),
    (&["files/upload_", "files/delete"], "write and delete files in Anna's storage"),
    (&["storage/quota_status"], "see how full your storage is"),
    (&["image/"], "make or edit images, at your cost"),
    (&["video/"], "make videos, at your cost"),
    (&["music/"], "make music, at your cost"),
    (&["audio/speak"], "turn text into speech, at your cost"),
    (&["audio/transcribe"], "transcribe audio, at your cost"),
    (&["host/uploadFile"], "upload files to Anna, as links to download"),
    (&["credentials/listAccounts"], "list your connected accounts"),
    (&["credentials/getToken"], "take the access tokens of your connected accounts"),
];

/// Runs nothing. The words are the same for a project and for its archives.
pub fn describe(config: &Config) -> String {
    let mut lines = Vec::new();
    for module in &config.modules {
        lines.push(format!("Module \"{}\" may:", module.name));
        lines.extend(rights(config, module).iter().map(|right| format!("  - {}", printable(right))));
    }
    lines.push("The sandbox refuses all other files, servers and variables, and lets no program be started.".into());
    lines.join("\n")
}

fn rights(config: &Config, module: &Arc<ModuleConfig>) -> Vec<String> {
    let manifest = artifact::peek_manifest(&module.path).ok().flatten();
    let grants = Grants::new(module.clone(), manifest.as_ref(), config.modules.len() == 1);
    let mut rights = vec![format!("keep up to {} of its own files", ByteSize(module.disk))];
    rights.extend(module.mounts.iter().map(|mount| folder(config, mount)));
    rights.extend(servers(&module.http).map(|server| format!("send requests to {server}")));
    for (secret, origins) in &module.secrets {
        let servers = Vec::from_iter(servers(origins));
        let send = || format!("have your {secret} sent to {}, without seeing it", servers.join(" and "));
        rights.extend((!servers.is_empty()).then(send));
    }
    let is_other =
        |name: &str| module.settings().chain(module.secrets.iter().map(|(it, _)| &**it)).any(|it| it == name);
    rights.extend(grants.credentials().iter().filter(|name| !is_other(name)).map(|name| format!("see your {name}")));
    rights.extend(module.pass_env.iter().map(|name| format!("see the environment variable {name}")));
    rights.extend(services(&grants));
    rights.extend(unknown(config, module, manifest.as_ref()));
    rights.extend(module.threads.then(|| "start threads inside the sandbox".to_owned()));
    rights.extend(module.update.iter().map(|update| {
        format!(
            "be replaced by signed updates from {}, with these same rights",
            update.url.origin().ascii_serialization()
        )
    }));
    rights
}

fn folder(config: &Config, mount: &Mount) -> String {
    let verb = if mount.write { "read, change and delete" } else { "read" };
    let if_there = if mount.optional { ", if it exists" } else { "" };
    match &mount.folder {
        Folder::Setting(name) => format!("{verb} the files in the folder that you enter as {name}"),
        Folder::Fixed(path) if let Ok(relative) = path.strip_prefix(config.folder()) => {
            let is_its_own = grants::trail(path).last().is_some_and(|real| real.starts_with(config.folder()));
            match is_its_own {
                true => format!("{verb} the data that comes with it ({})", mount.guest),
                false => format!("{verb} the files in {}, which leads out of its own folder", relative.display()),
            }
        }
        folder => format!("{verb} the files in {folder}{if_there}"),
    }
}

fn servers(origins: &Origins) -> impl Iterator<Item = String> {
    let chosen = origins.settings.iter().map(|name| format!("the server that you enter as {name}"));
    origins.listed.iter().map(ToString::to_string).chain(chosen)
}

fn services(grants: &Grants) -> Vec<String> {
    let allows = |method: &str, params: &Object| grants.check_reverse(method, params).is_ok();
    let fixed = Object::default().with("kind", "fixed");
    let granted = Vec::from_iter(methods::names().filter(|method| allows(method, &fixed)));
    let is_granted = |start: &&str| granted.iter().any(|method| method.starts_with(start));
    let mut lines =
        Vec::from_iter(SERVICES.iter().filter(|(starts, _)| starts.iter().any(is_granted)).map(|it| it.1.to_owned()));
    if allows(methods::SESSION_CREATE, &Object::default()) {
        lines.push("give those sessions your own tools, outside the sandbox: files, browser and commands".into());
    }
    let listed = grants.config.capabilities.iter().flatten();
    let others = listed.filter(|name| name.contains('/') && methods::find(name).is_none());
    lines.extend(others.map(|name| format!("ask Anna for {name}, which this host does not know")));
    lines
}

/// What a lone module takes from a manifest that cannot be read without running it.
fn unknown(config: &Config, module: &ModuleConfig, manifest: Option<&Manifest>) -> Option<String> {
    let follows_manifest = module.follows_manifest(config.modules.len() == 1);
    let omits_a_list = module.capabilities.is_none() || module.credentials.is_none();
    (follows_manifest && omits_a_list && manifest.is_none())
        .then(|| "use the credentials and the services of Anna that it declares, which `build` will show".into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_reverse_method_has_its_words() {
        for method in methods::names() {
            assert!(SERVICES.iter().flat_map(|(starts, _)| *starts).any(|start| method.starts_with(start)), "{method}");
        }
    }
}
