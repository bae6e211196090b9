const { createHash } = require("node:crypto");
const { Readable } = require("node:stream");

const { SERVER, OTHER, GONE } = process.env;
const MEGABYTE = 1 << 20;

const get = (path, init) => fetch(SERVER + path, init);
const json = async (path, init) => (await get(path, init)).json();
const post = (body, more) => json("/echo", { method: "POST", body, duplex: "half", ...more });
const redirect = (code, to) => `/redirect?${new URLSearchParams({ code, to })}`;
const digest = (bytes) => createHash("sha256").update(bytes).digest("hex");
const range = (length) => Array.from({ length }, (_, index) => index);
const failure = (promise) =>
  promise.then(
    () => "no failure",
    ({ name, message, cause }) => [name, message, cause?.message, cause?.code, cause?.syscall, cause?.port],
  );

async function hold(init) {
  const key = Math.random();
  const response = await get(`/hold?key=${key}`, init);
  return { response, tell: async (what) => (await get(`/${what}?key=${key}`)).text() };
}

module.exports = {
  "default headers": () =>
    Promise.all([
      json("/echo/é?q=a b&r=`{|}^[]#part"),
      ...["POST", "DELETE", "PATCH"].map((method) => json("/echo", { method })),
      json("/echo", { headers: { "User-Agent": "mine", "X-Latin": "é", Host: "ignored", Connection: "close" } }),
      json("/echo", { headers: { Range: "bytes=0-1", "If-None-Match": "x" }, referrer: `${OTHER}/page` }),
    ]),

  async "a response's head"() {
    const response = await get("/headers#part");
    const { status, statusText, ok, url, type, redirected, headers } = response;
    const values = ["content-disposition", "x-twice", "server", "x-empty"].map((name) => headers.get(name));
    const change = await failure((async () => headers.set("a", "b"))());
    return [
      status,
      statusText,
      ok,
      url,
      type,
      redirected,
      values,
      headers.getSetCookie(),
      change,
      await response.json(),
    ];
  },

  "statuses, and those without a body": () =>
    Promise.all(
      [[204], [304], [404], [300], [302], [200, "HEAD"]].map(async ([code, method]) => {
        const response = await get(`/status?code=${code}`, { method });
        return [response.status, response.statusText, response.body === null, await response.text()];
      }),
    ),

  "request bodies"() {
    const form = new FormData();
    form.append("text", "é\n");
    form.append("file", new Blob(["content"], { type: "text/x" }), 'a"b.txt');
    const streams = [Readable.from(["a", "b"]), ReadableStream.from([Buffer.from("c"), "d"])];
    const bodies = ["é", "", Buffer.from("bytes"), new URLSearchParams("a=b c"), new Blob(["blob"]), form, ...streams];
    const request = new Request(`${SERVER}/echo`, { method: "PUT", body: "from a Request" });
    const sized = post(Readable.from(["abc"]), { headers: { "content-length": "3" } });
    return Promise.all([
      ...bodies.map((body) => post(body)),
      sized,
      fetch(request).then((response) => response.json()),
    ]);
  },

  redirects: () =>
    Promise.all(
      [301, 302, 303, 307, 308].flatMap((code) =>
        ["/echo/é", `${OTHER}/echo`].map(async (to) => {
          const init = { method: "POST", body: "kept?", headers: { authorization: "secret", cookie: "a=1" } };
          const response = await get(redirect(code, to), init);
          return [response.url, response.redirected, response.type, await response.json()];
        }),
      ),
    ),

  async "redirects that are not followed"() {
    const manual = await get(redirect(302, "/echo"), { redirect: "manual" });
    return [
      [manual.status, manual.type, manual.headers.get("location"), await manual.text()],
      await failure(get(redirect(302, "/echo"), { redirect: "error" })),
      await failure(get("/redirect")),
      await failure(get(redirect(302, "data:,x"))),
      await failure(get(redirect(307, "/echo"), { method: "POST", body: Readable.from(["a"]), duplex: "half" })),
    ];
  },

  "content codings": () =>
    Promise.all(
      ["gzip", "deflate", "raw", "br", "gzip,br", "other", "gzip&cut=8", "gzip&size=0", "gzip&size=3000000"].map(
        async (query) => {
          const response = await get(`/encoded?as=${query}`);
          return [response.headers.get("content-encoding"), digest(await response.bytes())];
        },
      ),
    ),

  "a corrupt coding": async () => failure((await get("/encoded?as=gzip&corrupt=1")).text()),

  async "a response is streamed"() {
    const { response, tell } = await hold();
    const pieces = [];
    for await (const text of response.body.pipeThrough(new TextDecoderStream())) {
      if (pieces.push(text) === 1) await tell("release");
    }
    return pieces;
  },

  async "a request is streamed"() {
    const source = new Readable({ read() {} });
    source.push("ping");
    const reader = (await get("/mirror", { method: "POST", body: source, duplex: "half" })).body.getReader();
    const first = await reader.read();
    source.push(null);
    return [first, await reader.read()];
  },

  async "a clone has the same body"() {
    const response = await get(`/bytes?size=${2 * MEGABYTE}`);
    const clone = response.clone();
    return [digest(await response.text()), digest(await clone.bytes()), clone.url];
  },

  async "20 MB each way"() {
    const bytes = await (await get(`/bytes?size=${20 * MEGABYTE}`)).bytes();
    return [digest(bytes), await post(bytes)];
  },

  async "many at once, read only when all have come"() {
    const responses = await Promise.all(range(40).map((index) => get(`/bytes?size=${MEGABYTE + index}`)));
    const uploads = await Promise.all(range(100).map(async (index) => (await post(Readable.from([`${index}`]))).body));
    return [uploads, await Promise.all(responses.map(async (response) => (await response.arrayBuffer()).byteLength))];
  },

  async "bodies that are never read hold nothing up"() {
    const statuses = [];
    for (const index of range(200)) statuses.push((await get(`/bytes?size=${index % 5 ? 10 : MEGABYTE}`)).status);
    return statuses;
  },

  async "nor do endless ones that were dropped"() {
    const locks = [];
    for (let count = 0; count < 20; count++) locks.push((await hold()).response.body.locked);
    return locks;
  },

  async "an answer before the upload's end"() {
    const source = new Readable({ read() {} });
    source.push("unfinished");
    const response = await get("/early", { method: "POST", body: source, duplex: "half" });
    return [response.status, await response.text()];
  },

  async "a signal, at each stage"() {
    const [reading, unread] = [new AbortController(), new AbortController()];
    const { response, tell } = await hold(reading);
    const text = failure(response.text());
    reading.abort(new Error("mine"));
    const whole = await get("/echo", unread);
    unread.abort();
    const before = await failure(get("/echo", { signal: AbortSignal.abort() }));
    const waiting = await failure(get("/silent", { signal: AbortSignal.timeout(1) }));
    return [before, waiting, await text, await tell("closed"), await failure(whole.text())];
  },

  async "a signal ends a request at the server before its answer"() {
    const [key, controller] = [Math.random(), new AbortController()];
    const failed = failure(get(`/silent?key=${key}`, controller));
    await get(`/arrived?key=${key}`);
    controller.abort();
    return [await failed, await (await get(`/closed?key=${key}`)).text()];
  },

  async "hundreds of headers"() {
    const headers = range(300).map((index) => [`x-${index}`, `é${index}`]);
    const received = [...(await get("/crowded")).headers].filter(([name]) => name.startsWith("x-"));
    return [await json("/echo", { headers }), received];
  },

  async "a signal ends requests that wait for their turn"() {
    const controller = new AbortController();
    const silent = range(40).map(() => failure(get("/silent", controller)));
    const last = json("/echo");
    controller.abort();
    return [await Promise.all(silent), (await last).url];
  },

  async "cancelling a body ends its connection"() {
    const { response, tell } = await hold();
    await response.body.cancel();
    return [await tell("closed"), response.bodyUsed];
  },

  async "failures have Node's causes"() {
    const { response, tell } = await hold();
    const cut = failure(response.text());
    await tell("cut");
    const broken = new ReadableStream({ pull: (controller) => controller.error(new Error("mine")) });
    const short = post(Readable.from(["a"]), { headers: { "content-length": "5" } });
    const unsendable = [{ upgrade: "x" }, { expect: "100-continue" }, { a: "\x01" }].map((headers) =>
      get("/echo", { headers }),
    );
    return Promise.all([cut, ...[fetch(GONE), get("/hangup"), post(broken), short, ...unsendable].map(failure)]);
  },

  async integrity() {
    const right = `sha256-${createHash("sha256").update("status").digest("base64")}`;
    const response = await get("/status?code=200", { integrity: right });
    return [await response.text(), await failure(get("/echo", { integrity: right }))];
  },
};
