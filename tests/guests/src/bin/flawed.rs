//! A correct plugin, but for the one mistake that `FLAW` names. `MANIFEST` replaces its manifest.

use std::io::{self, BufRead, BufWriter, Write};
use std::time::Duration;
use std::{env, process, thread};

use serde_json::{Value, json};

fn main() -> io::Result<()> {
    let flaw = env::var("FLAW").unwrap_or_default();
    let mut stdout = BufWriter::new(io::stdout());
    match flaw.as_str() {
        "banner" => writeln!(stdout, "\x1b[32mListening")?,
        "json-log" => writeln!(stdout, "{}", json!({ "level": "info" }))?,
        _ => {}
    }
    for line in io::stdin().lock().lines() {
        let request: Value = serde_json::from_str(&line?)?;
        let Some(method) = request["method"].as_str() else { continue };
        let Some(mut response) = respond(method, &flaw) else { continue };
        response["jsonrpc"] = "2.0".into();
        response["id"] = request["id"].clone();
        match flaw.as_str() {
            "id-as-text" if request["id"].is_number() => response["id"] = request["id"].to_string().into(),
            "null-error" if method == "describe" => response["error"] = Value::Null,
            _ => {}
        }
        match flaw.as_str() {
            "pretty" => writeln!(stdout, "{response:#}")?,
            "no-newline" => write!(stdout, "{response}")?,
            _ => writeln!(stdout, "{response}")?,
        }
        if flaw != "no-flush" {
            stdout.flush()?;
        }
        if flaw == "one-shot" && method == "describe" {
            return Ok(());
        }
    }
    stdout.flush()?;
    match flaw.as_str() {
        "lingers" => thread::sleep(Duration::from_secs(3600)),
        "exit-status" => process::exit(3),
        _ => {}
    }
    Ok(())
}

fn respond(method: &str, flaw: &str) -> Option<Value> {
    let error = |code| json!({ "error": { "code": code, "message": "no" } });
    Some(match (method, flaw) {
        (_, "silent") => return None,
        ("describe", "no-describe") => error(-32601),
        ("describe", _) => json!({ "result": manifest() }),
        ("health", "unhealthy") => json!({ "result": { "status": "error" } }),
        ("invoke", "bare-result") => json!({ "result": { "answer": 42 } }),
        ("invoke", "scalar-data") => json!({ "result": { "success": true, "data": 42 } }),
        ("invoke", "tool-fails") => json!({ "result": { "success": false, "error": "out of paper" } }),
        ("invoke", _) => {
            eprintln!("the tool ran");
            json!({ "result": { "success": true, "data": { "answer": 42 } } })
        }
        (_, "wrong-code") => error(-32603),
        _ => error(-32601),
    })
}

fn manifest() -> Value {
    let tools = json!([{ "name": "work", "description": "Works.", "parameters": [] }]);
    let own = json!({ "name": "flawed", "display_name": "Flawed", "version": "1.0.0", "description": "Errs.", "tools": tools });
    env::var("MANIFEST").ok().and_then(|text| serde_json::from_str(&text).ok()).unwrap_or(own)
}
