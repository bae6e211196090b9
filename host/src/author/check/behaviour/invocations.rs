//! The real tools that the user asked `check` to call.

use std::str::FromStr;
use std::time::Duration;

use serde_json::{Map, Value, json};

use super::conversation::Conversation;
use super::rules::INVOKE;
use crate::protocol::finding::{Finding, Findings, quote, quote_field};
use crate::protocol::{FILE_TRANSPORT, Json, Object};

/// The longest that an App's synchronous call may take.
const INVOKE_WITHIN: Duration = Duration::from_secs(90);

/// `TOOL`, or `TOOL=JSON` with its arguments.
#[derive(Clone)]
pub struct Invocation {
    tool: String,
    arguments: Map<String, Value>,
}

pub struct Invocations {
    /// Those that no plugin has been found for yet.
    wanted: Vec<Invocation>,
    /// As the user gave them.
    pub credentials: Object,
}

/// How one plugin is called.
pub struct Calling<'a> {
    pub invocations: &'a mut Invocations,
    pub tool_prefix: &'a str,
    /// As this plugin is to see them.
    pub credentials: Object,
    /// One that it has, and was given no value for.
    pub unset_setting: Option<&'a str>,
}

impl FromStr for Invocation {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (tool, arguments) = text.split_once('=').unwrap_or((text, "{}"));
        let arguments = serde_json::from_str(arguments).map_err(|error| {
            format!(r#"the arguments are not a JSON object ({error}); write greet='{{"name":"Ada"}}'"#)
        })?;
        Ok(Self { tool: tool.to_owned(), arguments })
    }
}

impl Invocations {
    pub fn new(wanted: Vec<Invocation>, credentials: Object) -> Self {
        Self { wanted, credentials }
    }

    pub fn leftovers(self) -> Findings {
        let missing = |wanted: Invocation| {
            let evidence = format!("nothing that was run here has a tool `{}`", wanted.tool);
            INVOKE.fail(evidence, "name a tool that `executa-wasm describe` lists")
        };
        Findings(self.wanted.into_iter().map(missing).collect())
    }
}

impl Calling<'_> {
    /// Calls those of the wanted tools that this plugin has.
    pub(super) fn run(self, talk: &mut Conversation, manifest: &Value) {
        let Self { invocations, tool_prefix: prefix, credentials, unset_setting } = self;
        let credentials: Option<Value> = Json::from(credentials).decode();
        let tools = manifest["tools"].as_array().map_or(&[][..], Vec::as_slice);
        let has = |name: &str| tools.iter().any(|tool| tool["name"] == name);
        let own: Vec<_> =
            invocations.wanted.extract_if(.., |wanted| wanted.tool.strip_prefix(prefix).is_some_and(has)).collect();
        if own.is_empty() {
            let fix = "name one with --invoke TOOL, or --invoke TOOL=JSON with its arguments";
            return talk.found().add(INVOKE.blocked("no tool is called unless you ask", fix));
        }
        for (number, Invocation { tool, arguments }) in own.into_iter().enumerate() {
            let id = format!("{number:032x}");
            let context = json!({"invoke_id": id, "credentials": credentials});
            let params =
                json!({"tool": tool[prefix.len()..], "arguments": arguments, "invoke_id": id, "context": context});
            let refused = talk.refused();
            if let Some(response) =
                talk.ask(json!(format!("check-invoke-{number}")), "invoke", Some(params), INVOKE_WITHIN)
            {
                let needed_anna = talk.refused() > refused;
                talk.found().add(judge(&tool, &response, needed_anna, unset_setting));
            }
        }
    }
}

fn judge(tool: &str, response: &Value, needed_anna: bool, unset_setting: Option<&str>) -> Finding {
    let result = &response["result"];
    let error = response.get("error").or(result.get("error").filter(|_| result["success"] == false));
    let use_call = "try it with `executa-wasm call`";
    match error {
        _ if response.get(FILE_TRANSPORT).is_some() => {
            INVOKE.blocked(format!("`{tool}` answered in a file, which is not read here"), use_call)
        }
        Some(error) if needed_anna => {
            INVOKE.blocked(format!("`{tool}` needs reverse calls, and without them gave {}", quote(error)), use_call)
        }
        Some(error) if let Some(name) = unset_setting => INVOKE.blocked(
            format!("`{tool}` had no value for the setting {name}, and gave {}", quote(error)),
            format!("add --setting {name}=VALUE"),
        ),
        Some(error) => {
            INVOKE.fail(format!("`{tool}` failed with {}", quote(error)), "correct the arguments or the tool")
        }
        None if result["success"] != true => INVOKE.fail(
            format!("`{tool}` gave {}, which Anna counts as a failure", quote(result)),
            r#"answer with {"success": true, "data": {…}}"#,
        ),
        None if !result["data"].is_object() => INVOKE.fail(
            format!("`data` of `{tool}` is {}, and an App would get {{}}", quote_field(result.get("data"))),
            "make `data` an object",
        ),
        None => INVOKE.pass(format!("`{tool}` gave {}", quote(&result["data"]))),
    }
}
