//! One answer from the user's language model.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Value, json};

use super::Request;
use crate::{CallError, Context};

/// Anna requires a limit, and allows up to 8,192.
const DEFAULT_MAX_TOKENS: u32 = 1024;

impl Context {
    /// Asks the user's model. Needs `llm.sample`.
    pub fn sample(&self, prompt: impl Into<Prompt>) -> Request<'_, Completion> {
        self.completion("sampling/createMessage", prompt.into())
    }

    /// One turn of Anna's agent, with no session. Needs `llm.sample` and `llm.agent.auto`.
    pub fn complete(&self, prompt: impl Into<Prompt>) -> Request<'_, Completion> {
        self.completion("agent/complete", prompt.into())
    }

    fn completion(&self, method: &'static str, prompt: Prompt) -> Request<'_, Completion> {
        Request::<Completion>::new(self, method).param("messages", prompt.0).max_tokens(DEFAULT_MAX_TOKENS)
    }
}

impl Request<'_, Completion> {
    options! {
        /// Instructions that come before the conversation.
        system(&str) = "systemPrompt";
        /// The longest answer: 1,024 by default, and at most 8,192.
        max_tokens(u32) = "maxTokens";
        /// How much the answer may vary.
        temperature(f64) = "temperature";
        /// Texts at which the answer ends.
        stop_sequences(&[&str]) = "stopSequences";
        /// What [`send_structured`](Self::send_structured) does with a model that takes no schema.
        on_unsupported(OnUnsupported) = "onUnsupported";
    }

    /// Lets the model reason before it answers: `true`, or a [`Thinking`]. That can count against `max_tokens`.
    pub fn thinking(self, thinking: impl Into<Thinking>) -> Self {
        self.param("thinking", thinking.into())
    }

    /// The model to prefer. Anna may use another.
    pub fn model(self, name: &str) -> Self {
        self.param("modelPreferences", json!({ "hints": [{ "name": name }] }))
    }

    /// Asks for JSON that fits a JSON Schema, and reads the answer as a `T`.
    pub fn send_structured<T: DeserializeOwned>(self, schema: Value) -> Result<T, CallError> {
        let format =
            json!({ "type": "json_schema", "json_schema": { "name": "result", "strict": true, "schema": schema } });
        let answer = self.param("responseFormat", format).send()?;
        serde_json::from_str(&answer.text)
            .map_err(|error| CallError::internal(format!("the model's answer is not the JSON asked for: {error}")))
    }
}

/// How a model reasons before it answers. Start from `Thinking::from(true)`, or from an [`Effort`].
#[derive(Clone, Copy, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[must_use]
pub struct Thinking {
    enabled: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    effort: Option<Effort>,
    #[serde(skip_serializing_if = "Option::is_none")]
    budget_tokens: Option<u32>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    include_reasoning: bool,
}

impl Thinking {
    /// The most tokens to spend on it. This wins over an effort.
    pub fn budget_tokens(self, tokens: u32) -> Self {
        Self { budget_tokens: Some(tokens), ..self }
    }

    /// Asks for [`Completion::reasoning`].
    pub fn include_reasoning(self) -> Self {
        Self { include_reasoning: true, ..self }
    }
}

impl From<bool> for Thinking {
    fn from(enabled: bool) -> Self {
        Self { enabled, effort: None, budget_tokens: None, include_reasoning: false }
    }
}

impl From<Effort> for Thinking {
    fn from(effort: Effort) -> Self {
        Self { effort: Some(effort), ..true.into() }
    }
}

/// How hard a model thinks, from least to most.
#[derive(Clone, Copy, Debug, Eq, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
#[expect(missing_docs, reason = "the names say it")]
pub enum Effort {
    Minimal,
    Low,
    Medium,
    High,
    XHigh,
    Max,
}

/// What Anna does when the user's model cannot follow a JSON Schema.
#[derive(Clone, Copy, Debug, Eq, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum OnUnsupported {
    /// Fails the call with -32010. It is the default.
    Error,
    /// Asks for any JSON object. The prompt must have the word "JSON".
    JsonObject,
    /// Asks for plain text, so the prompt must ask for the JSON.
    Text,
}

/// What the model is asked: a text from the user, or `(Role, text)` pairs collected into a conversation.
pub struct Prompt(Vec<Value>);

impl<T: AsRef<str>> From<T> for Prompt {
    fn from(text: T) -> Self {
        [(Role::User, text)].into_iter().collect()
    }
}

impl<T: AsRef<str>> FromIterator<(Role, T)> for Prompt {
    fn from_iter<I: IntoIterator<Item = (Role, T)>>(turns: I) -> Self {
        let message =
            |(role, text): (Role, T)| json!({ "role": role, "content": { "type": "text", "text": text.as_ref() } });
        Self(turns.into_iter().map(message).collect())
    }
}

/// Who speaks in a turn of a conversation.
#[derive(Clone, Copy, Debug, Eq, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    /// The person, or the tool on their behalf.
    User,
    /// The model.
    Assistant,
    /// Instructions.
    System,
}

replies! {
    /// The model's answer.
    #[serde(rename_all = "camelCase")]
    pub struct Completion {
        /// What it said.
        #[serde(rename = "content", deserialize_with = "text_of")]
        pub text: String,
        /// Which model answered.
        pub model: String,
        /// Why it stopped, such as `endTurn`.
        pub stop_reason: String,
        /// What it cost.
        pub usage: Usage,
        /// What it thought, if [`Thinking::include_reasoning`] asked and the model tells.
        #[serde(rename = "_meta", deserialize_with = "reasoning_in")]
        pub reasoning: Option<String>,
    }

    /// Tokens used by one answer.
    #[serde(rename_all = "camelCase")]
    pub struct Usage {
        /// In the prompt.
        pub input_tokens: u64,
        /// In the answer.
        pub output_tokens: u64,
        /// In both.
        pub total_tokens: u64,
        /// In its thinking, where the model tells.
        pub reasoning_tokens: Option<u64>,
    }
}

fn reasoning_in<'de, D: Deserializer<'de>>(meta: D) -> Result<Option<String>, D::Error> {
    Ok(Value::deserialize(meta)?["thinking"]["reasoning"].as_str().map(Into::into))
}

fn text_of<'de, D: Deserializer<'de>>(content: D) -> Result<String, D::Error> {
    #[derive(Deserialize)]
    struct Content {
        #[serde(default)]
        text: String,
    }
    Ok(Content::deserialize(content)?.text)
}
