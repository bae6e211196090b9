use std::io::Read;
use std::time::Duration;

use executa::{Context, Result, Value, json, tool};

arguments!(Http { url: String, method: Option<String>, body_hex: Option<String>, timeout_ms: Option<u64> });
arguments!(Pipe { source: String, target: String });
arguments!(Cancel { url: String, then: String });

/// Makes an HTTP request.
#[tool]
pub fn http(cx: &Context, args: Http) -> Result<Value> {
    let mut request = cx.http().request(args.method.as_deref().unwrap_or("GET"), &args.url).header("X-Test", "yes");
    if let Some(token) = cx.credential("API_TOKEN") {
        request = request.header("Authorization", token);
    }
    if let Some(body) = args.body_hex {
        request = request.body(hex::decode(body)?);
    }
    if let Some(millis) = args.timeout_ms {
        request = request.timeout(Duration::from_millis(millis));
    }
    Ok(match request.send() {
        Ok(got) => json!({ "status": got.status, "reply": got.header("X-Reply"), "body_hex": hex::encode(&got.body) }),
        Err(error) if error.is_timeout() => json!({ "timed_out": true }),
        Err(error) => json!({ "code": error.code, "message": error.message }),
    })
}

/// Streams one response into another request.
#[tool]
pub fn http_pipe(cx: &Context, args: Pipe) -> Result<Value> {
    let source = cx.http().get(&args.source).stream()?;
    Ok(json!({ "status": cx.http().post(&args.target).body_from(source, None).send()?.status }))
}

/// Cancels a request within its body.
#[tool]
pub fn http_cancel(cx: &Context, args: Cancel) -> Result<Value> {
    cx.http().get(&args.url).stream()?.read_exact(&mut [0])?;
    Ok(json!({ "status": cx.http().get(&args.then).send()?.status }))
}
