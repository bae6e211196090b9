//! How far a new agent session reaches. Its submode and its `quota_caps` decide that, not its `kind`.

use crate::protocol::{Json, Object};

const FIXED: &str = "fixed";
// The first spelling of each is an Executa's. Anna's local host shares its handler with Apps, so theirs count too.
const SUBMODE: &[&str] = &["agent_submode", "agentSubmode", "submode"];
const QUOTA_CAPS: &[&str] = &["quota_caps", "quotaCaps"];
const USERS_TOOLS: &[&str] = &["inherit_host_tools", "inheritHostTools"];
const ALLOWED_TOOLS: &[&str] = &["allowed_tools", "allowedTools"];

/// Whether `agent/session.create` asks for a fixed session, and not for the user's own tools.
pub fn is_fixed(params: &Object) -> bool {
    let says_fixed = |value: &Json| value.decode::<String>().as_deref() == Some(FIXED);
    // Anna's SDKs leave the submode out when `kind` says it.
    let is_named = given(params, SUBMODE).chain(params.get("kind")).any(says_fixed);
    is_named
        && given(params, SUBMODE).all(says_fixed)
        && spares_users_tools(params)
        && given(params, QUOTA_CAPS).all(|caps| caps.to_object().is_some_and(|caps| spares_users_tools(&caps)))
}

/// Spells out what a fixed session left unsaid, since Anna's defaults are `auto` and all of the user's tools.
pub fn confine(params: &mut Object) {
    params.set(SUBMODE[0], FIXED);
    params.open_or_add(QUOTA_CAPS[0]);
    for name in QUOTA_CAPS {
        if let Some(caps) = params.open(name) {
            caps.set(USERS_TOOLS[0], serde_json::Value::Bool(false));
        }
    }
}

fn spares_users_tools(level: &Object) -> bool {
    let has_no_wildcard =
        |tools: &Json| tools.decode::<Vec<String>>().is_some_and(|tools| !tools.contains(&"*".into()));
    given(level, USERS_TOOLS).all(|flag| flag.decode() == Some(false))
        && given(level, ALLOWED_TOOLS).all(has_no_wildcard)
}

fn given<'a>(level: &'a Object, spellings: &'a [&str]) -> impl Iterator<Item = &'a Json> {
    spellings.iter().filter_map(|name| level.get(name)).filter(|value| !value.is_null())
}
