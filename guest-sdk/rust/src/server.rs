//! Answers Anna's requests, one at a time.

use std::panic::{self, AssertUnwindSafe};
use std::rc::Rc;

use serde::{Deserialize, Serialize};
use serde_json::value::to_raw_value;
use serde_json::{Value, json};

use crate::context::Call;
use crate::error::{Failure, INVALID_PARAMS, METHOD_NOT_FOUND};
use crate::stdio::{self, Frame, Stdio};
use crate::tool::Json;
use crate::{CallError, Context, Error, Executa, capability};

#[derive(Deserialize)]
struct Invoke {
    tool: String,
    #[serde(default)]
    arguments: Value,
    context: Option<Call>,
    invoke_id: Option<String>,
}

impl Executa {
    /// Serves the tools on stdin and stdout until stdin closes.
    ///
    /// # Panics
    /// If there are no tools.
    #[track_caller]
    pub fn serve(self) {
        assert!(!self.tools.is_empty(), "an Executa needs a tool: add one with `.tool::<name>()`");
        let stdio = Rc::new(Stdio::default());
        while let Some(frame) = stdio.next() {
            // Anything else is a notification or a reply that nobody awaits.
            if let Frame { id: Some(id), method: Some(method), params, .. } = frame {
                let params = params.as_ref().map_or("{}", |params| params.get());
                stdio::respond(Some(id), self.answer(&method, params, &stdio));
            }
        }
    }

    fn answer(&self, method: &str, params: &str, stdio: &Rc<Stdio>) -> Result<Json, CallError> {
        match method {
            "initialize" => Ok(raw(&self.handshake(params))),
            "describe" => Ok(raw(self)),
            "invoke" => self.invoke(params, stdio),
            "health" => Ok(raw(&json!({ "status": "ready" }))),
            "shutdown" => Ok(raw(&json!({ "ok": true }))),
            _ => Err(CallError::new(METHOD_NOT_FOUND, format!("unknown method `{method}`"))),
        }
    }

    /// Anna's hosts disagree on the names of these keys, so each goes under both.
    fn handshake(&self, params: &str) -> Value {
        let params: Value = serde_json::from_str(params).unwrap_or_default();
        let identity = json!({ "name": self.name, "version": self.version });
        let capabilities = capability::handshake(&self.host_capabilities);
        json!({
            "protocolVersion": if params["protocolVersion"] == "1.1" { "1.1" } else { "2.0" },
            "serverInfo": identity,
            "server_info": identity,
            "capabilities": capabilities,
            "client_capabilities": capabilities,
        })
    }

    fn invoke(&self, params: &str, stdio: &Rc<Stdio>) -> Result<Json, CallError> {
        #[derive(Serialize)]
        struct Success {
            success: bool,
            data: Json,
        }
        let invoke: Invoke = serde_json::from_str(params)
            .map_err(|error| CallError::new(INVALID_PARAMS, format!("invalid invoke: {error}")))?;
        let Some(tool) = self.tools.iter().find(|tool| tool.name == invoke.tool) else {
            let known = self.tools.iter().map(|tool| tool.name).collect::<Vec<_>>().join(", ");
            return Err(CallError::new(
                METHOD_NOT_FOUND,
                format!("unknown tool `{}`; the tools are {known}", invoke.tool),
            ));
        };
        let mut call = invoke.context.unwrap_or_default();
        call.invoke_id = call.invoke_id.or(invoke.invoke_id);
        let context = Context::new(call, stdio.clone());

        // WASI doesn't unwind. There the host reports a panic, with the same code, and starts a new instance.
        match panic::catch_unwind(AssertUnwindSafe(|| tool.invoke(&context, invoke.arguments))) {
            Ok(Ok(data)) => Ok(raw(&Success { success: true, data })),
            Ok(Err(Error(Failure::Expected { text, cause }))) => Ok(raw(&failure(text, cause))),
            Ok(Err(Error(Failure::Protocol(error)))) => Err(error),
            Err(payload) => {
                let text = payload.downcast_ref::<String>().map(String::as_str).or(payload.downcast_ref().copied());
                Err(CallError::internal(format!("`{}` panicked: {}", tool.name, text.unwrap_or("no message"))))
            }
        }
    }
}

/// Anna's code goes in `details`, because relaying it as the error would make Apps report the plugin as down.
fn failure(text: String, cause: Option<CallError>) -> Value {
    let mut result = json!({ "success": false, "error": text });
    if let Some(cause) = cause {
        result["details"] = json!({ "code": cause.code, "errorCode": cause.name() });
    }
    result
}

fn raw(value: &impl Serialize) -> Json {
    to_raw_value(value).expect("the SDK's own results are valid JSON")
}
