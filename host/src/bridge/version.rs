//! One compiled version of a module.

use std::sync::{Arc, OnceLock};

use super::loader::{Compiled, Standing};
use crate::artifact::Provenance;
use crate::config::ModuleConfig;
use crate::grants::Grants;
use crate::protocol::{Manifest, Object};
use crate::sandbox::Program;

pub struct Version {
    digest: String,
    program: Arc<Program>,
    standing: Standing,
    is_lone: bool,
    /// What the config alone grants, until there is a manifest that may add to it.
    plain_grants: Grants,
    /// Known from the start for a sealed module, and otherwise once an instance has answered.
    described: OnceLock<(Description, Grants)>,
}

pub type Description = Result<Arc<Manifest>, Undescribed>;

/// An answer to `describe` that holds no manifest.
pub struct Undescribed {
    pub why: String,
    /// A lone module's answer goes to Anna whatever it is.
    pub response: Object,
}

impl Version {
    /// `is_lone` says that the config has no other module.
    pub fn new(
        Compiled { digest, program, manifest, standing }: Compiled,
        config: Arc<ModuleConfig>,
        is_lone: bool,
    ) -> Arc<Self> {
        let plain_grants = Grants::new(config, None, is_lone);
        let version = Self { digest, program, standing, is_lone, plain_grants, described: OnceLock::new() };
        manifest.into_iter().for_each(|manifest| version.describe(|| Ok(manifest)));
        version.into()
    }

    pub fn digest(&self) -> &str {
        &self.digest
    }

    pub fn is_download(&self) -> bool {
        self.standing.provenance != Provenance::Installed
    }

    pub fn standing(&self) -> &Standing {
        &self.standing
    }

    /// As its manifest spells it.
    pub fn number(&self) -> &str {
        self.manifest().and_then(|manifest| manifest.version.as_deref()).unwrap_or("?")
    }

    pub fn program(&self) -> &Program {
        &self.program
    }

    pub fn grants(&self) -> &Grants {
        self.described.get().map_or(&self.plain_grants, |(_, grants)| grants)
    }

    pub fn description(&self) -> Option<&Description> {
        self.described.get().map(|(description, _)| description)
    }

    pub fn manifest(&self) -> Option<&Arc<Manifest>> {
        self.description()?.as_ref().ok()
    }

    /// Takes an instance's answer to `describe`, unless the version has a description already.
    pub fn on_described(&self, response: Object) {
        self.describe(|| {
            let manifest = match response.get("result") {
                Some(result) => Manifest::parse(&result.to_bytes()).map_err(|error| error.to_string()),
                None => {
                    let error = response.get("error").and_then(|error| error.to_object()?.decode::<String>("message"));
                    Err(format!("it answered `describe` with the error {:?}", error.unwrap_or_default()))
                }
            };
            manifest.map(Arc::new).map_err(|why| Undescribed { why, response })
        });
    }

    fn describe(&self, description: impl FnOnce() -> Description) {
        self.described.get_or_init(|| {
            let description = description();
            let grants = Grants::new(self.plain_grants.config.clone(), description.as_deref().ok(), self.is_lone);
            (description, grants)
        });
    }
}
