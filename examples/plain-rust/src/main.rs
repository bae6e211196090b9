//! An Executa with no SDK. The same source runs natively and in the sandbox.

use std::collections::BTreeMap;
use std::io::{self, BufRead, Write};

use serde::Deserialize;
use serde_json::{Value, json};

const PARSE_ERROR: i32 = -32700;
const METHOD_NOT_FOUND: i32 = -32601;
const INVALID_PARAMS: i32 = -32602;

/// One parameter of each of Anna's six types.
#[derive(Deserialize)]
struct Bill {
    currency: String,
    cents: u32,
    people: Vec<String>,
    #[serde(default)]
    tip_percent: f64,
    #[serde(default)]
    round_up: bool,
    #[serde(default)]
    shares: BTreeMap<String, u32>,
}

fn main() -> io::Result<()> {
    let mut stdout = io::stdout().lock();
    for line in io::stdin().lock().lines() {
        let line = line?;
        let (id, outcome) = match serde_json::from_str::<Value>(&line) {
            _ if line.trim().is_empty() => continue,
            Ok(request) if request.get("id").is_none() => continue,
            Ok(request) => (request["id"].clone(), handle(&request)),
            Err(error) => (Value::Null, Err((PARSE_ERROR, error.to_string()))),
        };
        let response = match outcome {
            Ok(result) => json!({ "jsonrpc": "2.0", "id": id, "result": result }),
            Err((code, message)) => {
                json!({ "jsonrpc": "2.0", "id": id, "error": { "code": code, "message": message } })
            }
        };
        writeln!(stdout, "{response}")?;
        stdout.flush()?;
    }
    Ok(())
}

fn handle(request: &Value) -> Result<Value, (i32, String)> {
    let params = &request["params"];
    match request["method"].as_str() {
        Some("describe") => Ok(manifest()),
        Some("invoke") if params["tool"] == "split_bill" => {
            let bill = Bill::deserialize(&params["arguments"]).map_err(|error| (INVALID_PARAMS, error.to_string()))?;
            Ok(match split(&bill) {
                Ok(data) => json!({ "success": true, "data": data }),
                Err(error) => json!({ "success": false, "error": error }),
            })
        }
        Some("invoke") => Err((METHOD_NOT_FOUND, format!("unknown tool {}", params["tool"]))),
        _ => Err((METHOD_NOT_FOUND, format!("unknown method {}", request["method"]))),
    }
}

fn split(bill: &Bill) -> Result<Value, &'static str> {
    if !(0.0..=100.0).contains(&bill.tip_percent) {
        return Err("tip_percent must be from 0 to 100");
    }
    let shares: Vec<u128> =
        bill.people.iter().map(|name| bill.shares.get(name).map_or(1, |&count| count.into())).collect();
    let mut shares_left: u128 = shares.iter().sum();
    if shares_left == 0 {
        return Err("nobody is paying; list the people, and give at least one of them a share");
    }
    let mut cents_left = (f64::from(bill.cents) * (1.0 + bill.tip_percent / 100.0)).round() as u128;
    let mut payments = Vec::new();
    for (name, share) in bill.people.iter().zip(shares) {
        // Dividing what is left, not the total, loses no cent to rounding.
        let cents = (cents_left * share).checked_div(shares_left).unwrap_or(0);
        (cents_left, shares_left) = (cents_left - cents, shares_left - share);
        let cents = if bill.round_up { cents.next_multiple_of(100) } else { cents };
        payments.push(json!({ "name": name, "pays": format!("{}.{:02} {}", cents / 100, cents % 100, bill.currency) }));
    }
    Ok(json!({ "payments": payments }))
}

fn manifest() -> Value {
    json!({
        "name": "plain-rust",
        "display_name": "Bill splitter",
        "version": "1.0.0",
        "description": "Splits bills.",
        "host_capabilities": [],
        "tools": [{
            "name": "split_bill",
            "description": "Says what each person pays of a shared bill.",
            "parameters": [
                { "name": "currency", "type": "string", "description": "Such as EUR." },
                { "name": "cents", "type": "integer", "description": "The bill before the tip." },
                { "name": "people", "type": "array", "items": { "type": "string" }, "description": "Who pays." },
                { "name": "tip_percent", "type": "number", "required": false, "default": 0, "description": "Added to the bill." },
                { "name": "round_up", "type": "boolean", "required": false, "default": false, "description": "Pay whole units." },
                { "name": "shares", "type": "object", "required": false, "description": "Shares by name; 1 if left out." },
            ],
        }],
    })
}
