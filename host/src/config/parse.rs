//! From the text of a config to a [`Config`].

use std::path::Path;
use std::sync::Arc;

use super::module::{DEFAULT_UPDATE_INTERVAL, is_name_character};
use super::reader::{Parsed, Problem, Value, document};
use super::{BuildCommand, Config, ConfigError, Executa, ModuleConfig, Origins, Source, Trust, Update, mount, values};

#[rustfmt::skip]
const MODULE_KEYS: &[&str] = &[
    "path", "args", "mode", "instances", "memory", "disk", "timeout", "capabilities", "credentials",
    "http", "secrets", "env", "pass_env", "mounts", "tool_prefix", "update", "cwd", "timezone", "threads",
    "dir", "entry", "include", "exclude", "build",
];

impl Config {
    /// Parses the bytes of the config at `file`, touching no file.
    pub fn parse(bytes: &[u8], file: &Path) -> Result<Self, ConfigError> {
        let (text, ..) = encoding_rs::UTF_8.decode(bytes);
        config(&text, file).map_err(|problem| {
            let line = text.as_bytes().iter().take(problem.offset).filter(|&&byte| byte == b'\n').count() + 1;
            ConfigError::Invalid { file: file.to_owned(), line, message: problem.message }
        })
    }
}

fn config(text: &str, file: &Path) -> Parsed<Config> {
    if let Some(offset) = undecodable(text) {
        return Err(Problem { offset, message: "this line is not UTF-8; save the file as UTF-8".into() });
    }
    let document = document(text).map_err(|problem| with_syntax_hint(problem, text))?;
    let root = Value::root(&document);
    if let Some(stray) = root.entries()?.iter().find(|entry| MODULE_KEYS.contains(&entry.key)) {
        return Err(stray.problem(format!("`{}` belongs under a [modules.NAME] line", stray.key)));
    }
    let table = root.table(&["executa", "trust", "modules"])?;
    let executa = table.optional("executa", executa)?;
    let trust = table.optional("trust", trust)?;

    let mut modules: Vec<Arc<ModuleConfig>> = Vec::new();
    for entry in table.optional("modules", Value::entries)?.unwrap_or_default() {
        let module = module(entry, file.parent().unwrap_or(file), trust.is_some())?;
        if modules.iter().any(|other| other.name.to_lowercase() == module.name.to_lowercase()) {
            return Err(entry.problem("two module names differ only in case, and would share a /home; rename one"));
        }
        if !modules.is_empty() && executa.is_none() {
            return Err(entry.problem("several modules need an [executa] table with a name, version and description"));
        }
        modules.push(module.into());
        check_settings(&modules).map_err(|why| entry.problem(why))?;
    }
    if modules.is_empty() {
        return Err(root.problem("no module is listed; add a [modules.NAME] table with path = \"NAME.wasm\""));
    }
    Ok(Config { target: file.to_owned(), is_bare: false, executa, trust, modules })
}

/// Where decoding failed, outside comments: those may hold anything.
fn undecodable(text: &str) -> Option<usize> {
    let in_comment =
        |offset: usize| text[..offset].rsplit('\n').next().is_some_and(|line| line.trim_start().starts_with('#'));
    text.match_indices(char::REPLACEMENT_CHARACTER).map(|(offset, _)| offset).find(|&offset| !in_comment(offset))
}

fn with_syntax_hint(mut problem: Problem, text: &str) -> Problem {
    let start = text.get(..problem.offset).and_then(|before| before.rfind('\n')).map_or(0, |at| at + 1);
    let line = text[start..].lines().next().unwrap_or_default();
    if line.contains('\\') {
        problem.message += "; write a Windows path with forward slashes or in single quotes";
    } else if line.contains(['“', '”', '‘', '’']) {
        problem.message += "; replace the curly quotes with straight ones";
    } else if line.contains('\u{a0}') {
        problem.message += "; replace the no-break space with an ordinary one";
    } else if line.starts_with("```") {
        problem.message += "; remove the Markdown fence";
    }
    problem
}

fn executa(value: Value<'_>) -> Parsed<Executa> {
    let table = value.table(&["name", "version", "description"])?;
    let version = table.required("version", "\"1.0.0\"")?;
    semver::Version::parse(&version.string()?).map_err(|_| version.must_be("a version such as \"1.0.0\""))?;
    Ok(Executa {
        name: table.required("name", "\"my-tools\"")?.string()?,
        version: version.string()?,
        description: table.required("description", "\"What the tools are for\"")?.string()?,
    })
}

fn trust(value: Value<'_>) -> Parsed<Trust> {
    let listed = value.table(&["keys"])?.required("keys", "[\"RW…\"]")?;
    let keys = listed.list(values::public_key)?;
    if keys.is_empty() {
        return Err(listed.problem("`keys` is empty, so nothing could load; add a key or remove [trust]"));
    }
    Ok(Trust { keys })
}

