//! Sends a request through any door, and reads its outcome in one form.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::{Value, json};

use crate::support::{Flavour, Host, Project, Server, outputs};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Door {
    /// `sandbox/http`.
    ReverseCall,
    /// `wasi:http`.
    Wasi,
    /// `executa_http_v1`.
    Stream,
}

impl Door {
    /// The puppet's step that sends `request` this way.
    pub fn step(self, request: Value) -> Value {
        match self {
            Self::ReverseCall => json!(["call", "sandbox/http", request]),
            Self::Wasi => json!(["wasi_http", request]),
            Self::Stream => json!(["stream_http", request]),
        }
    }
}

/// A guest, and the door that it uses.
pub struct Caller {
    pub host: Host,
    door: Door,
    _project: Project,
}

impl Caller {
    pub fn new(door: Door, settings: &str) -> Self {
        Self::with_environment(door, settings, "", &[])
    }

    /// The host trusts only `certificate`, and has no proxy but what `variables` name.
    pub fn with_environment(door: Door, settings: &str, certificate: &str, variables: &[(&str, &str)]) -> Self {
        let flavour = if door == Door::Wasi { Flavour::Preview2 } else { Flavour::Preview1 };
        let project = Project::with_puppet(flavour, settings);
        let mut command = project.command();
        for name in ["HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY", "SSL_CERT_DIR"] {
            command.env_remove(name).env_remove(name.to_lowercase());
        }
        command
            .arg("run")
            .env("SSL_CERT_FILE", project.write("roots.pem", certificate))
            .envs(variables.iter().copied());
        Self { host: Host::start(&mut command), door, _project: project }
    }

    pub fn granted(door: Door, server: &Server) -> Self {
        Self::new(door, &format!("http = ['{}/']", server.origin()))
    }

    pub(super) fn step(&self, request: Value) -> Value {
        self.door.step(request)
    }

    /// The text of the error that a request fails with.
    pub fn complaint(&mut self, request: Value) -> String {
        let output = self.host.steps(json!([self.step(request)]))[0].take();
        output["error"].as_str().or(output["error"]["message"].as_str()).unwrap_or_else(|| panic!("{output}")).into()
    }

    pub fn send(&mut self, request: Value, context: Value) -> Value {
        let id = self.host.begin_steps(json!([self.step(request)]), context);
        uniform(&outputs(&self.host.response(id))[0])
    }

    pub fn get(&mut self, url: &str) -> Value {
        self.send(request("GET", url), json!({}))
    }

    /// Makes a reverse call that Anna answers with `result`, and then the requests, all in one invoke.
    pub fn after_reply(&mut self, method: &str, result: Value, requests: &[Value]) -> Vec<Value> {
        let steps =
            [json!(["call", method, {}])].into_iter().chain(requests.iter().map(|request| self.step(request.clone())));
        let id = self.host.begin_steps(steps.collect(), json!({}));
        let call = self.host.reverse_call();
        self.host.reply(&call, result);
        outputs(&self.host.response(id)).as_array().unwrap()[1..].iter().map(uniform).collect()
    }
}

pub fn http_step(flavour: Flavour, request: Value) -> Value {
    if flavour == Flavour::Preview1 { Door::ReverseCall } else { Door::Wasi }.step(request)
}

pub fn request(method: &str, url: &str) -> Value {
    json!({ "method": method, "url": url })
}

/// Any door's outcome as `{status, headers, body}`, "refused" or "failed".
pub fn uniform(output: &Value) -> Value {
    match (&output["error"], output["result"]["body_b64"].as_str()) {
        (Value::Null, None) => output.clone(),
        (Value::Null, Some(body)) => {
            let body = String::from_utf8(BASE64_STANDARD.decode(body).unwrap()).unwrap();
            json!({ "status": output["result"]["status"], "headers": output["result"]["headers"], "body": body })
        }
        (Value::String(error), _) if error.contains("Denied") || error.contains("HeaderError") || error == "()" => {
            "refused".into()
        }
        (Value::String(error), _) if error.starts_with("refused ") => "refused".into(),
        (error, _) if error["code"] == -32090 => "refused".into(),
        (error, _) if error["code"] == -32091 || error.is_string() => "failed".into(),
        (error, _) => panic!("{error}"),
    }
}
