//! The config lines with which a tool works: written as its first config, or printed where its own lacks them.

use std::collections::BTreeSet;
use std::fmt::Write;

use url::Url;

use crate::config::{Mode, ModuleConfig, is_identifier};
use crate::grants::{capabilities_to_grant, credentials_to_grant};
use crate::log::clean;
use crate::protocol::{Manifest, methods};

pub(super) const APP: &str = "/app";
const LOCAL_TIME: &str = r#"timezone = "local""#;
const SHARED: &str = r#"mode = "shared""#;
const THREADS: &str = "threads = true";
const MEMORY_FOR_THREADS: &str = r#"memory = "1GiB"  # each thread counts with the most that its stacks can take"#;
/// The most origins, and the most variables, that a config's comments list.
const MAX_SUGGESTIONS: usize = 30;
/// The host sets these itself, or they would mislead a guest.
const NOT_SUGGESTED: [&str; 5] = ["HOME", "PATH", "PWD", "TMPDIR", "TZ"];

/// What a language can tell about a program from its source.
#[derive(Default)]
pub(super) struct Needs {
    /// It has files under `/app`.
    pub(super) has_files: bool,
    /// It was written for the sandbox, and so expects to start in `/home`.
    pub(super) uses_sdk: bool,
    pub(super) starts_threads: bool,
    pub(super) overlaps_calls: bool,
    /// What the native command sets.
    pub(super) env: Vec<(String, String)>,
    /// As the source spells them; not all are valid.
    pub(super) urls: BTreeSet<String>,
    pub(super) variables: BTreeSet<String>,
    /// Its strings that may name reverse methods.
    pub(super) methods: BTreeSet<String>,
}

/// What only the config can keep of how this build starts the program.
#[derive(Default)]
pub(super) struct Start {
    /// One that the next build would not choose by itself.
    pub(super) entry: Option<String>,
    /// Those of the native command.
    pub(super) args: Vec<String>,
}

/// All that can be said of a first config before anything is built.
pub(super) fn first_lines(name: &str) -> String {
    format!("[modules.{name}]\npath = \"{name}.wasm\"\n{LOCAL_TIME}\n")
}

