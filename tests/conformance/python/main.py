"""The conformance suite's guest. ../README.md says what each tool does."""

from typing import Literal
from urllib.error import HTTPError, URLError
from urllib.request import Request, urlopen

from executa import AnnaError, ArgumentError, Context, Credential, Executa, Scope, ToolError

app = Executa(
    "conformance",
    display_name="Conformance",
    version="1.2.3",
    description="Exercises an SDK.",
    capabilities=[
        "llm.sample",
        "llm.agent.auto",
        "llm.embed",
        "llm.image",
        "llm.image.edit",
        "llm.audio.speak",
        "aps.kv",
        "aps.files",
        "host.upload",
        "web.search",
        "web.fetch",
        "web.image_search",
        "web.image_fetch",
    ],
    credentials=[Credential("API_TOKEN", "A token for the tests.", required=False)],
)


@app.tool
def greet(name: str):
    """Greets someone.

    Args:
        name: Who to greet.
    """
    return {"message": f"Hello, {name}!"}


@app.tool(timeout=120)
def kinds(
    text: str,
    count: int,
    ratio: float = 0.5,
    flag: bool = True,
    unit: Literal["celsius", "fahrenheit"] = "celsius",
    sizes: list[int] | None = None,
    options: dict | None = None,
):
    """Returns its arguments.

    Args:
        text: Any text.
        count: A whole number.
        ratio: Any number.
        flag: On or off.
        unit: A unit.
        sizes: Whole numbers.
        options: Anything else.
    """
    return locals()


@app.tool
def give(ctx: Context, kind: str, display: list[str] | None = None):
    """Returns a kind of value.

    :param kind: Which kind.
    :param display: Blocks to show.
    """
    for block in display or []:
        ctx.display(block)
    return {"object": {"a": 1}, "string": "text", "list": [1, 2], "nothing": None}[kind]


@app.tool
def fail(how: str):
    """Fails.

    :param how: In which way.
    """
    if how == "expected":
        raise ToolError("no such city")
    if how == "argument":
        raise ArgumentError("how", "is refused")
    raise RuntimeError("boom")


@app.tool
def context(ctx: Context):
    """Returns what the call knows."""
    return {
        "invoke_id": ctx.invoke_id,
        "token": ctx.credentials.get("API_TOKEN"),
        "seconds_left": ctx.seconds_left,
    }


@app.tool
def progress(ctx: Context, steps: int):
    """Reports progress.

    :param steps: How often.
    """
    for step in range(1, steps + 1):
        ctx.progress(step=step, total=steps)


@app.tool
def call(ctx: Context, method: str, params: dict | None = None):
    """Makes any reverse call.

    :param method: Its method.
    :param params: Its params.
    """
    try:
        return {"result": ctx.call(method, params)}
    except AnnaError as error:
        return {
            "code": error.code,
            "name": error.name,
            "message": error.message,
            "data": error.data,
        }


@app.tool
def sample(
    ctx: Context, prompt: str, system: str | None, max_tokens: int | None, temperature: float | None
):
    """Samples.

    :param prompt: What to ask.
    :param system: The system prompt.
    :param max_tokens: The longest answer.
    :param temperature: How freely to answer.
    """
    reply = ctx.sample(prompt, system=system, max_tokens=max_tokens, temperature=temperature)
    return {
        "text": reply.text,
        "model": reply.model,
        "stop_reason": reply.stop_reason,
        "total_tokens": reply.usage.total_tokens,
    }


@app.tool
def extract(ctx: Context, prompt: str, schema: dict, lenient: bool | None):
    """Samples a structured value.

    :param prompt: What to ask.
    :param schema: The value's schema.
    :param lenient: Whether any JSON object will do.
    """
    return ctx.sample_json(prompt, schema, on_unsupported="json_object" if lenient else None)


@app.tool
def think(ctx: Context, prompt: str):
    """Samples with thinking.

    :param prompt: What to ask.
    """
    thinking = {"enabled": True, "effort": "high", "budgetTokens": 2000, "includeReasoning": True}
    reply = ctx.sample(prompt, thinking=thinking)
    tokens = reply.usage.reasoning_tokens
    return {"text": reply.text, "reasoning": reply.reasoning, "reasoning_tokens": tokens}


@app.tool
def complete(ctx: Context, prompt: str):
    """Takes one agent turn.

    :param prompt: What to ask.
    """
    return {"text": ctx.agent.complete(prompt).text}


@app.tool
def kv_get(ctx: Context, key: str, scope: Scope = "tool"):
    """Reads a key.

    :param key: The key.
    :param scope: Whose it is.
    """
    entry = ctx.storage.get(key, scope=scope)
    return {"found": bool(entry), "value": entry and entry.value, "etag": entry and entry.etag}


@app.tool
def kv_set(ctx: Context, key: str, value: dict, if_match: str | None, ttl_seconds: int | None):
    """Writes a key.

    :param key: The key.
    :param value: Its value.
    :param if_match: The etag to replace.
    :param ttl_seconds: How long it lasts.
    """
    return {"etag": ctx.storage.set(key, value, if_match=if_match, ttl_seconds=ttl_seconds)}


@app.tool
def kv_delete(ctx: Context, key: str, if_match: str | None):
    """Deletes a key.

    :param key: The key.
    :param if_match: The etag to delete.
    """
    ctx.storage.delete(key, if_match=if_match)


