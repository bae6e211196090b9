//! One case, and how to play Anna's part in it.

use std::fs;
use std::path::Path;

use serde::Deserialize;
use serde_json::{Value, json};

use super::pattern::check;
use super::server::Server;
use crate::support::{Host, in_millis};

const INVOKE_ID: &str = "inv-1";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Case {
    pub name: String,
    tool: String,
    arguments: Option<Value>,
    credentials: Option<Value>,
    deadline_in_s: Option<u64>,
    #[serde(default)]
    steps: Vec<Value>,
    data: Option<Value>,
    result: Option<Value>,
    error: Option<Value>,
    #[serde(default)]
    pub sandbox_only: bool,
    #[serde(default)]
    pub except: Vec<String>,
}

impl Case {
    /// `origins` has each placeholder with its value.
    pub fn load_all(folder: &Path, origins: &[(&str, &str)]) -> Vec<Self> {
        let mut files: Vec<_> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
        files.sort();
        let cases: Vec<_> = files
            .iter()
            .flat_map(|file| {
                let text = fs::read_to_string(file).unwrap();
                let text = origins.iter().fold(text, |text, (name, origin)| text.replace(name, origin));
                serde_json::from_str::<Vec<Self>>(&text).unwrap_or_else(|error| panic!("{file:?}: {error}"))
            })
            .collect();
        assert!(!cases.is_empty());
        cases
    }

    /// Always goes on to the guest's answer, so that one fault doesn't spoil the cases after it.
    pub fn play(&self, host: &mut Host, server: &Server) -> Result<(), String> {
        let (http, frames): (Vec<_>, Vec<_>) = self.steps.iter().partition(|step| step.get("http").is_some());
        server.script(http.iter().map(|step| step["response"].clone()));
        let id = host.begin("invoke", self.params());
        let mut sent = Vec::new();
        let answer = loop {
            let frame = host.next_frame();
            if frame.get("method").is_none() {
                break frame;
            }
            if let Some(id) = frame.get("id") {
                host.send(reply(id, frames.get(sent.len()).filter(|step| step["call"] == frame["method"]).copied()));
            }
            sent.push(frame);
        };
        let requests = server.take_requests();

        let expected = frames.iter().map(|step| json!([step["call"], step["notify"], step["params"]]));
        check("what was sent", &expected.collect(), &sent.into_iter().map(as_step).collect::<Result<_, _>>()?)?;
        check("the HTTP requests", &http.iter().map(|step| at_least(&step["http"])).collect(), &requests.into())?;
        check("the answer", &self.answer(id), &answer)
    }

    fn params(&self) -> Value {
        let mut context = self.deadline_in_s.map_or(json!({}), |seconds| in_millis(seconds * 1000));
        context["invoke_id"] = INVOKE_ID.into();
        if let Some(credentials) = &self.credentials {
            context["credentials"] = credentials.clone();
        }
        let mut params = json!({ "tool": self.tool, "context": context });
        if let Some(arguments) = &self.arguments {
            params["arguments"] = arguments.clone();
        }
        params
    }

    fn answer(&self, id: u64) -> Value {
        match (&self.data, &self.result, &self.error) {
            (Some(data), None, None) => {
                json!({ "jsonrpc": "2.0", "id": id, "result": { "success": true, "data": data } })
            }
            (None, Some(result), None) => json!({ "jsonrpc": "2.0", "id": id, "result": result }),
            (None, None, Some(error)) => json!({ "jsonrpc": "2.0", "id": id, "error": error }),
            _ => panic!("{}: a case has one of data, result and error", self.name),
        }
    }
}

fn reply(id: &Value, step: Option<&Value>) -> Value {
    match step {
        Some(step) if step.get("result").is_some() => json!({ "jsonrpc": "2.0", "id": id, "result": step["result"] }),
        Some(step) => json!({ "jsonrpc": "2.0", "id": id, "error": step["error"] }),
        None => json!({ "jsonrpc": "2.0", "id": id, "error": { "code": -32603, "message": "not in the case" } }),
    }
}

/// A reverse call or notification as `[call, notify, params]`, given that it names its invoke.
fn as_step(mut frame: Value) -> Result<Value, String> {
    let mut params = frame["params"].take();
    check("a frame's context", &json!({ "invoke_id": INVOKE_ID }), &params["context"])?;
    params.as_object_mut().unwrap().retain(|key, _| key != "context" && key != "_clientTimeoutS");
    Ok(match frame.get("id") {
        Some(_) => json!([frame["method"], null, params]),
        None => json!([null, frame["method"], params]),
    })
}

fn at_least(request: &Value) -> Value {
    let mut request = request.clone();
    request["$more"] = true.into();
    request["headers"]["$more"] = true.into();
    request
}
