//! Which of an invoke's credentials and tokens a guest gets to see.

use super::{Chosen, Grants, Refusal};
use crate::config::OriginPattern;
use crate::protocol::Object;

/// Anna attaches tokens to reverse calls itself, so a guest only needs to see that one exists.
const TOKEN_PLACEHOLDER: &str = "executa-wasm-token";

/// A credential that only the HTTP connector knows.
#[derive(Clone, PartialEq, Eq)]
pub struct Secret {
    pub name: String,
    pub placeholder: String,
    pub value: String,
    pub origins: Vec<OriginPattern>,
}

/// What filtering an invoke took out of it.
#[derive(Default)]
pub struct Disclosure {
    pub secrets: Vec<Secret>,
    /// Every credential's name and value, granted or not, for the log to mask.
    pub values: Vec<(String, String)>,
    /// The names of the credentials that were not granted.
    pub withheld: Vec<String>,
}

impl Grants {
    /// Removes from an invoke's `params` all that the guest may not see.
    pub fn filter_invoke(&self, params: &mut Object, chosen: Option<&Chosen>) -> Disclosure {
        let mut disclosure = Disclosure::default();
        self.filter_level(params, chosen, &mut disclosure);
        match (params.open("context"), chosen.and_then(|chosen| chosen.all_credentials.as_ref())) {
            (Some(context), Some(credentials)) => {
                hide_tokens(context);
                context.set("credentials", credentials.clone());
            }
            (Some(context), None) => self.filter_level(context, chosen, &mut disclosure),
            (None, _) => {}
        }
        disclosure
    }

    pub fn credential_refusal(&self, name: &str) -> Refusal {
        let entries = self.credentials.iter().map(String::as_str).chain([name]);
        Refusal::naming_line(&self.config, format!("see the credential {name}"), "credentials", entries)
    }

    fn filter_level(&self, level: &mut Object, chosen: Option<&Chosen>, disclosure: &mut Disclosure) {
        hide_tokens(level);
        let Some(credentials) = level.open("credentials") else {
            // What cannot be filtered is not passed on.
            level.retain(|key, value| key != "credentials" || value.is_null());
            return;
        };
        credentials.retain(|name, value| {
            if self.config.settings().any(|setting| setting == name) {
                return chosen.and_then(|it| it.shown(name)).inspect(|&shown| *value = shown.clone()).is_some();
            }
            let text = value.decode::<String>();
            disclosure.values.extend(text.clone().map(|text| (name.to_owned(), text)));
            if let Some((_, origins)) = self.config.secrets.iter().find(|(secret, _)| secret == name) {
                // An unset credential stays unset, so that the tool can say so.
                let Some(text) = text.filter(|text| !text.trim().is_empty()) else {
                    return value.is_null() || value.decode::<String>().is_some();
                };
                let placeholder = placeholder(name);
                *value = placeholder.as_str().into();
                let bound = origins.settings.iter().filter_map(|setting| Some(chosen?.origin(setting)?.clone().into()));
                let origins = origins.listed.iter().cloned().chain(bound).collect();
                disclosure.secrets.push(Secret { name: name.into(), placeholder, value: text, origins });
                return true;
            }
            let granted = self.credentials.iter().any(|granted| granted == name);
            disclosure.withheld.extend((!granted).then(|| name.to_owned()));
            granted
        });
    }
}

pub fn hide_tokens(level: &mut Object) {
    level.retain(|key, value| {
        if key.ends_with("_token") && !value.is_null() {
            *value = TOKEN_PLACEHOLDER.into();
        }
        true
    });
}

/// The same in every call, so that a guest may keep a client built with it. The
/// closing dot keeps one name's placeholder from being the start of another's.
fn placeholder(name: &str) -> String {
    format!("executa-wasm-secret.{name}.")
}
