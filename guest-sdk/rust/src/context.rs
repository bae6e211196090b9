//! What a tool knows about its call, and its way back to Anna.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::CallError;
use crate::error::INVALID_PARAMS;

/// The other end of a reverse call.
pub(crate) trait Peer {
    fn call(&self, method: &str, params: Value) -> Result<Value, CallError>;
    fn notify(&self, method: &str, params: Value);
}

/// The `context` of an invoke.
#[derive(Default, Deserialize)]
pub(crate) struct Call {
    pub invoke_id: Option<String>,
    credentials: Option<BTreeMap<String, Value>>,
    deadline_ms: Option<f64>,
}

/// One call of a tool. Its typed clients return the types in [`anna`](crate::anna) and [`http`](crate::http).
pub struct Context {
    call: Call,
    peer: Rc<dyn Peer>,
    is_mock: bool,
    display: RefCell<Vec<String>>,
}

impl Context {
    pub(crate) fn new(call: Call, peer: Rc<dyn Peer>) -> Self {
        Self { call, peer, is_mock: false, display: RefCell::default() }
    }

    /// A context for unit tests, in which `anna` gets the method and params of each reverse call and notification.
    /// An HTTP request arrives as `sandbox/http`.
    pub fn mock(anna: impl FnMut(&str, Value) -> Result<Value, CallError> + 'static) -> Self {
        Self { is_mock: true, ..Self::new(Call::default(), Rc::new(Mock(RefCell::new(anna)))) }
    }

    /// Adds a credential to a [`mock`](Self::mock) context.
    #[must_use]
    pub fn with_credential(mut self, name: &str, value: &str) -> Self {
        self.call.credentials.get_or_insert_default().insert(name.into(), value.into());
        self
    }

    /// Anna's id for this call.
    pub fn invoke_id(&self) -> Option<&str> {
        self.call.invoke_id.as_deref()
    }

    /// A declared credential, if the user has set it.
    pub fn credential(&self, name: &str) -> Option<&str> {
        self.call.credentials.as_ref()?.get(name)?.as_str()
    }

    /// When Anna stops waiting, if it said.
    pub fn deadline(&self) -> Option<SystemTime> {
        SystemTime::UNIX_EPOCH.checked_add(Duration::from_millis(self.call.deadline_ms? as u64))
    }

    /// The time until the [`deadline`](Self::deadline), or zero once it has passed.
    pub fn time_left(&self) -> Option<Duration> {
        Some(self.deadline()?.duration_since(SystemTime::now()).unwrap_or_default())
    }

    /// Tells the App how a job is going. `data` should be an object; anything else is sent as `{"value": …}`.
    pub fn progress(&self, data: Value) {
        let data = if data.is_object() { data } else { json!({ "value": data }) };
        self.peer.notify("executa/progress", self.stamp(json!({ "type": "progress", "data": data })));
    }

    /// Adds a block of Markdown that the chat shows word for word if the call succeeds.
    pub fn display(&self, markdown: impl Into<String>) {
        self.display.borrow_mut().push(markdown.into());
    }

    /// Makes any reverse call and waits for its result. `params` is an object, or `()` for none.
    pub fn call(&self, method: &str, params: impl Serialize) -> Result<Value, CallError> {
        let invalid = |reason: String| CallError::new(INVALID_PARAMS, format!("the params of {method} {reason}"));
        match serde_json::to_value(params).map_err(|error| invalid(format!("are not JSON: {error}")))? {
            Value::Null => self.send(method, json!({})),
            params @ Value::Object(_) => self.send(method, params),
            _ => Err(invalid("must be an object".into())),
        }
    }

    /// [`call`](Self::call) for params that are known to be an object.
    pub(crate) fn send(&self, method: &str, params: Value) -> Result<Value, CallError> {
        self.peer.call(method, self.stamp(params))
    }

    pub(crate) fn is_mock(&self) -> bool {
        self.is_mock
    }

    pub(crate) fn take_display(&self) -> Vec<String> {
        self.display.take()
    }

    fn stamp(&self, mut params: Value) -> Value {
        if let Some(id) = self.invoke_id() {
            if !params["context"].is_object() {
                params["context"] = json!({});
            }
            params["context"]["invoke_id"] = id.into();
        }
        params
    }
}

struct Mock<F>(RefCell<F>);

impl<F: FnMut(&str, Value) -> Result<Value, CallError>> Peer for Mock<F> {
    fn call(&self, method: &str, params: Value) -> Result<Value, CallError> {
        self.0.borrow_mut()(method, params)
    }

    fn notify(&self, method: &str, params: Value) {
        // A notification has no reply, so there is nowhere for an error to go.
        let _ = self.call(method, params);
    }
}
