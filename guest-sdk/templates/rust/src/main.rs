use executa::{Arguments, Executa, Result, Value, json, tool};
use serde::Deserialize;

#[derive(Deserialize, Arguments)]
struct Greet {
    /// Who to greet.
    name: String,
}

/// Greets someone by name.
#[tool]
fn greet(args: Greet) -> Result<Value> {
    Ok(json!({ "message": format!("Hello, {}!", args.name) }))
}

fn main() {
    Executa::new(
        "{{name}}",
        env!("CARGO_PKG_VERSION"),
        env!("CARGO_PKG_DESCRIPTION"),
    )
    .tool::<greet>()
    .serve();
}
