//! An ordinary tool with no SDK. tool.py beside it does the same echo in Python.

use std::hint::black_box;
use std::io::{self, BufRead, Write};

use serde_json::{Value, json};

const TOOLS: [&str; 6] = ["echo", "relay", "length", "parse", "compress", "sieve"];

fn main() -> io::Result<()> {
    let mut lines = io::stdin().lock().lines();
    let mut document = None;
    while let Some(line) = lines.next() {
        let mut request: Value = serde_json::from_str(&line?)?;
        let arguments = request["params"]["arguments"].take();
        let data = match request["params"]["tool"].as_str() {
            None => Value::Null,
            Some("echo") => arguments,
            Some("length") => json!({ "value": arguments["text"].as_str().map(str::len) }),
            Some("relay") => {
                send(&json!({ "jsonrpc": "2.0", "id": "r", "method": "storage/get", "params": arguments }))?;
                serde_json::from_str::<Value>(&lines.next().ok_or(io::ErrorKind::UnexpectedEof)??)?["result"].take()
            }
            Some(work) => json!({ "value": compute(work, document.get_or_insert_with(records))? }),
        };
        let result = if request["method"] == "invoke" { json!({ "success": true, "data": data }) } else { manifest() };
        send(&json!({ "jsonrpc": "2.0", "id": request["id"], "result": result }))?;
    }
    Ok(())
}

fn compute(work: &str, document: &str) -> io::Result<usize> {
    Ok(match work {
        "parse" => serde_json::from_str::<Vec<Value>>(document)?.len(),
        "compress" => miniz_oxide::deflate::compress_to_vec(document.as_bytes(), 6).len(),
        _ => count_primes(black_box(10_000_000)),
    })
}

fn records() -> String {
    let record = |n: u64| json!({ "id": n, "name": format!("item {}", n * 7919 % 10_007), "tags": ["a", "b"], "price": n as f64 / 8.0 });
    Value::from_iter((0..30_000).map(record)).to_string()
}

fn count_primes(below: usize) -> usize {
    let mut is_prime = vec![true; below];
    for number in 2..=below.isqrt() {
        if is_prime[number] {
            (number * number..below).step_by(number).for_each(|multiple| is_prime[multiple] = false);
        }
    }
    is_prime[2..].iter().filter(|&&is_prime| is_prime).count()
}

fn manifest() -> Value {
    let tools = TOOLS.map(|name| json!({ "name": name, "description": "For benchmarks.", "parameters": [] }));
    json!({ "name": "bench-tool", "version": "1.0.0", "description": "For benchmarks.", "host_capabilities": ["aps.kv"], "tools": tools })
}

fn send(frame: &Value) -> io::Result<()> {
    let mut line = serde_json::to_vec(frame)?;
    line.push(b'\n');
    io::stdout().write_all(&line)
}
