//! The `initialize` exchange, in the shapes that all of Anna's hosts accept.

use serde_json::{Map, Value, json};

use super::{Json, Object};

const PROTOCOL_VERSION: &str = "2.0";
const OLD_PROTOCOL_VERSION: &str = "1.1";

/// What a guest is told when Anna began with no handshake.
pub fn default_initialize_params() -> Json {
    json!({
        "protocolVersion": PROTOCOL_VERSION,
        "clientInfo": { "name": env!("CARGO_PKG_NAME"), "version": env!("CARGO_PKG_VERSION") },
        "capabilities": {
            "sampling": {
                "modalities": ["text"],
                "maxTokensPerCall": 8192,
                "responseFormat": ["json_object", "json_schema"],
            },
            "fileTransport": true,
        },
    })
    .into()
}

pub fn offers_file_transport(params: &Object) -> bool {
    ["capabilities", "host_capabilities"].into_iter().any(|key| {
        let offered = params.get(key).and_then(Json::to_object);
        offered.and_then(|offered| offered.decode("fileTransport")) == Some(true)
    })
}

/// `uses` says whether the Executa may use a capability, by its manifest name.
pub fn initialize_result(params: &Object, name: &str, version: &str, uses: impl Fn(&str) -> bool) -> Json {
    let protocol = match params.decode::<String>("protocolVersion").as_deref() {
        Some(OLD_PROTOCOL_VERSION) => OLD_PROTOCOL_VERSION,
        _ => PROTOCOL_VERSION,
    };
    let identity = json!({ "name": name, "version": version });
    let keys = capability_keys(uses);
    // Anna's hosts disagree on both names, so each value goes under both.
    json!({
        "protocolVersion": protocol,
        "serverInfo": identity,
        "server_info": identity,
        "capabilities": keys,
        "client_capabilities": keys,
    })
    .into()
}

fn capability_keys(uses: impl Fn(&str) -> bool) -> Value {
    const PLAIN_KEYS: &[(&str, &[&str])] = &[
        ("sampling", &["llm.sample", "llm.complete"]),
        // Anna's pages have the one, and its examples the other.
        ("embed", &["llm.embed"]),
        ("embeddings", &["llm.embed"]),
        ("web", &["web.search", "web.fetch", "web.image_search", "web.image_fetch"]),
        ("image", &["llm.image", "llm.image.edit"]),
        ("image.edit", &["llm.image.edit"]),
        ("upload", &["host.upload"]),
        ("video", &["llm.video"]),
        ("music", &["llm.music"]),
        ("audio.speak", &["llm.audio.speak"]),
        ("audio.transcribe", &["llm.audio.transcribe"]),
    ];
    let mut keys = Value::Object(Map::new());
    for (key, capabilities) in PLAIN_KEYS {
        if capabilities.iter().any(|capability| uses(capability)) {
            keys[key] = json!({});
        }
    }
    if uses("llm.agent.auto") || uses("llm.agent.fixed") {
        keys["agent"] = json!({ "submodes": ["auto"] });
    }
    for (key, capability) in [("kv", "aps.kv"), ("files", "aps.files")] {
        if uses(capability) {
            keys["storage"][key] = true.into();
        }
    }
    keys
}
