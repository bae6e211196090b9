const { createHash } = require("node:crypto");
const { once } = require("node:events");
const http = require("node:http");
const https = require("node:https");
const { Readable } = require("node:stream");
const { json, text } = require("node:stream/consumers");
const { pipeline } = require("node:stream/promises");
const { parse } = require("node:url");

const { SERVER, GONE } = process.env;
const MEGABYTE = 1 << 20;

const responseOf = async (request) => (await once(request, "response"))[0];
const echo = async (request) => json(await responseOf(request));
const post = (options) => http.request(`${SERVER}/echo`, { method: "POST", ...options });
const closed = (emitter) => new Promise((resolve) => emitter.on("close", resolve));

function thrown(attempt) {
  try {
    return attempt();
  } catch ({ name, code, message }) {
    return [name, code, message];
  }
}

/** The events of a request and its response, until both have closed. */
async function eventsOf(request, onResponse = (response) => response.resume()) {
  const events = [];
  function listen(emitter, label, names) {
    for (const name of names)
      emitter.on(name, (value) =>
        events.push(name === "error" ? [label, value.code, value.message] : `${label} ${name}`),
      );
    return closed(emitter);
  }
  let responseClosed;
  request.on("response", (response) => {
    responseClosed = listen(response, "response", ["end", "aborted", "error", "close"]);
    queueMicrotask(() => onResponse(response));
  });
  await listen(request, "request", ["socket", "response", "abort", "timeout", "error", "close"]);
  await responseClosed;
  return events;
}

const held = (key = Math.random()) => ({ key, request: http.get(`${SERVER}/hold?key=${key}`) });

