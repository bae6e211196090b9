use executa::anna::{Effort, OnUnsupported, Thinking};
use executa::{Context, Object, Result, Value, json, tool};

arguments!(Sample { prompt: String, system: Option<String>, max_tokens: Option<u32>, temperature: Option<f64> });
arguments!(Extract { prompt: String, schema: Object, lenient: Option<bool> });
arguments!(Prompt { prompt: String });
arguments!(Texts { texts: Vec<String> });
arguments!(Image { prompt: String, source: Option<String> });
arguments!(Search { query: String, max_results: Option<u32> });
arguments!(Urls { urls: Vec<String> });
arguments!(Query { query: String });

/// Samples the model.
#[tool]
pub fn sample(cx: &Context, args: Sample) -> Result<Value> {
    let mut request = cx.sample(args.prompt);
    if let Some(system) = args.system {
        request = request.system(&system);
    }
    if let Some(limit) = args.max_tokens {
        request = request.max_tokens(limit);
    }
    if let Some(temperature) = args.temperature {
        request = request.temperature(temperature);
    }
    let answer = request.send()?;
    Ok(json!({
        "text": answer.text,
        "model": answer.model,
        "stop_reason": answer.stop_reason,
        "total_tokens": answer.usage.total_tokens,
    }))
}

/// Asks for structured output.
#[tool]
pub fn extract(cx: &Context, args: Extract) -> Result<Value> {
    let mut request = cx.sample(args.prompt);
    if args.lenient == Some(true) {
        request = request.on_unsupported(OnUnsupported::JsonObject);
    }
    Ok(request.send_structured(args.schema.into())?)
}

/// Samples with thinking.
#[tool]
pub fn think(cx: &Context, args: Prompt) -> Result<Value> {
    let thinking = Thinking::from(Effort::High).budget_tokens(2000).include_reasoning();
    let answer = cx.sample(args.prompt).thinking(thinking).send()?;
    Ok(json!({ "text": answer.text, "reasoning": answer.reasoning, "reasoning_tokens": answer.usage.reasoning_tokens }))
}

/// Asks for one agent turn.
#[tool]
pub fn complete(cx: &Context, args: Prompt) -> Result<Value> {
    Ok(json!({ "text": cx.complete(args.prompt).send()?.text }))
}

/// Embeds texts.
#[tool]
pub fn embed(cx: &Context, args: Texts) -> Result<Value> {
    Ok(json!({ "vectors": cx.embed(&args.texts).send()?.vectors }))
}

/// Generates or edits an image.
#[tool]
pub fn image(cx: &Context, args: Image) -> Result<Value> {
    let request = match args.source {
        Some(url) => cx.edit_image(&url, &args.prompt),
        None => cx.generate_image(&args.prompt),
    };
    Ok(json!({ "urls": request.send()?.images.into_iter().map(|image| image.url).collect::<Value>() }))
}

/// Searches the web.
#[tool]
pub fn web_search(cx: &Context, args: Search) -> Result<Value> {
    let mut request = cx.web().search(&args.query);
    if let Some(limit) = args.max_results {
        request = request.max_results(limit);
    }
    let hits = request.send()?.results.into_iter();
    let hits: Value = hits.map(|hit| json!({ "title": hit.title, "url": hit.url, "snippet": hit.snippet })).collect();
    Ok(json!({ "results": hits }))
}

/// Reads pages.
#[tool]
pub fn web_fetch(cx: &Context, args: Urls) -> Result<Value> {
    let pages = cx.web().fetch(&args.urls).send()?.pages.into_iter();
    let pages: Value = pages.map(|page| json!({ "url": page.url, "ok": page.ok, "content": page.content })).collect();
    Ok(json!({ "pages": pages }))
}

/// Finds and fetches an image.
#[tool]
pub fn web_image(cx: &Context, args: Query) -> Result<Value> {
    let hits = cx.web().search_images(&args.query).send()?.results;
    let image = cx.web().fetch_image(&hits.first().ok_or("no image")?.image_url).send()?;
    Ok(json!({ "path": image.path, "url": image.url }))
}

/// Takes a session through its life.
#[tool]
pub fn agent(cx: &Context, args: Prompt) -> Result<Value> {
    let id = cx.create_session().label("test").send()?.id;
    let session = cx.session(&id);
    let run = session.run(&args.prompt).send()?;
    session.cancel(&run.run_id)?;
    let history = session.history().send()?;
    let lease = session.refresh().send()?;
    session.delete()?;
    Ok(json!({
        "session": id,
        "text": run.text(),
        "frames": run.frames.len(),
        "messages": history.messages.len(),
        "expires_in": lease.expires_in,
    }))
}

/// Lists sessions.
#[tool]
pub fn agent_list(cx: &Context) -> Result<Value> {
    let sessions = cx.list_sessions().send()?.sessions;
    Ok(json!({ "sessions": sessions.into_iter().map(|session| session.id).collect::<Value>() }))
}
