//! A reverse call that is being put together.

use std::marker::PhantomData;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::error::INVALID_PARAMS;
use crate::{CallError, Context};

/// A reverse call whose reply is an `R`. Set its options, then [`send`](Self::send) it.
#[derive(Clone)]
#[must_use = "a request does nothing until it is sent"]
pub struct Request<'a, R> {
    context: &'a Context,
    method: &'static str,
    params: Result<Value, CallError>,
    missing_is_fine: bool,
    hides_pending: bool,
    reply: PhantomData<R>,
}

impl<'a, R: DeserializeOwned> Request<'a, R> {
    pub(super) fn new(context: &'a Context, method: &'static str) -> Self {
        Self {
            context,
            method,
            params: Ok(json!({})),
            missing_is_fine: false,
            hides_pending: false,
            reply: PhantomData,
        }
    }

    /// Takes "not found" for an empty reply.
    pub(super) fn missing_is_fine(self) -> Self {
        Self { missing_is_fine: true, ..self }
    }

    /// Leaves unfinished uploads out of a listing.
    pub(super) fn hide_pending(self) -> Self {
        Self { hides_pending: true, ..self }
    }

    /// Sets any parameter by the name that Anna knows it by.
    pub fn param(mut self, name: &str, value: impl Serialize) -> Self {
        self.params = self.params.and_then(|mut params| {
            params[name] = serde_json::to_value(value).map_err(|error| {
                CallError::new(INVALID_PARAMS, format!("`{name}` of {} is not JSON: {error}", self.method))
            })?;
            Ok(params)
        });
        self
    }

    /// Makes the call and waits for the reply.
    pub fn send(self) -> Result<R, CallError> {
        let (method, hides_pending) = (self.method, self.hides_pending);
        let mut reply = self.send_raw()?;
        if hides_pending && let Some(Value::Array(items)) = reply.get_mut("items") {
            items.retain(|item| item["metadata"]["__pending"] != true);
        }
        drop_nulls(&mut reply);
        serde_json::from_value(reply).map_err(|error| CallError::bad_reply(method, error))
    }

    pub(super) fn send_raw(self) -> Result<Value, CallError> {
        match self.context.send(self.method, self.params?) {
            Err(error) if self.missing_is_fine && error.is_not_found() => Ok(json!({})),
            Ok(Value::Null) => Ok(json!({})),
            reply => reply,
        }
    }
}

/// Handed to the tool as they came.
const UNTYPED_FIELDS: [&str; 2] = ["frames", "messages"];

/// Anna writes null for what is absent, and serde fills in defaults only for what is left out.
fn drop_nulls(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(drop_nulls),
        Value::Object(members) => members.retain(|name, member| {
            if !UNTYPED_FIELDS.contains(&name.as_str()) {
                drop_nulls(member);
            }
            !member.is_null()
        }),
        _ => {}
    }
}
