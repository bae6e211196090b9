//! The guest that ../README.md specifies.

/// Declares an argument struct whose descriptions don't matter.
macro_rules! arguments {
    ($name:ident { $($field:ident: $ty:ty),* }) => {
        #[derive(serde::Deserialize, executa::Arguments)]
        pub struct $name {
            $(#[doc = "An argument."] $field: $ty),*
        }
    };
}

mod basics;
mod network;
mod services;
mod stores;

use executa::Capability::*;
use executa::{Credential, Executa};

fn main() {
    Executa::new("conformance", env!("CARGO_PKG_VERSION"), "Exercises an SDK.")
        .display_name("Conformance")
        .capabilities([LlmSample, LlmAgentAuto, LlmEmbed, LlmImage, LlmImageEdit, LlmAudioSpeak])
        .capabilities([ApsKv, ApsFiles, HostUpload, WebSearch, WebFetch, WebImageSearch, WebImageFetch])
        .credential(Credential::new("API_TOKEN", "A token for the tests.").optional())
        .tool::<basics::greet>()
        .tool::<basics::kinds>()
        .tool::<basics::give>()
        .tool::<basics::fail>()
        .tool::<basics::context>()
        .tool::<basics::progress>()
        .tool::<basics::call>()
        .tool::<services::sample>()
        .tool::<services::extract>()
        .tool::<services::think>()
        .tool::<services::complete>()
        .tool::<stores::kv_get>()
        .tool::<stores::kv_set>()
        .tool::<stores::kv_delete>()
        .tool::<stores::kv_list>()
        .tool::<stores::kv_quota>()
        .tool::<stores::file_write>()
        .tool::<stores::file_read>()
        .tool::<stores::file_list>()
        .tool::<stores::file_delete>()
        .tool::<stores::file_copy>()
        .tool::<stores::upload>()
        .tool::<services::embed>()
        .tool::<services::image>()
        .tool::<services::web_search>()
        .tool::<services::web_fetch>()
        .tool::<services::web_image>()
        .tool::<services::agent>()
        .tool::<services::agent_list>()
        .tool::<network::http>()
        .tool::<network::http_pipe>()
        .tool::<network::http_cancel>()
        .serve();
}
