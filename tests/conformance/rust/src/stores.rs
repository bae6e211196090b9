use executa::anna::Scope;
use executa::{Context, Object, Result, Value, json, tool};

arguments!(Get { key: String, scope: Option<String> });
arguments!(Set { key: String, value: Object, if_match: Option<String>, ttl_seconds: Option<u64> });
arguments!(Delete { key: String, if_match: Option<String> });
arguments!(Prefix { prefix: String });
arguments!(Write { path: String, text: String });
arguments!(Path { path: String });
arguments!(Duplicate { source: String, size: u64, target: Option<String> });
arguments!(Size { size: usize });

/// Reads a key.
#[tool]
pub fn kv_get(cx: &Context, args: Get) -> Result<Value> {
    let storage = match args.scope.as_deref() {
        Some("app") => cx.storage().scope(Scope::App),
        _ => cx.storage(),
    };
    Ok(match storage.get::<Value>(&args.key)? {
        Some(entry) => json!({ "found": true, "value": entry.value, "etag": entry.etag }),
        None => json!({ "found": false, "value": null, "etag": null }),
    })
}

/// Writes a key.
#[tool]
pub fn kv_set(cx: &Context, args: Set) -> Result<Value> {
    let mut request = cx.storage().set(&args.key, args.value);
    if let Some(etag) = args.if_match {
        request = request.if_match(&etag);
    }
    if let Some(seconds) = args.ttl_seconds {
        request = request.ttl_seconds(seconds);
    }
    Ok(json!({ "etag": request.send()?.etag }))
}

/// Deletes a key.
#[tool]
pub fn kv_delete(cx: &Context, args: Delete) -> Result<()> {
    let mut request = cx.storage().delete(&args.key);
    if let Some(etag) = args.if_match {
        request = request.if_match(&etag);
    }
    request.send()?;
    Ok(())
}

/// Lists keys.
#[tool]
pub fn kv_list(cx: &Context, args: Prefix) -> Result<Value> {
    let keys: Result<Vec<_>> = cx.storage().list(&args.prefix).all().map(|item| Ok(item?.key)).collect();
    Ok(json!({ "keys": keys? }))
}

/// Reads the quota.
#[tool]
pub fn kv_quota(cx: &Context) -> Result<Value> {
    let quota = cx.storage().quota()?;
    Ok(json!({
        "used_bytes": quota.used_bytes,
        "quota_bytes": quota.quota_bytes,
        "percent": quota.percent,
        "plan_label": quota.plan_label,
    }))
}

/// Writes a file.
#[tool]
pub fn file_write(cx: &Context, args: Write) -> Result<Value> {
    let file = cx.files().write(&args.path, "text/plain", args.text)?;
    Ok(json!({ "path": file.path, "size_bytes": file.size_bytes }))
}

/// Reads a file.
#[tool]
pub fn file_read(cx: &Context, args: Path) -> Result<Value> {
    Ok(json!({ "text": cx.files().read(&args.path)?.map(String::from_utf8).transpose()? }))
}

/// Lists files.
#[tool]
pub fn file_list(cx: &Context, args: Prefix) -> Result<Value> {
    let paths: Result<Vec<_>> = cx.files().list(&args.prefix).all().map(|file| Ok(file?.path)).collect();
    Ok(json!({ "paths": paths? }))
}

/// Deletes a file.
#[tool]
pub fn file_delete(cx: &Context, args: Path) -> Result<()> {
    Ok(cx.files().delete(&args.path)?)
}

/// Streams a file into another, or into an upload.
#[tool]
pub fn file_copy(cx: &Context, args: Duplicate) -> Result<Value> {
    let content = cx.files().open(&args.source)?.ok_or("no such file")?;
    Ok(match args.target {
        Some(path) => {
            json!({ "size_bytes": cx.files().write_from(&path, "text/plain", content, args.size)?.size_bytes })
        }
        None => json!({ "url": cx.upload_from("a.txt", "text/plain", content, args.size)?.url }),
    })
}

/// Uploads a file.
#[tool]
pub fn upload(cx: &Context, args: Size) -> Result<Value> {
    Ok(json!({ "url": cx.upload("a.txt", "text/plain", "a".repeat(args.size))?.url }))
}