@app.tool
def kv_list(ctx: Context, prefix: str):
    """Lists keys.

    :param prefix: How they start.
    """
    return {"keys": [item.key for item in ctx.storage.list(prefix)]}


@app.tool
def kv_quota(ctx: Context):
    """Reads the quota."""
    quota = vars(ctx.storage.quota())
    return {key: quota[key] for key in ("used_bytes", "quota_bytes", "percent", "plan_label")}


@app.tool
def file_write(ctx: Context, path: str, text: str):
    """Writes a file.

    :param path: The file.
    :param text: Its content.
    """
    file = ctx.files.write(path, text.encode(), "text/plain")
    return {"path": file.path, "size_bytes": file.size_bytes}


@app.tool
def file_read(ctx: Context, path: str):
    """Reads a file.

    :param path: The file.
    """
    content = ctx.files.read(path)
    return {"text": None if content is None else content.decode()}


@app.tool
def file_list(ctx: Context, prefix: str):
    """Lists files.

    :param prefix: How their paths start.
    """
    return {"paths": [file.path for file in ctx.files.list(prefix)]}


@app.tool
def file_delete(ctx: Context, path: str):
    """Deletes a file.

    :param path: The file.
    """
    ctx.files.delete(path)


@app.tool
def file_copy(ctx: Context, source: str, size: int, target: str | None):
    """Streams a file into another, or into an upload.

    :param source: The file.
    :param size: Its size.
    :param target: The other.
    """
    content = ctx.files.open(source)
    if content is None:
        raise ToolError("no such file")
    with content:
        if target is None:
            return {"url": ctx.upload("a.txt", content, "text/plain", size=size).url}
        return {"size_bytes": ctx.files.write(target, content, "text/plain", size=size).size_bytes}


@app.tool
def upload(ctx: Context, size: int):
    """Uploads a file.

    :param size: Its size.
    """
    return {"url": ctx.upload("a.txt", b"a" * size, "text/plain").url}


@app.tool
def embed(ctx: Context, texts: list[str]):
    """Embeds texts.

    :param texts: The texts.
    """
    return {"vectors": ctx.embed(texts)}


@app.tool
def image(ctx: Context, prompt: str, source: str | None):
    """Generates or edits an image.

    :param prompt: What to draw.
    :param source: The image to edit.
    """
    images = ctx.images.edit(source, prompt) if source else ctx.images.generate(prompt)
    return {"urls": [image.url for image in images]}


@app.tool
def web_search(ctx: Context, query: str, max_results: int | None):
    """Searches the web.

    :param query: What to find.
    :param max_results: How many.
    """
    results = ctx.web.search(query, max_results=max_results)
    return {"results": [{"title": r.title, "url": r.url, "snippet": r.snippet} for r in results]}


@app.tool
def web_fetch(ctx: Context, urls: list[str]):
    """Reads pages.

    :param urls: The pages.
    """
    pages = ctx.web.fetch(*urls)
    return {"pages": [{"url": p.url, "ok": p.ok, "content": p.content} for p in pages]}


@app.tool
def web_image(ctx: Context, query: str):
    """Finds and fetches an image.

    :param query: What to find.
    """
    stored = ctx.web.fetch_image(ctx.web.search_images(query)[0].image_url)
    return {"path": stored.path, "url": stored.url}


@app.tool
def agent(ctx: Context, prompt: str):
    """Takes a session through its life.

    :param prompt: What to ask.
    """
    session = ctx.agent.create_session(label="test")
    run = session.run(prompt)
    session.cancel(run.id)
    history = session.history()
    refreshed = session.refresh()
    session.delete()
    return {
        "session": session.id,
        "text": run.text,
        "frames": len(run.frames),
        "messages": len(history.messages),
        "expires_in": refreshed.expires_in,
    }


@app.tool
def agent_list(ctx: Context):
    """Lists sessions."""
    return {"sessions": [session.id for session in ctx.agent.list_sessions()]}


@app.tool
def http(ctx: Context, url: str, method: str = "GET", body_hex: str = "", timeout_ms: int = 0):
    """Makes a request.

    :param url: Where to.
    :param method: Its method.
    :param body_hex: Its body.
    :param timeout_ms: How long the server may be silent.
    """
    request = Request(url, bytes.fromhex(body_hex) or None, {"X-Test": "yes"}, method=method)
    if token := ctx.credentials.get("API_TOKEN"):
        request.add_unredirected_header("Authorization", token)
    try:
        try:
            response = urlopen(request, timeout=timeout_ms / 1000 or None)
        except HTTPError as error:
            response = error
        with response:
            body = response.read()
    except (URLError, TimeoutError) as error:
        cause = getattr(error, "reason", error)
        if isinstance(cause, TimeoutError):
            return {"timed_out": True}
        return {"code": cause.code, "message": cause.message}
    return {"status": response.status, "reply": response.headers["X-Reply"], "body_hex": body.hex()}


@app.tool
def http_pipe(source: str, target: str):
    """Streams one response into another request.

    :param source: Where from.
    :param target: Where to.
    """
    with urlopen(source) as content, urlopen(target, content) as response:
        return {"status": response.status}


@app.tool
def http_cancel(url: str, then: str):
    """Cancels a request within its body.

    :param url: That request.
    :param then: The next one.
    """
    with urlopen(url) as first:
        first.read(1)
    with urlopen(then) as response:
        return {"status": response.status}


app.run()
