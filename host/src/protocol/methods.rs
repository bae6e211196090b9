//! The one table of reverse methods: what grants each, how a refusal is spelled,
//! and which result fields carry URLs for the guest to upload to or download from.

pub const PROGRESS: &str = "executa/progress";
pub const SESSION_CREATE: &str = "agent/session.create";
pub const SESSION_RUN: &str = "agent/session.run";
pub const SESSION_FRAME: &str = "agent/session.frame";
pub const GET_TOKEN: &str = "credentials/getToken";
/// Starts the names that Anna has dropped. Tools still try them first, and go on only after "no such method".
pub const DROPPED_PREFIX: &str = "storage/kv_";
/// The reverse call that the host answers itself.
pub const HTTP: &str = "sandbox/http";
/// The notification that gives one of those up.
pub const HTTP_CANCEL: &str = "sandbox/http.cancel";

/// Every name that Anna accepts under `host_capabilities`.
#[rustfmt::skip]
pub const CAPABILITIES: &[&str] = &[
    "aps.kv", "aps.files", "aps.scope.admin", "aps.scope.app.read", "aps.scope.app.write",
    "aps.scope.tool.read", "aps.scope.tool.write", "aps.scope.user.read", "aps.scope.user.write",
    "llm.sample", "llm.complete", "llm.embed", "llm.agent.auto", "llm.agent.fixed",
    "llm.image", "llm.image.edit", "llm.video", "llm.music", "llm.audio.speak", "llm.audio.transcribe",
    "web.search", "web.fetch", "web.image_search", "web.image_fetch", "host.upload",
];

/// The methods that share the part of their name before the slash.
pub struct Family {
    pub name: &'static str,
    pub not_granted: i32,
    pub not_granted_name: &'static str,
    /// Reaches the web, the user's accounts or the user's own tools, so that a
    /// module cannot grant it to itself.
    pub leaves_sandbox: bool,
    pub methods: &'static [Method],
}

pub struct Method {
    /// The part after the slash.
    pub name: &'static str,
    /// Any one of these grants it; a refusal suggests the first.
    pub capabilities: &'static [&'static str],
    pub urls: &'static [UrlField],
}

/// A place in a result, as member names. A list on the way stands for all its items.
pub struct UrlField {
    pub verb: &'static str,
    pub path: &'static [&'static str],
}

pub fn family(method: &str) -> Option<&'static Family> {
    let (name, _) = method.split_once('/')?;
    FAMILIES.iter().find(|family| family.name == name)
}

pub fn find(method: &str) -> Option<&'static Method> {
    let (_, name) = method.split_once('/')?;
    family(method)?.methods.iter().find(|method| method.name == name)
}

pub fn names() -> impl Iterator<Item = String> {
    FAMILIES.iter().flat_map(|family| family.methods.iter().map(|method| format!("{}/{}", family.name, method.name)))
}

const fn inside(name: &'static str, code: i32, error: &'static str, methods: &'static [Method]) -> Family {
    Family { name, not_granted: code, not_granted_name: error, leaves_sandbox: false, methods }
}

const fn outside(name: &'static str, code: i32, error: &'static str, methods: &'static [Method]) -> Family {
    Family { leaves_sandbox: true, ..inside(name, code, error, methods) }
}

const fn method(name: &'static str, capabilities: &'static [&'static str], urls: &'static [UrlField]) -> Method {
    Method { name, capabilities, urls }
}

const fn get(path: &'static [&'static str]) -> UrlField {
    UrlField { verb: "GET", path }
}

const fn put(path: &'static [&'static str]) -> UrlField {
    UrlField { verb: "PUT", path }
}

const SESSIONS: &[&str] = &["llm.agent.auto", "llm.agent.fixed"];
const ANY_IMAGE: &[&str] = &["llm.image", "llm.image.edit"];
const IMAGES: &[UrlField] = &[get(&["images", "url"])];
const JOB: &[UrlField] = &[get(&["result", "url"]), get(&["result", "images", "url"])];