module.exports = {
  "the tables": () => [
    http.METHODS,
    http.STATUS_CODES,
    http.maxHeaderSize,
    require("node:http2").constants.HTTP2_HEADER_PATH,
  ],

  "ways to name the URL"() {
    const { hostname, port } = new URL(SERVER);
    return Promise.all([
      echo(http.get(`${SERVER}/echo?a=1#b`)),
      echo(
        http.get(new URL(`http://us%65r:word@${hostname}:${port}/echo`), {
          headers: { "X-A": ["1", 2], cookie: ["a", "b"] },
        }),
      ),
      echo(http.get({ host: hostname, port, path: "/echo?a[]=b", auth: "a:b" })),
      echo(http.get(parse(`${SERVER}/echo`))),
    ]);
  },

  "request bodies"() {
    const pieces = post();
    pieces.write("a");
    pieces.write("6263", "hex");
    const piped = Readable.from(["x", "y"]).pipe(post({ method: "put", headers: { "Content-Length": 2 } }));
    const expecting = post({ headers: { Expect: "100-continue" } }).on("continue", () => expecting.end("late"));
    const requests = [
      post().end("é"),
      post().end(),
      post({ method: "DELETE" }).end(),
      pieces.end(new Uint8Array([100])),
      piped,
      expecting,
    ];
    return Promise.all(requests.map(echo));
  },

  "a GET with a body"() {
    const get = (headers) => post({ method: "GET", headers });
    const chunked = get({ "Transfer-Encoding": "chunked" });
    chunked.write("a");
    const requests = [get({ "Content-Length": 2 }).end("é"), chunked.end(Buffer.alloc(MEGABYTE))];
    const unended = get();
    unended.flushHeaders();
    const bodyOf = async (request) => (await echo(request).finally(() => request.destroy())).body;
    return Promise.all([...requests, unended].map(bodyOf));
  },

  async "hundreds of headers, and some that are not ASCII"() {
    const headers = Object.fromEntries(Array.from({ length: 300 }, (_, index) => [`x-${index}`, `é${index}`]));
    const response = (await responseOf(http.get(`${SERVER}/crowded`))).resume();
    return [await echo(http.get(`${SERVER}/echo`, { headers })), response.rawHeaders.slice(0, 600)];
  },

  async "a slow upload that keeps moving is no timeout"() {
    const request = http.request(`${SERVER}/digest?milliseconds=4000`, { method: "PUT", timeout: 3000 });
    request.on("timeout", () => request.destroy(new Error("timed out")));
    return text(await responseOf(request.end(Buffer.alloc(32 * MEGABYTE))));
  },

  async "ending a request ends it at the server"() {
    const tell = async (what, key) => text(await responseOf(http.get(`${SERVER}/${what}?key=${key}`)));
    const ends = [
      (request) => request.destroy(),
      (request) => request.setTimeout(1, () => request.destroy()),
      (_, controller) => controller.abort(),
    ];
    const heard = [];
    for (const end of ends) {
      for (const method of ["GET", "PUT"]) {
        const [key, controller] = [Math.random(), new AbortController()];
        const request = http.request(`${SERVER}/silent?key=${key}`, { method, signal: controller.signal });
        if (method === "GET") request.end();
        else request.write("unfinished");
        const failed = once(request, "error");
        await tell("arrived", key);
        end(request, controller);
        heard.push((await failed)[0].code, await tell("closed", key));
      }
    }
    return heard;
  },

  async "a request's headers"() {
    const request = post({ headers: { "X-One": "1", "X-Gone": "x" } });
    request
      .appendHeader("x-one", "2")
      .setHeaders(new Map([["X-Two", 2]]))
      .removeHeader("x-gone");
    const before = [request.getHeaders(), request.getRawHeaderNames(), request.hasHeader("X-ONE"), request.headersSent];
    const bad = [
      ["a b", 1],
      ["a", undefined],
      ["a", "\n"],
    ].map((field) => thrown(() => request.setHeader(...field)));
    const chunks = [null, 5].map((chunk) => thrown(() => request.write(chunk)));
    request.end();
    const { method, path, host, protocol, headersSent, writableEnded } = request;
    return [
      before,
      bad,
      chunks,
      thrown(() => request.setHeader("a", 1)),
      method,
      path,
      host,
      protocol,
      headersSent,
      writableEnded,
      await echo(request),
    ];
  },

  "bad options": () => [
    ...[
      { path: "/a b" },
      { method: "a b" },
      { protocol: "https:" },
      { agent: 1 },
      { timeout: "1" },
      { hostname: 1 },
    ].map((options) => thrown(() => http.request(SERVER, options))),
    thrown(() => https.get(SERVER)),
    thrown(() => http.get("/relative")),
  ],

  async "a response's head"() {
    const request = http.get(`${SERVER}/headers`);
    const response = await responseOf(request);
    const { statusCode, statusMessage, httpVersion, headers, rawHeaders, req, socket } = response;
    const values = ["content-disposition", "set-cookie", "x-twice", "server"].map((name) => [
      headers[name],
      response.headersDistinct[name],
    ]);
    const links = [req === request, socket === request.socket, socket.remoteAddress, socket.remotePort];
    return [
      statusCode,
      statusMessage,
      httpVersion,
      values,
      rawHeaders.slice(0, 6),
      links,
      await text(response),
      response.complete,
    ];
  },

  "events of a success": async () => [
    await eventsOf(http.get(`${SERVER}/echo`)),
    await eventsOf(http.get(`${SERVER}/echo`, { agent: false })),
  ],

  "events of a failure before the response": () =>
    Promise.all([http.get(GONE), http.get(`${SERVER}/hangup`, { agent: false })].map((request) => eventsOf(request))),

  "events of ending a request early"() {
    const silent = (options) => http.get(`${SERVER}/silent`, { agent: false, ...options });
    const ends = [
      (request) => request.destroy(),
      (request) => request.destroy(new Error("mine")),
      (request) => request.abort(),
    ];
    const requests = ends.flatMap((end) => {
      const [atOnce, later] = [silent(), silent()];
      end(atOnce);
      return [atOnce, later.on("finish", () => end(later))];
    });
    const timed = [silent({ timeout: 1 }), silent().setTimeout(1)].map((request) =>
      request.on("timeout", () => request.destroy()),
    );
    const signalled = [AbortSignal.abort(), AbortSignal.timeout(1)].map((signal) => silent({ signal }));
    return Promise.all([...requests, ...timed, ...signalled].map((request) => eventsOf(request)));
  },

  "events of a response that is cut off"() {
    const [server, client, reader] = [held(), held(), held()];
    return Promise.all([
      eventsOf(server.request, (response) => response.once("data", () => http.get(`${SERVER}/cut?key=${server.key}`))),
      eventsOf(client.request, () => client.request.destroy(new Error("mine"))),
      eventsOf(reader.request, (response) => response.destroy()),
    ]);
  },

  async "a response is streamed"() {
    const { key, request } = held();
    const pieces = [];
    for await (const piece of (await responseOf(request)).setEncoding("utf8")) {
      if (pieces.push(piece) === 1) http.get(`${SERVER}/release?key=${key}`);
    }
    return pieces;
  },

  async "20 MB from a response into a request"() {
    const response = await responseOf(http.get(`${SERVER}/bytes?size=${20 * MEGABYTE}`));
    const [request, hash] = [post(), createHash("sha256")];
    const answer = echo(request);
    await pipeline(
      response.on("data", (piece) => hash.update(piece)),
      request,
    );
    return [hash.digest("hex"), (await answer).body];
  },

  async "an agent limits requests"() {
    const agent = new http.Agent({ maxSockets: 2 });
    const requests = Array.from({ length: 5 }, (_, index) => http.get(`${SERVER}/echo?${index}`, { agent }));
    const counts = [agent.sockets, agent.requests].map((lists) =>
      Object.entries(lists).map(([name, list]) => [name, list.length]),
    );
    return [counts, (await Promise.all(requests.map(echo))).map(({ url }) => url)];
  },

  async "agents as packages make them"() {
    function Older(options) {
      http.Agent.call(this, options);
    }
    Object.setPrototypeOf(Older.prototype, http.Agent.prototype);
    const agents = [
      new Older({ maxSockets: 3 }),
      http.Agent(),
      new (class extends https.Agent {})({ keepAlive: true }),
      https.globalAgent,
    ];
    const shown = agents.map((agent) => [
      agent instanceof http.Agent,
      agent.protocol,
      agent.defaultPort,
      agent.maxSockets,
      agent.keepAlive,
    ]);
    return [shown, (await echo(http.get(`${SERVER}/echo`, { agent: agents[0] }))).url];
  },
};
