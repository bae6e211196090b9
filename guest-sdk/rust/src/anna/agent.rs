//! Conversations with Anna's agent, which can use the user's own tools.

use serde::de::DeserializeOwned;
use serde_json::Value;

use super::Request;
use crate::{CallError, Context};

impl Context {
    /// Starts an agent session. Sessions need `llm.sample` and `llm.agent.auto`.
    pub fn create_session(&self) -> Request<'_, SessionInfo> {
        Request::new(self, "agent/session.create").param("kind", "agent").param("agent_submode", "auto")
    }

    /// The user's sessions with this Executa or, inside an App, with any part of that App.
    pub fn list_sessions(&self) -> Request<'_, Sessions> {
        Request::new(self, "agent/session.list")
    }

    /// The session with this id. If the Agent has restarted since it was made, [`refresh`](Session::refresh) it first.
    pub fn session<'a>(&'a self, id: &'a str) -> Session<'a> {
        Session { context: self, id }
    }
}

/// One agent session.
#[derive(Clone, Copy)]
pub struct Session<'a> {
    context: &'a Context,
    id: &'a str,
}

impl<'a> Session<'a> {
    /// Gives the agent one turn, and waits for all of it.
    pub fn run(self, content: &str) -> Request<'a, Run> {
        self.request("agent/session.run").param("content", content)
    }

    /// Stops a run.
    pub fn cancel(self, run_id: &str) -> Result<(), CallError> {
        self.request::<Value>("agent/session.cancel").param("run_id", run_id).send().map(drop)
    }

    /// A page of the conversation so far.
    pub fn history(self) -> Request<'a, History> {
        self.request("agent/session.history")
    }

    /// Renews the session.
    pub fn refresh(self) -> Request<'a, Lease> {
        self.request("agent/session.refresh")
    }

    /// Ends the session.
    pub fn delete(self) -> Result<(), CallError> {
        self.request::<Value>("agent/session.delete").send().map(drop)
    }

    fn request<R: DeserializeOwned>(self, method: &'static str) -> Request<'a, R> {
        Request::new(self.context, method).param("app_session_uuid", self.id)
    }
}

impl Request<'_, SessionInfo> {
    options! {
        /// A name by which to find the session again.
        label(&str) = "label";
        /// Instructions for every run.
        system(&str) = "system_prompt";
        /// How long the session lasts.
        ttl_seconds(u64) = "ttl_seconds";
    }
}

impl Request<'_, Sessions> {
    options! {
        /// Whether to list expired sessions too.
        include_expired(bool) = "include_expired";
        /// The most sessions to list.
        limit(u32) = "limit";
    }
}

impl Request<'_, Run> {
    options! {
        /// Instructions for this run alone.
        system(&str) = "systemPrompt";
        /// An id of your own, by which another call can cancel the run.
        run_id(&str) = "run_id";
        /// The most steps that the agent may take.
        recursion_limit(u32) = "recursion_limit";
    }
}

impl Request<'_, History> {
    options! {
        /// Starts at an earlier page's `next_cursor`.
        cursor(&str) = "cursor";
        /// The most messages on a page, up to 200.
        limit(u32) = "limit";
    }
}

impl Request<'_, Lease> {
    options! {
        /// How much longer the session lasts.
        ttl_seconds(u64) = "ttl_seconds";
    }
}

impl Run {
    /// The agent's answer: the final frame's text, or else the pieces that were streamed.
    pub fn text(&self) -> String {
        let texts = |events: &'static [&str]| {
            let frames = self.frames.iter().filter(move |frame| events.iter().any(|event| frame["event"] == *event));
            frames.filter_map(|frame| frame["text"].as_str()).filter(|text| !text.is_empty())
        };
        texts(&["final"]).next_back().map_or_else(|| texts(&["delta", "token", "message"]).collect(), Into::into)
    }
}

replies! {
    /// A session, as Anna describes it.
    pub struct SessionInfo {
        /// Its id, for [`Context::session`].
        #[serde(rename = "app_session_uuid")]
        pub id: String,
        /// Its label.
        pub label: Option<String>,
        /// The tools that a new session may use; `*` stands for all of the user's.
        pub granted_tools: Vec<String>,
    }

    /// The reply to [`Context::list_sessions`].
    pub struct Sessions {
        /// The sessions.
        pub sessions: Vec<SessionInfo>,
    }

    /// One finished turn.
    pub struct Run {
        /// Its id.
        pub run_id: String,
        /// All that happened, each with an `event` such as `delta`, `final` or `error`.
        pub frames: Vec<Value>,
    }

    /// The reply to [`Session::history`].
    pub struct History {
        /// This page's messages.
        pub messages: Vec<Value>,
        /// Where the next page starts, if there is one.
        pub next_cursor: Option<String>,
    }

    /// The reply to [`Session::refresh`].
    pub struct Lease {
        /// Seconds until the session must be refreshed again.
        pub expires_in: u64,
    }
}
