use executa::{Arguments, Context, Error, Object, Parameter, Result, Value, json, tool};
use serde::{Deserialize, Serialize};

#[derive(Deserialize, Arguments)]
pub struct Greet {
    /// Who to greet.
    name: String,
}

/// Greets someone.
#[tool]
pub fn greet(args: Greet) -> Result<Value> {
    Ok(json!({ "message": format!("Hello, {}!", args.name) }))
}

#[derive(Default, Deserialize, Serialize, Parameter)]
#[serde(rename_all = "lowercase")]
pub enum Unit {
    #[default]
    Celsius,
    Fahrenheit,
}

#[derive(Deserialize, Serialize, Arguments)]
pub struct Kinds {
    /// Any text.
    text: String,
    /// A whole number.
    count: i64,
    /// Any number.
    #[serde(default = "half")]
    ratio: f64,
    /// On or off.
    #[serde(default = "on")]
    flag: bool,
    /// A unit.
    #[serde(default)]
    unit: Unit,
    /// Whole numbers.
    sizes: Option<Vec<u32>>,
    /// Anything else.
    options: Option<Object>,
}

fn half() -> f64 {
    0.5
}

fn on() -> bool {
    true
}

/// Returns its arguments.
#[tool(timeout = 120)]
pub fn kinds(args: Kinds) -> Result<Kinds> {
    Ok(args)
}

arguments!(Give { kind: String, display: Option<Vec<String>> });

/// Returns a value of some kind.
#[tool]
pub fn give(cx: &Context, args: Give) -> Result<Value> {
    args.display.into_iter().flatten().for_each(|block| cx.display(block));
    Ok(match args.kind.as_str() {
        "object" => json!({ "a": 1 }),
        "string" => json!("text"),
        "list" => json!([1, 2]),
        _ => Value::Null,
    })
}

arguments!(Fail { how: String });

/// Fails.
#[tool]
pub fn fail(args: Fail) -> Result<()> {
    match args.how.as_str() {
        "expected" => Err(Error::new("no such city")),
        "argument" => Err(Error::invalid_argument("how", "not like that")),
        _ => panic!("boom"),
    }
}

/// Describes the call.
#[tool]
pub fn context(cx: &Context) -> Result<Value> {
    let seconds_left = cx.time_left().map(|time| time.as_secs_f64());
    Ok(json!({ "invoke_id": cx.invoke_id(), "token": cx.credential("API_TOKEN"), "seconds_left": seconds_left }))
}

arguments!(Progress { steps: u32 });

/// Reports progress.
#[tool]
pub fn progress(cx: &Context, Progress { steps }: Progress) -> Result<()> {
    (1..=steps).for_each(|step| cx.progress(json!({ "step": step, "total": steps })));
    Ok(())
}

arguments!(Call { method: String, params: Option<Object> });

/// Makes any reverse call.
#[tool]
pub fn call(cx: &Context, args: Call) -> Result<Value> {
    Ok(match cx.call(&args.method, args.params) {
        Ok(result) => json!({ "result": result }),
        Err(error) => json!({ "code": error.code, "name": error.name(), "message": error.message, "data": error.data }),
    })
}
