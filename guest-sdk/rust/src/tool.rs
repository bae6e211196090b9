//! One tool: its entry in the manifest, and how its result is written.

use serde::Serialize;
use serde_json::value::{RawValue, to_raw_value};
use serde_json::{Value, json};

use crate::arguments::Declaration;
use crate::error::INTERNAL_ERROR;
use crate::{Context, Error, Object, Result};

/// Results are kept as text, which preserves a struct's field order and builds no tree.
pub type Json = Box<RawValue>;

/// What `#[tool]` implements.
#[allow(missing_docs)]
#[diagnostic::on_unimplemented(message = "`{Self}` is not a tool", note = "put `#[tool]` on the function")]
pub trait Tool {
    const NAME: &'static str;
    const DESCRIPTION: &'static str;
    const TIMEOUT: Option<u32>;
    fn parameters() -> Vec<Declaration>;
    fn run(context: &Context, parameters: &[Declaration], arguments: Value) -> Result<Json>;
}

/// What a tool may return.
#[diagnostic::on_unimplemented(
    message = "a tool can't return `{Self}`",
    note = "return `executa::Result<T>`, where `T` implements `Serialize`"
)]
pub trait Outcome {
    /// Writes the result as JSON.
    fn encode(self) -> Result<Json>;
}

impl<T: Serialize, E: Into<Error>> Outcome for Result<T, E> {
    fn encode(self) -> Result<Json> {
        to_raw_value(&self.map_err(Into::into)?).map_err(unwritable)
    }
}

#[derive(Serialize)]
pub(crate) struct Registered {
    pub name: &'static str,
    description: &'static str,
    pub parameters: Vec<Declaration>,
    #[serde(skip_serializing_if = "Option::is_none")]
    timeout: Option<u32>,
    #[serde(skip)]
    run: fn(&Context, &[Declaration], Value) -> Result<Json>,
}

impl Registered {
    pub fn new<T: Tool>() -> Self {
        Self {
            name: T::NAME,
            description: T::DESCRIPTION,
            parameters: T::parameters(),
            timeout: T::TIMEOUT,
            run: T::run,
        }
    }

    /// Runs the tool and returns the answer's `data`.
    pub fn invoke(&self, context: &Context, arguments: Value) -> Result<Json> {
        let result = (self.run)(context, &self.parameters, arguments)?;
        as_object(result).and_then(|data| with_display(data, context.take_display())).map_err(unwritable)
    }
}

/// Anna drops `data` that is not an object.
fn as_object(result: Json) -> serde_json::Result<Json> {
    #[derive(Serialize)]
    struct Wrapped {
        value: Json,
    }
    match result.get() {
        "null" => to_raw_value(&Object::new()),
        text if text.starts_with('{') => Ok(result),
        _ => to_raw_value(&Wrapped { value: result }),
    }
}

fn with_display(data: Json, markdown: Vec<String>) -> serde_json::Result<Json> {
    if markdown.is_empty() {
        return Ok(data);
    }
    let blocks: Vec<_> = markdown.iter().map(|text| json!({ "type": "markdown", "text": text })).collect();
    // Spliced in as text: a tree would sort the fields and round big integers.
    let members = data.get().strip_suffix('}').unwrap_or_default().trim_end();
    let comma = if members == "{" { "" } else { "," };
    RawValue::from_string(format!(r#"{members}{comma}"_display":{}}}"#, json!({ "blocks": blocks })))
}

fn unwritable(error: serde_json::Error) -> Error {
    Error::protocol(INTERNAL_ERROR, format!("the tool's result can't be written as JSON: {error}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_display_leaves_the_data_as_it_was_written() {
        let display = r#""_display":{"blocks":[{"text":"hi","type":"markdown"}]}}"#;
        let large = r#"{"z":340282366920938463463374607431768211455,"a":{}}"#;
        for (data, start) in [("{}", "{".into()), (large, format!("{},", &large[..large.len() - 1]))] {
            let shown = with_display(RawValue::from_string(data.into()).unwrap(), vec!["hi".into()]).unwrap();
            assert_eq!(shown.get(), start + display);
        }
    }
}
