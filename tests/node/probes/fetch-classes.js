const { Readable } = require("node:stream");
const { inspect } = require("node:util");

const URL_ = "http://tool.test/a?b#c";

const outcomes = (...attempts) =>
  Promise.all(attempts.map((attempt) => (async () => attempt())().catch((error) => `${error.name}: ${error.message}`)));
const post = (body, more) => new Request(URL_, { method: "POST", body, duplex: "half", ...more });
const streamOf = (...chunks) => ReadableStream.from(chunks);
const entriesOf = (form) =>
  Promise.all(
    [...form].map(async ([name, value]) =>
      typeof value === "string" ? [name, value] : [name, value.name, value.type, await value.text()],
    ),
  );

async function used(message) {
  await message.text();
  return message;
}

module.exports = {
  "Headers joins, sorts and keeps cookies apart"() {
    const headers = new Headers([
      ["B", " 1\t"],
      ["a", 2],
      ["b", "é"],
      ["Set-Cookie", "x"],
      ["set-cookie", "y"],
    ]);
    headers.append("Cookie", "c=1");
    headers.append("cookie", "d=2");
    const seen = [];
    headers.forEach((value, name, parent) => seen.push([name, value, parent === headers]));
    const copy = new Headers(headers);
    copy.delete("A");
    copy.set("SET-cookie", "z");
    const shown = [inspect(headers), String(headers), String(headers.keys()), Object.keys(Headers.prototype)];
    return [
      seen,
      [...copy],
      [...headers.keys()],
      headers.getSetCookie(),
      headers.get("set-cookie"),
      copy.has("a"),
      shown,
    ];
  },

  "Headers checks its arguments": () =>
    outcomes(
      ...[null, "a", [["a"]], { "a b": 1 }, { a: "x\ny" }, { a: "é日" }].map((init) => () => new Headers(init)),
      ...["get", "has", "delete", "set", "append"].map((method) => () => new Headers()[method]("a:", "b")),
      () => new Headers().set("a"),
      () => new Headers().get(),
      () => new Headers().forEach(1),
      () => Response.error().headers.set("a", "b"),
    ),

  "Request has Node's defaults, and copies another"() {
    const first = post("x", { headers: { a: "1" }, redirect: "manual", method: "put" });
    const second = new Request(first, { cache: "no-store" });
    const methods = ["patch", "delete"].map((method) => new Request(URL_, { method }).method);
    return outcomes(
      () => [inspect(second), methods, first.bodyUsed, second.duplex],
      () => second.text(),
    );
  },

  "Request checks its arguments": () =>
    outcomes(
      () => new Request(),
      ...["/relative", "http://u:p@tool.test/"].map((url) => () => new Request(url)),
      ...[1, { method: "a b" }, { method: "trace" }, { body: "x" }, { redirect: "x" }, { mode: "navigate" }].map(
        (init) => () => new Request(URL_, init),
      ),
      ...[{ signal: {} }, { cache: "only-if-cached" }, { referrer: "x" }, { headers: null }].map(
        (init) => () => new Request(URL_, init),
      ),
      () => post(streamOf(), { duplex: undefined }),
      async () => new Request(await used(post("x"))),
      async () => (await used(post("x"))).clone(),
    ),

  "a Request's signal follows the one given"() {
    const controller = new AbortController();
    const request = new Request(URL_, controller);
    const signals = [request.signal, request.clone().signal, new Request(request).signal];
    controller.abort("why");
    return signals.map((signal) => [signal === controller.signal, signal.reason]);
  },

  "Response and its static methods": () =>
    outcomes(
      () => inspect(Response.error()),
      () => [...Response.redirect(URL_, 307).headers],
      async () => {
        const response = Response.json({ a: "é" }, { status: 404, statusText: "Gone", headers: { b: "1" } });
        return [
          response.status,
          response.statusText,
          response.ok,
          response.type,
          [...response.headers],
          await response.json(),
        ];
      },
      ...[{ status: 204 }, { status: 99 }, { statusText: "\n" }].map((init) => () => new Response("x", init)),
      () => Response.json(undefined),
      () => Response.redirect(URL_, 200),
      () => Object.keys(Response.prototype).sort(),
      () => new (class extends Response {})("derived").text(),
      () => new Proxy(new Response("proxied"), {}).text(),
    ),

  "each kind of body, and its type": () =>
    outcomes(
      ...[
        ...["é\ud800", "", 5, { a: 1 }, null, undefined, new URLSearchParams({ a: "b c" })],
        ...[new Uint8Array([1, 2, 3]).subarray(1), new Uint16Array([258]).buffer, Buffer.from("pooled")],
        ...[new Blob(["a", "b"], { type: "text/x" }), streamOf(Buffer.from("a"), Buffer.from("b"))],
        ...[Readable.from(["a", Buffer.from("b")]), streamOf("text")],
      ].map((body) => async () => {
        const response = new Response(body);
        return [response.headers.get("content-type"), await response.bytes(), response.bodyUsed];
      }),
    ),

  "a body is read once, unless cloned": () =>
    outcomes(
      async () => (await used(new Response("x"))).text(),
      async () => (await used(new Response("x"))).clone(),
      async () => (await used(new Response("x"))).body.locked,
      async () => (await used(new Response())).text(),
      ...["x", streamOf(Buffer.from("x"))].map((body) => async () => {
        const response = new Response(body);
        const clone = response.clone();
        return [await response.text(), clone.bodyUsed, await clone.text()];
      }),
      async () => {
        const response = new Response("x");
        const reader = response.body.getReader();
        const before = response.bodyUsed;
        return [
          before,
          await reader.read(),
          response.bodyUsed,
          await outcomes(
            () => response.text(),
            () => new Response(response.body),
          ),
        ];
      },
      async () => {
        const reader = new Response("abc").body.getReader({ mode: "byob" });
        const read = () => reader.read(new Uint8Array(2));
        return [await read(), await read(), await read()];
      },
      async () => (await new Response("x", { headers: { "content-type": 'Text/HTML; Charset="UTF-8"' } }).blob()).type,
    ),

  async "FormData's methods"() {
    const form = new FormData();
    for (const value of [1, "two"]) form.append("a", value);
    form.append("blob", new Blob(["x"], { type: "a/b" }));
    form.append("a", new File(["y"], "kept.txt"));
    form.append("renamed", new File(["z"], "old"), "new");
    const before = await entriesOf(form);
    form.set("a", "only");
    form.delete("blob");
    const errors = await outcomes(
      () => form.append("a"),
      () => form.set("a", "b", "c"),
      () => new FormData(1),
    );
    return [before, await entriesOf(form), form.get("none"), form.getAll("a"), form.has("blob"), errors];
  },

  "forms are parsed": () => {
    const form = new FormData();
    form.append('na"me\n', "é\nb");
    form.append("empty", "");
    form.append("file", new Blob(["\r\n--\r\n"], { type: "a/b" }), "dir\\日本.txt");
    const broken = { headers: { "content-type": "multipart/form-data; boundary=a" } };
    const responses = [form, new FormData(), new URLSearchParams("a=b+c&a=é"), "x"].map((body) => new Response(body));
    return outcomes(
      ...[...responses, new Response("--a\r\nx", broken)].map(
        (response) => async () => entriesOf(await response.formData()),
      ),
    );
  },

  "data: and blob: URLs": () =>
    outcomes(
      ...["data:,a%20%ffb#c", "data:Text/HTML; x=Y;base64,w6k=", "data:;charset=x,é"].map((url) => async () => {
        const response = await fetch(url);
        return [response.url, response.statusText, [...response.headers], await response.bytes()];
      }),
      async () => (await fetch(URL.createObjectURL(new Blob(["x"])))).text(),
      ...["data:x", "data:;base64,*", "file:///x", "other:x", "x"].map(
        (url) => () => fetch(url).catch((error) => [error.message, error.cause.message]),
      ),
    ),
};
