//! What a command asks of a tool.

use std::io;
use std::time::{Duration, SystemTime};

use super::id::random_id;
use crate::protocol::{Json, Object};

/// Tools look for these before they make a reverse call, though none needs to send one back.
const TOKENS: [&str; 6] =
    ["sampling_token", "storage_token", "image_token", "upload_token", "media_token", "credentials_token"];

pub struct Invoke {
    pub id: String,
    pub tool: String,
    pub arguments: Object,
    pub credentials: Object,
    /// From when it is sent.
    pub deadline: Option<Duration>,
}

impl Invoke {
    /// The id of every invoke that a case makes.
    pub const CASE_ID: &str = "inv-1";

    pub fn new(tool: &str, arguments: Object, credentials: Object) -> io::Result<Self> {
        Ok(Self { id: random_id()?, tool: tool.into(), arguments, credentials, deadline: None })
    }

    pub fn params(&self) -> Json {
        let mut context =
            Object::default().with("invoke_id", self.id.as_str()).with("credentials", self.credentials.clone());
        if let Some(deadline) = self.deadline.and_then(|left| SystemTime::UNIX_EPOCH.elapsed().ok()?.checked_add(left))
        {
            context.set("deadline_ms", serde_json::json!(deadline.as_millis() as u64));
        }
        TOKENS.iter().for_each(|&token| context.set(token, "local"));
        let params = Object::default().with("tool", self.tool.as_str()).with("arguments", self.arguments.clone());
        params.with("context", context).into()
    }
}
