//! The lists under `http` and `secrets`: origins, and the settings through which the end user adds one.

use std::fmt;

use super::reader::{Parsed, Value};
use super::{OriginPattern, values};

#[derive(Clone, Debug, Default)]
pub struct Origins {
    pub listed: Vec<OriginPattern>,
    pub settings: Vec<String>,
}

impl Origins {
    pub(super) fn read(value: Value<'_>) -> Parsed<Self> {
        let mut origins = Self::default();
        value.list(|item| {
            if item.inner.is_table() {
                let name = item.table(&["setting"])?.required("setting", "\"SERVER_URL\"")?;
                origins.settings.push(values::setting_name(name)?);
            } else {
                origins.listed.push(values::origin(item)?);
            }
            Ok(())
        })?;
        Ok(origins)
    }

    pub fn with(&self, added: impl Into<OriginPattern>) -> Self {
        let mut origins = self.clone();
        origins.listed.push(added.into());
        origins
    }
}

impl FromIterator<OriginPattern> for Origins {
    fn from_iter<T: IntoIterator<Item = OriginPattern>>(listed: T) -> Self {
        Self { listed: listed.into_iter().collect(), settings: Vec::new() }
    }
}

/// As the config would have them.
impl fmt::Display for Origins {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        // A JSON string is a TOML string too, whatever a guest has put in it.
        let listed = self.listed.iter().map(|origin| serde_json::Value::from(origin.to_string()).to_string());
        let settings = self.settings.iter().map(|name| format!("{{ setting = \"{name}\" }}"));
        write!(formatter, "[{}]", Vec::from_iter(listed.chain(settings)).join(", "))
    }
}
