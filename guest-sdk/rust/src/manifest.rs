//! What an Executa says about itself in `describe`.

use serde::Serialize;
use serde_json::{Value, json};

use crate::Capability;
use crate::tool::{Registered, Tool};

/// A set of tools, ready to [`serve`](Self::serve). Serializing it gives the manifest.
#[derive(Serialize)]
#[must_use = "call `serve`"]
pub struct Executa {
    pub(crate) name: String,
    display_name: String,
    pub(crate) version: String,
    description: String,
    pub(crate) host_capabilities: Vec<Capability>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    credentials: Vec<Credential>,
    #[serde(skip_serializing_if = "Option::is_none")]
    storage: Option<Value>,
    pub(crate) tools: Vec<Registered>,
}

impl Executa {
    /// An Executa with no tools yet. `version` is a SemVer version.
    pub fn new(name: &str, version: &str, description: &str) -> Self {
        Self {
            name: name.into(),
            display_name: name.into(),
            version: version.into(),
            description: description.into(),
            host_capabilities: Vec::new(),
            credentials: Vec::new(),
            storage: None,
            tools: Vec::new(),
        }
    }

    /// The name that users see, if it differs.
    pub fn display_name(mut self, name: &str) -> Self {
        self.display_name = name.into();
        self
    }

    /// Adds a function that has `#[tool]`.
    ///
    /// # Panics
    /// If a name is used twice or a default has the wrong type, which makes `executa-wasm build` fail.
    #[track_caller]
    pub fn tool<T: Tool>(mut self) -> Self {
        let tool = Registered::new::<T>();
        assert!(self.tools.iter().all(|other| other.name != tool.name), "two tools are named `{}`", tool.name);
        for (index, parameter) in tool.parameters.iter().enumerate() {
            let is_new = tool.parameters[..index].iter().all(|other| other.name != parameter.name);
            assert!(is_new, "tool `{}` has two parameters named `{}`", tool.name, parameter.name);
            if let Err(error) = parameter.check_default() {
                panic!("tool `{}` has a default that it would refuse: {error}", tool.name);
            }
        }
        self.tools.push(tool);
        self
    }

    /// Declares what the tools ask of Anna.
    pub fn capabilities(mut self, capabilities: impl IntoIterator<Item = Capability>) -> Self {
        for capability in capabilities {
            if !self.host_capabilities.contains(&capability) {
                self.host_capabilities.push(capability);
            }
        }
        // Newer Agents open the user's scope by this key rather than by the capability.
        if self.host_capabilities.contains(&Capability::ApsScopeUserWrite) {
            self.storage = Some(json!({ "scopes": { "user": "rw" } }));
        }
        self
    }

    /// Declares a credential, which the user sets in Anna and tools read from their context.
    ///
    /// # Panics
    /// If its name is used twice.
    #[track_caller]
    pub fn credential(mut self, credential: Credential) -> Self {
        let name = &credential.name;
        assert!(self.credentials.iter().all(|other| other.name != *name), "two credentials are named `{name}`");
        self.credentials.push(credential);
        self
    }
}

/// A secret or setting that the user gives Anna. It is required and sensitive unless changed.
#[derive(Serialize)]
#[must_use]
pub struct Credential {
    name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    display_name: Option<String>,
    description: String,
    required: bool,
    sensitive: bool,
}

impl Credential {
    /// A credential that tools read by `name`.
    pub fn new(name: &str, description: &str) -> Self {
        let (name, description) = (name.into(), description.into());
        Self { name, display_name: None, description, required: true, sensitive: true }
    }

    /// The name that users see.
    pub fn display_name(self, name: &str) -> Self {
        Self { display_name: Some(name.into()), ..self }
    }

    /// The tools work without it.
    pub fn optional(self) -> Self {
        Self { required: false, ..self }
    }

    /// It is a setting, which Anna need not hide.
    pub fn visible(self) -> Self {
        Self { sensitive: false, ..self }
    }
}
