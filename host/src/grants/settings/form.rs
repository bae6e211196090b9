//! The settings' entries under a manifest's `credentials`, from which Anna makes its form.

use serde_json::json;

use crate::config::Config;
use crate::protocol::{Json, Object};

/// Starts the host's own sentence, which a manifest that was read back from the published one has already.
const OPENING: &str = "The tool will be able to ";

/// Every setting of a config, each once.
#[derive(Default)]
pub struct Form(Vec<Field>);

struct Field {
    name: String,
    /// Completes [`OPENING`].
    opens: String,
    is_optional: bool,
}

impl Form {
    pub fn of(config: &Config) -> Self {
        let mut fields: Vec<Field> = Vec::new();
        for name in config.settings() {
            if fields.iter().all(|field| field.name != name) {
                fields.push(Field::of(config, name));
            }
        }
        Self(fields)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn has(&self, name: &str) -> bool {
        self.names().any(|own| own == name)
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|field| field.name.as_str())
    }

    /// A manifest's `credentials`, with the host's entry for each setting in place of any that a module wrote.
    pub fn fill(&self, declared: impl Iterator<Item = Object>) -> Vec<Object> {
        let name_of = |entry: &Object| entry.decode::<String>("name").unwrap_or_default();
        let (own, others): (Vec<_>, Vec<_>) = declared.partition(|entry| self.has(&name_of(entry)));
        let entry = |field: &Field| field.entry(own.iter().find(|entry| name_of(entry) == field.name));
        others.into_iter().chain(self.0.iter().map(entry)).collect()
    }

    /// The whole of a lone module's manifest, likewise.
    pub fn add_to(&self, manifest: Object) -> Object {
        let credentials = self.fill(manifest.objects("credentials"));
        manifest.with("credentials", Json::list(credentials.into_iter().map(Json::from)))
    }
}

impl Field {
    fn of(config: &Config, name: &str) -> Self {
        let mounts = Vec::from_iter(config.mounts().filter(|mount| mount.setting() == Some(name)));
        let secrets = config.modules.iter().flat_map(|module| &module.secrets);
        let bound = secrets.filter(|(_, origins)| origins.settings.iter().any(|setting| setting == name));
        let mut bound = Vec::from_iter(bound.map(|(secret, _)| secret.as_str()));
        bound.sort_unstable();
        bound.dedup();
        let opens = match (&mounts[..], &bound[..]) {
            ([], []) => "send requests to the server at this URL".to_owned(),
            ([], _) => format!("send requests, and your {}, to the server at this URL", bound.join(" and ")),
            _ if mounts.iter().any(|mount| mount.write) => "read, change and delete all that is in this folder".into(),
            _ => "read all that is in this folder".into(),
        };
        Self { name: name.into(), opens, is_optional: !mounts.is_empty() && mounts.iter().all(|it| it.optional) }
    }

    /// The module keeps its words, and whether it needs a value. All else goes, as it could supply one.
    fn entry(&self, declared: Option<&Object>) -> Object {
        let text = |key| declared.and_then(|entry| entry.decode::<String>(key));
        let words = text("description").unwrap_or_default();
        let words = words.strip_prefix(OPENING).map_or(&*words, |rest| rest.split_once(". ").unwrap_or_default().1);
        let is_required = !self.is_optional && declared.is_some_and(|entry| entry.decode("required") != Some(false));
        Object::default()
            .with("name", self.name.as_str())
            .with("display_name", text("display_name").as_deref().unwrap_or(&self.name))
            .with("description", format!("{OPENING}{}. {words}", self.opens).trim_end())
            .with("required", json!(is_required))
            .with("sensitive", json!(false))
    }
}
