//! One tool for each part of the host that differs between platforms.

use std::{fs, hint};

use executa::{Capability, Context, Error, Executa, Result, Value, json, tool};

/// Set at build time, so that two builds differ in their code.
const VERSION: &str = match option_env!("SMOKE_GUEST_VERSION") {
    Some(version) => version,
    None => "0.0.0",
};
const VISITS_FILE: &str = "/home/visits";

/// Asks Anna for a stored value, and counts the call in a lasting file.
#[tool]
fn visit(cx: &Context) -> Result<Value> {
    let stored = cx.storage().get::<Value>("greeting")?.map(|entry| entry.value);
    let visits = fs::read_to_string(VISITS_FILE).unwrap_or_default() + "x";
    fs::write(VISITS_FILE, &visits).map_err(|error| Error::new(error.to_string()))?;
    Ok(json!({ "version": VERSION, "stored": stored, "visits": visits.len() }))
}

/// Never returns.
#[tool]
fn spin() -> Result<Value> {
    loop {
        hint::spin_loop();
    }
}

/// Traps, which each operating system reports to the host in its own way.
#[tool]
fn trap() -> Result<Value> {
    std::process::abort()
}

fn main() {
    Executa::new("smoke", VERSION, "Tries a host.")
        .capabilities([Capability::ApsKv])
        .tool::<visit>()
        .tool::<spin>()
        .tool::<trap>()
        .serve();
}