fn module(value: Value<'_>, folder: &Path, has_trust: bool) -> Parsed<ModuleConfig> {
    if value.key.is_empty() || !value.key.chars().all(is_name_character) {
        return Err(value.problem("a module's name may hold only letters, digits, `-` and `_`"));
    }
    if !value.inner.is_table() {
        return Err(value.problem(format!("`{}` belongs under a [modules.NAME] line, not [modules]", value.key)));
    }
    let table = value.table(MODULE_KEYS)?;
    let path = values::host_path(table.required("path", &format!("\"{}.wasm\"", value.key))?, folder)?;
    let defaults = ModuleConfig::with_defaults(value.key.to_owned(), path);
    if let Some(update) = table.get("update").filter(|_| !has_trust) {
        return Err(update.problem("`update` needs a [trust] table, so that only modules you signed are installed"));
    }
    if let Some(entry) = table.get("entry").filter(|_| table.get("build").is_some()) {
        return Err(entry.problem("with `build`, the command names the program; remove `entry`"));
    }
    let secret = |entry: Value<'_>| Ok((entry.key.to_owned(), Origins::read(entry)?));
    let variable = |entry: Value<'_>| Ok((values::variable_name(entry, entry.key.into())?, values::c_string(entry)?));
    let entries = |key| table.optional(key, Value::entries).map(Option::unwrap_or_default);
    Ok(ModuleConfig {
        source: Source {
            dir: table.optional("dir", |value| values::host_path(value, folder))?,
            entry: table.optional("entry", Value::string)?,
            include: table.list("include", Value::string)?.unwrap_or_default(),
            exclude: table.list("exclude", Value::string)?.unwrap_or_default(),
            build: table.optional("build", build_command)?,
        },
        args: table.list("args", values::c_string)?.unwrap_or_default(),
        cwd: table.optional("cwd", values::guest_path)?,
        timezone: table.optional("timezone", values::timezone)?,
        threads: table.optional("threads", Value::boolean)?.unwrap_or(defaults.threads),
        mode: table.optional("mode", values::mode)?.unwrap_or(defaults.mode),
        instances: table.optional("instances", values::instances)?.unwrap_or(defaults.instances),
        memory: table.optional("memory", values::size)?.unwrap_or(defaults.memory),
        disk: table.optional("disk", values::size)?.unwrap_or(defaults.disk),
        timeout: table.optional("timeout", values::duration)?,
        capabilities: table.list("capabilities", values::capability)?,
        credentials: table.list("credentials", Value::string)?,
        http: table.optional("http", Origins::read)?.unwrap_or_default(),
        secrets: entries("secrets")?.into_iter().map(secret).collect::<Parsed<_>>()?,
        env: entries("env")?.into_iter().map(variable).collect::<Parsed<_>>()?,
        pass_env: table.list("pass_env", |name| values::variable_name(name, name.string()?))?.unwrap_or_default(),
        mounts: table.optional("mounts", |value| mount::read_all(value, folder))?.unwrap_or_default(),
        tool_prefix: table.optional("tool_prefix", Value::string)?.unwrap_or_default(),
        update: table.optional("update", update)?,
        ..defaults
    })
}

fn build_command(value: Value<'_>) -> Parsed<BuildCommand> {
    let table = value.table(&["command", "output"])?;
    let command = table.required("command", r#"["zig", "build"]"#)?;
    let a_list =
        || command.must_be(r#"a list of a program and its arguments, such as ["zig", "build"]; no shell runs it"#);
    let words = if command.inner.is_array() { command.list(values::c_string)? } else { Vec::new() };
    let (program, arguments) = words.split_first().filter(|(program, _)| !program.is_empty()).ok_or_else(a_list)?;
    let output = table.required("output", "\"out/tool.wasm\"")?.string()?;
    Ok(BuildCommand { program: program.clone(), arguments: arguments.into(), output })
}

/// One name is one field of Anna's form, whichever modules read it.
fn check_settings(modules: &[Arc<ModuleConfig>]) -> Result<(), String> {
    let folders = Vec::from_iter(modules.iter().flat_map(|module| &module.mounts).filter_map(|mount| mount.setting()));
    for module in modules {
        if let Some(name) = module.http.settings.iter().find(|name| folders.contains(&name.as_str())) {
            return Err(format!("the setting {name} is both a folder and a server; give each its own"));
        }
        for (secret, origins) in &module.secrets {
            if modules.iter().flat_map(|module| module.settings()).any(|name| name == secret) {
                return Err(format!("{secret} is both a secret and a setting, which is never secret; rename one"));
            }
            if let Some(name) = origins.settings.iter().find(|name| !module.http.settings.contains(name)) {
                return Err(format!(
                    "the secret {secret} is bound to the setting {name}; add {{ setting = \"{name}\" }} to `http`"
                ));
            }
        }
    }
    Ok(())
}

fn update(value: Value<'_>) -> Parsed<Update> {
    let table = value.table(&["url", "every"])?;
    Ok(Update {
        url: values::update_url(table.required("url", "\"https://example.com/tool.wasm\"")?)?,
        every: table.optional("every", values::duration)?.unwrap_or(DEFAULT_UPDATE_INTERVAL),
    })
}