pub(super) fn first_config(module: &ModuleConfig, needs: &Needs, manifest: &Manifest) -> String {
    let mut lines = Vec::from_iter(module.source.entry.as_deref().map(entry_line));
    lines.extend(args_line(&module.args));
    lines.extend(needs.has_files.then(cwd_line));
    lines.push(if needs.overlaps_calls { SHARED } else { r#"mode = "serial""# }.to_owned());
    lines.extend([THREADS, MEMORY_FOR_THREADS].iter().filter(|_| needs.starts_threads).map(|&line| line.to_owned()));
    lines.extend(env_line(&[], &needs.env));
    lines.push("\n# What the manifest declared at the first build. The module gets this and no more.".to_owned());
    lines.push(list_line("capabilities", capabilities_to_grant(manifest)));
    lines.push(list_line("credentials", credentials_to_grant(manifest)));

    let mut text = first_lines(&module.name) + &lines.join("\n") + "\n";
    if let Some(line) = with_undeclared(capabilities_to_grant(manifest), needs) {
        let _ = write!(
            text,
            "\n# The source names reverse calls that the manifest does not declare. To allow them:\n# {line}\n"
        );
    }
    let origins: BTreeSet<_> = needs.urls.iter().filter_map(|url| origin(url)).collect();
    let variables = needs.variables.iter().filter(|name| is_variable(name)).cloned().collect();
    for (key, what, found) in
        [("http", "names these origins", origins), ("pass_env", "reads these variables", variables)]
    {
        if !found.is_empty() {
            let line = list_line(key, found.into_iter().take(MAX_SUGGESTIONS).collect());
            let _ = write!(text, "\n# The source {what}. Grant those that the tool needs:\n# {line}\n");
        }
    }
    text
}

/// The line of capabilities that would serve the methods of `needs` too, if `declared` does not.
fn with_undeclared(mut declared: Vec<String>, needs: &Needs) -> Option<String> {
    // The SDK's copy names every method.
    if needs.uses_sdk {
        return None;
    }
    let count = declared.len();
    for method in needs.methods.iter().filter_map(|name| methods::find(name)) {
        if !declared.iter().any(|name| method.capabilities.contains(&name.as_str())) {
            declared.extend(method.capabilities.first().map(|&name| name.to_owned()));
        }
    }
    (declared.len() > count).then(|| list_line("capabilities", declared))
}

/// Prints the lines that `module`, as its config has it, lacks.
pub(super) fn print_lacking(module: &ModuleConfig, start: &Start, needs: &Needs, granting: Vec<String>) {
    let entry = start.entry.as_deref();
    let mut lines = Vec::from_iter(entry.filter(|_| entry != module.source.entry.as_deref()).map(entry_line));
    lines.extend(args_line(&start.args).filter(|_| module.args.is_empty()));
    if needs.has_files && !needs.uses_sdk && module.cwd.is_none() {
        lines.push(format!("{}  # relative paths then start in the project, and no longer in /home", cwd_line()));
    }
    lines.extend(module.timezone.is_none().then(|| format!("{LOCAL_TIME}  # or \"UTC\", as now")));
    lines.extend((needs.overlaps_calls && module.mode == Mode::Serial).then(|| SHARED.to_owned()));
    lines.extend((needs.starts_threads && !module.threads).then(|| THREADS.to_owned()));
    lines.extend(env_line(&module.env, &needs.env));
    lines.extend(granting);
    if !lines.is_empty() {
        note!(
            "The config was left as it is. For the tool to work as it does natively, put this under {}:",
            module.table()
        );
        lines.iter().for_each(|line| note!("    {}", clean(line)));
    }
}

/// The lists that would grant what the manifest declares, where the config's own fall short.
pub(super) fn granting_lines(module: &ModuleConfig, manifest: &Manifest, is_lone: bool) -> Vec<String> {
    let mut credentials = credentials_to_grant(manifest);
    credentials.retain(|name| module.secrets.iter().all(|(secret, _)| secret != name));
    credentials.retain(|name| module.settings().all(|setting| setting != name));
    let lists = [
        ("capabilities", &module.capabilities, capabilities_to_grant(manifest)),
        ("credentials", &module.credentials, credentials),
    ];
    let follows_manifest = module.follows_manifest(is_lone);
    let lines = lists.into_iter().filter_map(|(key, listed, mut declared)| {
        let listed = listed.clone().or_else(|| (!follows_manifest).then(Vec::new))?;
        declared.retain(|name| !listed.contains(name));
        (!declared.is_empty()).then(|| list_line(key, [listed, declared].concat()))
    });
    lines.collect()
}

fn entry_line(entry: &str) -> String {
    format!("entry = {}", quoted(entry))
}

fn args_line(args: &[String]) -> Option<String> {
    (!args.is_empty()).then(|| list_line("args", args.to_vec()))
}

fn cwd_line() -> String {
    format!("cwd = \"{APP}\"")
}

/// The table that adds `wanted` to the variables that are `set`, unless none is new.
fn env_line(set: &[(String, String)], wanted: &[(String, String)]) -> Option<String> {
    let new = Vec::from_iter(wanted.iter().filter(|(name, _)| set.iter().all(|(other, _)| other != name)));
    let entries = set.iter().chain(new.iter().copied()).map(|(name, value)| format!("{name} = {}", quoted(value)));
    (!new.is_empty()).then(|| format!("env = {{ {} }}", entries.collect::<Vec<_>>().join(", ")))
}

fn list_line(key: &str, entries: Vec<String>) -> String {
    format!("{key} = [{}]", entries.iter().map(|entry| quoted(entry)).collect::<Vec<_>>().join(", "))
}

/// On one line, whatever it holds. A JSON string is a TOML string but for one control character.
fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string().replace('\u{7f}', r"\u007F")
}

fn origin(url: &str) -> Option<String> {
    let origin = Url::parse(url).ok()?.origin().ascii_serialization();
    // A host such as `{region}.example.com` is only known at run time.
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "-.:/[]".contains(c);
    (origin.starts_with("http") && origin.chars().all(is_plain)).then_some(origin)
}

pub(super) fn is_variable(name: &str) -> bool {
    is_identifier(name) && !NOT_SUGGESTED.contains(&name)
}