#[rustfmt::skip]
pub const FAMILIES: &[Family] = &[
    inside("sampling", -32001, "SAMPLING_NOT_GRANTED", &[
        method("createMessage", &["llm.sample"], &[]),
    ]),
    outside("agent", -32041, "AGENT_NOT_GRANTED", &[
        method("complete", &["llm.sample", "llm.complete", "llm.agent.auto"], &[]),
        method("session.create", SESSIONS, &[]),
        method("session.run", SESSIONS, &[]),
        method("session.run.status", SESSIONS, &[]),
        method("session.frames", SESSIONS, &[]),
        method("session.catalog", SESSIONS, &[]),
        method("session.cancel", SESSIONS, &[]),
        method("session.delete", SESSIONS, &[]),
        method("session.history", SESSIONS, &[]),
        method("session.list", SESSIONS, &[]),
        method("session.refresh", SESSIONS, &[]),
    ]),
    inside("embeddings", -32501, "EMBED_NOT_GRANTED", &[
        method("create", &["llm.embed"], &[]),
    ]),
    outside("web", -32521, "WEB_NOT_GRANTED", &[
        method("search", &["web.search"], &[]),
        method("fetch", &["web.fetch"], &[]),
        method("image_search", &["web.image_search"], &[]),
        method("image_fetch", &["web.image_fetch"], &[get(&["get_url"])]),
    ]),
    inside("storage", -32021, "STORAGE_NOT_GRANTED", &[
        method("get", &["aps.kv"], &[]),
        method("set", &["aps.kv"], &[]),
        method("delete", &["aps.kv"], &[]),
        method("list", &["aps.kv"], &[]),
        method("quota_status", &["aps.kv", "aps.files"], &[]),
    ]),
    inside("files", -32021, "STORAGE_NOT_GRANTED", &[
        method("upload_begin", &["aps.files"], &[put(&["put_url"]), put(&["presigned_url"])]),
        method("upload_complete", &["aps.files"], &[]),
        method("download_url", &["aps.files"], &[get(&["get_url"]), get(&["url"])]),
        method("list", &["aps.files"], &[]),
        method("delete", &["aps.files"], &[]),
    ]),
    inside("image", -32101, "IMAGE_NOT_GRANTED", &[
        method("generate", &["llm.image"], IMAGES),
        method("generate_async", &["llm.image"], JOB),
        method("edit", &["llm.image.edit"], IMAGES),
        method("edit_async", &["llm.image.edit"], JOB),
        method("resign", ANY_IMAGE, &[get(&["urls", "url"])]),
        method("get_job", ANY_IMAGE, JOB),
        method("cancel_job", ANY_IMAGE, JOB),
    ]),
    inside("host", -32201, "UPLOAD_NOT_GRANTED", &[
        method("uploadFile", &["host.upload"], &[put(&["put_url"]), get(&["download_url"]), get(&["url"])]),
    ]),
    inside("video", -32120, "VIDEO_NOT_GRANTED", &[
        method("generate", &["llm.video"], JOB),
        method("get_job", &["llm.video"], JOB),
        method("cancel_job", &["llm.video"], JOB),
    ]),
    inside("music", -32160, "MUSIC_NOT_GRANTED", &[
        method("generate", &["llm.music"], JOB),
        method("get_job", &["llm.music"], JOB),
        method("cancel_job", &["llm.music"], JOB),
    ]),
    inside("audio", -32140, "AUDIO_NOT_GRANTED", &[
        method("speak", &["llm.audio.speak"], &[get(&["url"])]),
        method("transcribe", &["llm.audio.transcribe"], &[]),
    ]),
    outside("credentials", -32061, "CREDENTIALS_NOT_GRANTED", &[
        method("listAccounts", &[], &[]),
        method("getToken", &[], &[]),
    ]),
];

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_table_names_only_real_capabilities() {
        let methods = FAMILIES.iter().flat_map(|family| family.methods);
        for capability in methods.flat_map(|method| method.capabilities) {
            assert!(CAPABILITIES.contains(capability), "{capability}");
        }
    }
}
