//! The gate for reverse calls.

use super::{Grants, Refusal, session};
use crate::protocol::methods::{self, FAMILIES};
use crate::protocol::{Object, RpcError, code};

/// Longer than any real method's name; the rest is left out of messages.
const MAX_SHOWN_NAME_CHARS: usize = 100;

impl Grants {
    /// Checks a call, and fills in `params` where Anna's defaults would reach further than the grant.
    pub fn admit_reverse(&self, method: &str, params: &mut Object) -> Result<(), Refusal> {
        self.check_reverse(method, params)?;
        if method == methods::SESSION_CREATE && self.check_reverse(method, &Object::default()).is_err() {
            session::confine(params);
        }
        Ok(())
    }

    pub fn check_reverse(&self, method: &str, params: &Object) -> Result<(), Refusal> {
        let listed = self.config.capabilities.as_deref().unwrap_or_default();
        let enough = sufficient_capabilities(method, params);
        let stays_inside = methods::family(method).is_some_and(|family| !family.leaves_sandbox);
        let holds_one = |names: &[String]| names.iter().any(|name| enough.contains(&name.as_str()));
        let is_named = method.contains('/') && listed.iter().any(|name| name == method);
        if is_named || holds_one(listed) || (stays_inside && holds_one(&self.declared_capabilities)) {
            return Ok(());
        }
        let shown: String = method.chars().take(MAX_SHOWN_NAME_CHARS).collect();
        if !method.contains('/') || method.starts_with("sandbox/") {
            return Err(Refusal(format!(
                "module \"{}\" called {shown:?}, which is not a reverse method",
                self.config.name
            )));
        }
        // Writing the list ends the use of the manifest, so the line keeps what that gave.
        let kept = listed.iter().chain(self.declared_capabilities.iter().filter(|name| may_be_declared(name)));
        let needed = enough.first().copied().unwrap_or(&shown);
        let entries = kept.map(String::as_str).filter(|name| *name != needed).chain([needed]);
        Err(Refusal::naming_line(&self.config, format!("call {shown}"), "capabilities", entries))
    }
}

impl Refusal {
    /// The error that Anna itself would give for this method without a grant.
    pub fn not_granted(self, method: &str) -> RpcError {
        match methods::family(method).filter(|_| !method.starts_with(methods::DROPPED_PREFIX)) {
            Some(family) => RpcError::new(family.not_granted, self.0).named(family.not_granted_name),
            None if method == methods::HTTP => RpcError::new(code::HTTP_REFUSED, self.0).named("HTTP_REFUSED"),
            None => RpcError::new(code::METHOD_NOT_FOUND, self.0),
        }
    }
}

fn sufficient_capabilities(method: &str, params: &Object) -> &'static [&'static str] {
    if method != methods::SESSION_CREATE {
        return methods::find(method).map_or(&[], |method| method.capabilities);
    }
    if session::is_fixed(params) { &["llm.agent.fixed", "llm.agent.auto"] } else { &["llm.agent.auto"] }
}

fn may_be_declared(capability: &str) -> bool {
    let inside = FAMILIES.iter().filter(|family| !family.leaves_sandbox);
    inside.flat_map(|family| family.methods).any(|method| method.capabilities.contains(&capability))
}
