//! What an Executa may ask of Anna.

use serde::Serialize;
use serde_json::json;

use crate::Object;

macro_rules! capabilities {
    ($($variant:ident = $name:literal,)+) => {
        /// Every name that Anna accepts in `host_capabilities`.
        #[derive(Clone, Copy, Debug, Eq, PartialEq, Serialize)]
        #[non_exhaustive]
        pub enum Capability {
            $(#[doc = concat!("`", $name, "`")] #[serde(rename = $name)] $variant,)+
        }
    };
}

capabilities! {
    ApsKv = "aps.kv",
    ApsFiles = "aps.files",
    ApsScopeAdmin = "aps.scope.admin",
    ApsScopeAppRead = "aps.scope.app.read",
    ApsScopeAppWrite = "aps.scope.app.write",
    ApsScopeToolRead = "aps.scope.tool.read",
    ApsScopeToolWrite = "aps.scope.tool.write",
    ApsScopeUserRead = "aps.scope.user.read",
    ApsScopeUserWrite = "aps.scope.user.write",
    LlmSample = "llm.sample",
    LlmComplete = "llm.complete",
    LlmEmbed = "llm.embed",
    LlmAgentAuto = "llm.agent.auto",
    LlmAgentFixed = "llm.agent.fixed",
    LlmImage = "llm.image",
    LlmImageEdit = "llm.image.edit",
    LlmVideo = "llm.video",
    LlmMusic = "llm.music",
    LlmAudioSpeak = "llm.audio.speak",
    LlmAudioTranscribe = "llm.audio.transcribe",
    WebSearch = "web.search",
    WebFetch = "web.fetch",
    WebImageSearch = "web.image_search",
    WebImageFetch = "web.image_fetch",
    HostUpload = "host.upload",
}

/// The capability map of the `initialize` result.
pub(crate) fn handshake(declared: &[Capability]) -> Object {
    use Capability::*;
    let has = |capability| declared.contains(&capability);
    let entry = |capability: &Capability| {
        let key = match capability {
            LlmSample | LlmComplete => "sampling",
            LlmEmbed => "embeddings",
            LlmImage => "image",
            LlmImageEdit => "image.edit",
            LlmVideo => "video",
            LlmMusic => "music",
            LlmAudioSpeak => "audio.speak",
            LlmAudioTranscribe => "audio.transcribe",
            WebSearch | WebFetch | WebImageSearch | WebImageFetch => "web",
            HostUpload => "upload",
            LlmAgentAuto | LlmAgentFixed => return ("agent".into(), json!({ "submodes": ["auto"] })),
            ApsKv | ApsFiles | ApsScopeAdmin | ApsScopeAppRead | ApsScopeAppWrite | ApsScopeToolRead
            | ApsScopeToolWrite | ApsScopeUserRead | ApsScopeUserWrite => {
                return ("storage".into(), json!({ "kv": has(ApsKv), "files": has(ApsFiles) }));
            }
        };
        (key.into(), json!({}))
    };
    // Anna's pages have this key for embeddings, and its examples the other.
    declared.iter().map(entry).chain(has(LlmEmbed).then(|| ("embed".into(), json!({})))).collect()
}
