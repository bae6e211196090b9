//! One compiled version of a module.

use std::sync::{Arc, OnceLock};

use crate::config::ModuleConfig;
use crate::grants::Grants;
use crate::protocol::{Manifest, Object};
use crate::sandbox::Program;

pub struct Version {
    pub digest: String,
    pub program: Arc<Program>,
    /// Known from the start for a sealed module, and otherwise once an instance has answered.
    pub description: OnceLock<Description>,
}

pub struct Description {
    pub manifest: Result<Arc<Manifest>, Undescribed>,
    pub grants: Grants,
}

/// An answer to `describe` that holds no manifest.
#[derive(Clone)]
pub struct Undescribed {
    pub why: String,
    /// A lone module's answer goes to Anna whatever it is.
    pub response: Object,
}

impl Description {
    pub fn new(manifest: Result<Arc<Manifest>, Undescribed>, config: &Arc<ModuleConfig>, is_lone: bool) -> Self {
        Self { grants: Grants::new(config.clone(), manifest.as_deref().ok(), is_lone), manifest }
    }

    pub fn from_response(response: Object, config: &Arc<ModuleConfig>, is_lone: bool) -> Self {
        let manifest = match response.get("result") {
            Some(result) => Manifest::parse(&result.to_bytes()).map_err(|error| error.to_string()),
            None => {
                let error = response.get("error").and_then(|error| error.to_object()?.decode::<String>("message"));
                Err(format!("it answered `describe` with the error {:?}", error.unwrap_or_default()))
            }
        };
        Self::new(manifest.map(Arc::new).map_err(|why| Undescribed { why, response }), config, is_lone)
    }
}

impl Version {
    pub fn manifest(&self) -> Option<&Arc<Manifest>> {
        self.description.get()?.manifest.as_ref().ok()
    }

    pub fn number(&self) -> Option<semver::Version> {
        self.manifest()?.number()
    }
}
