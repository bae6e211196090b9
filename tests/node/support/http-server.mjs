// The loopback servers behind the probes of fetch, http and the packages on them.

import { createHash } from "node:crypto";
import { EventEmitter, once } from "node:events";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { brotliCompressSync, deflateRawSync, deflateSync, gzipSync } from "node:zlib";

const ENCODERS = { gzip: gzipSync, deflate: deflateSync, raw: deflateRawSync, br: brotliCompressSync };
const LONGEST_ECHO = 2000;
/** The host has its own values for these. */
const CONNECTION_HEADERS = ["connection", "transfer-encoding"];

/** The host adds this to a request that has no User-Agent. */
const HOSTS_AGENT = /^executa-wasm\//;
/** While it is slow, `/digest` pauses so long after each piece of up to 64 KiB. */
const PAUSE_MS = 20;

const pattern = (size) => Buffer.alloc(size, "0123456789abcdefghijklmnopqrstuvwxyz\n");

function json(response, value, status = 200) {
  response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(value));
}

/** Responses that `/hold` has begun, and the promises of their ends, by the probe's key. */
const held = new Map();
const arrivals = new EventEmitter();

/** Of a megabyte each. */
export function* blocks(count) {
  const block = pattern(1e6);
  while (count-- > 0) yield block;
}

const ROUTES = {
  async echo(request, response) {
    const { method, url } = request;
    const raw = await buffer(request);
    const boundary = /boundary=(.*)/.exec(request.headers["content-type"])?.[1];
    const steady = (text) => (boundary ? text.replaceAll(boundary, "BOUNDARY") : text);
    const isOwn = ([name, value]) => !CONNECTION_HEADERS.includes(name) && !HOSTS_AGENT.test(value);
    const kept = Object.entries(request.headers).filter(isOwn);
    const headers = Object.fromEntries(kept.map(([name, value]) => [name, steady(String(value))]));
    const body = raw.length > LONGEST_ECHO ? createHash("sha256").update(raw).digest("hex") : steady(raw.toString());
    json(response, { method, url, headers, body });
  },

  status(_, response, query) {
    response.statusCode = Number(query.code);
    response.end("status");
  },

  bytes: (_, response, query) => response.end(pattern(Number(query.size))),

  megabytes: (_, response, { count }) => pipeline(blocks(Number(count)), response),
  announce: (_, response, { size }) => response.writeHead(200, { "content-length": size }).write("first"),
  version: (request, response) => response.end(request.httpVersion),

  /** Reads slowly for the first `milliseconds`. */
  async digest(request, response, { milliseconds = 0 }) {
    const [hash, slowUntil] = [createHash("sha256"), Date.now() + Number(milliseconds)];
    for await (const piece of request) {
      hash.update(piece);
      if (Date.now() < slowUntil) await sleep(PAUSE_MS);
    }
    response.end(hash.digest("hex"));
  },

  crowded(_, response) {
    for (let index = 0; index < 300; index++) response.setHeader(`X-${index}`, index);
    response.end();
  },

  headers(_, response) {
    response.setHeader("Content-Disposition", Buffer.from('attachment; filename="日本.txt"').toString("latin1"));
    response.setHeader("Set-Cookie", ["a=1; Expires=Wed, 21 Oct 2015 07:28:00 GMT", "b=2"]);
    response.setHeader("X-Twice", ["one", "two"]).setHeader("Server", ["first", "second"]).setHeader("X-Empty", "");
    response.write(Buffer.from('\ufeff{"harbour":"Tromsø"}'));
    response.end();
  },

  encoded(_, response, { as, size = 100, cut = 0, corrupt }) {
    const body = as.split(",").reduce((bytes, name) => ENCODERS[name]?.(bytes) ?? bytes, pattern(Number(size)));
    if (corrupt) body.fill(0xff, 10);
    response.setHeader("Content-Encoding", as.replace("raw", "deflate"));
    response.end(body.subarray(0, body.length - cut));
  },

  async redirect(request, response, { code = 302, to = request.url }) {
    await buffer(request);
    response.writeHead(Number(code), { location: Buffer.from(to).toString("latin1") }).end("moved");
  },

  /** Sends a first piece, and the rest only at `/release`. */
  hold(_, response, { key }) {
    held.set(key, { response, closed: once(response, "close") });
    response.write("first");
  },

  release(_, response, { key }) {
    held.get(key).response.end("last");
    response.end();
  },

  cut(_, response, { key }) {
    held.get(key).response.socket.end();
    response.end();
  },

  async closed(_, response, { key }) {
    await held.get(key).closed;
    response.end("closed");
  },

  /** Never answers. `/arrived` and `/closed` follow it, if it has a key. */
  silent(_, response, { key }) {
    held.set(key, { response, closed: once(response, "close") });
    arrivals.emit(key ?? "unnamed");
  },

  async arrived(_, response, { key }) {
    if (!held.has(key)) await once(arrivals, key);
    response.end();
  },

  hangup: (request) => request.socket.end(),
  early: (_, response) => response.writeHead(413).end("too large"),
  mirror: (request, response) => request.pipe(response),

  async "v1/chat/completions"(request, response) {
    const { model, messages, stream } = JSON.parse(await buffer(request));
    if (request.headers.authorization !== "Bearer right")
      return json(response, { error: { message: "bad key", code: "invalid_api_key" } }, 401);
    const words = messages[0].content.split(/(?= )/);
    if (!stream) return json(response, { model, choices: [{ message: { content: words.join("") } }] });
    response.setHeader("content-type", "text/event-stream");
    for (const content of words) response.write(`data: ${JSON.stringify({ choices: [{ delta: { content } }] })}\n\n`);
    response.end("data: [DONE]\n\n");
  },

  "v1/files": (request, response) => ROUTES.echo(request, response),
};

export function answer(request, response) {
  const { pathname, searchParams } = new URL(request.url, "http://server");
  response.sendDate = false;
  const route = ROUTES[pathname.slice(1)] ?? ROUTES.echo;
  // A probe may break its request off.
  Promise.resolve(route(request, response, Object.fromEntries(searchParams))).catch(() => response.destroy());
}

export async function listen(server = createServer(answer), scheme = "http") {
  await once(server.listen(0, "127.0.0.1"), "listening");
  function close() {
    server.close();
    // An HTTP/2 server has no such method, and its connections end with their clients.
    server.closeAllConnections?.();
  }
  return { origin: `${scheme}://127.0.0.1:${server.address().port}`, close };
}

/** SERVER and OTHER answer, and nothing listens at GONE. */
export async function startServers() {
  const [server, other, gone] = await Promise.all([listen(), listen(), listen()]);
  gone.close();
  const env = { SERVER: server.origin, OTHER: other.origin, GONE: gone.origin };
  const close = () => [server, other].forEach((each) => each.close());
  return { env, config: `http = ${JSON.stringify(Object.values(env))}`, close };
}
