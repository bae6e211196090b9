const { once } = require("events");
const readline = require("readline");
const stream = require("stream");
const consumers = require("stream/consumers");
const { finished, pipeline } = require("stream/promises");
const { outcomes, settled } = require("../support/outcomes.js");

const { Duplex, PassThrough, Readable, Transform, Writable } = stream;
const EVENTS = ["data", "end", "finish", "close", "error", "drain"];

const upper = () => new Transform({ transform: (chunk, _, done) => done(null, `${chunk}`.toUpperCase()) });
const sink = (into, options) =>
  new Writable({ ...options, write: (chunk, _, done) => (into.push(chunk), setImmediate(done)) });
const linesOf = (...chunks) =>
  Array.fromAsync(readline.createInterface({ input: Readable.from(chunks), crlfDelay: Infinity }));

module.exports = {
  "the module's shape": () => [
    Object.keys(stream).sort(),
    stream.getDefaultHighWaterMark(),
    new PassThrough() instanceof stream,
    Object.keys(require("stream/web")).sort(),
  ],
  "events of a pipe come in order": async () => {
    const [seen, streams] = [[], [Readable.from(["a", "b", "c"]), upper(), sink([], { highWaterMark: 1 })]];
    streams.forEach((one, i) => EVENTS.forEach((name) => one.on(name, () => seen.push(`${i} ${name}`))));
    await once(streams[0].pipe(streams[1]).pipe(streams[2]), "close");
    return seen;
  },
  "chunks of any kind": async () => {
    const written = [];
    const target = sink(written);
    for (const chunk of ["é", new Uint16Array([258]), new DataView(new ArrayBuffer(1))]) target.write(chunk);
    await finished(target.end("6869", "hex"));
    const source = new PassThrough({ encoding: "utf8" });
    for (const byte of Buffer.from("日本")) source.write(Buffer.of(byte));
    return [written, await source.end().toArray()];
  },
  "a write's callback is told how it went": async () => {
    const [told, target, pair] = [[], sink([]), new PassThrough({ highWaterMark: 1 })];
    const tell = (...args) => told.push(args);
    target.write("a", tell);
    await finished(target.end("b", "utf8", tell));
    pair.write("unread");
    pair.write("waiting", tell);
    await once(pair.destroy(), "close");
    return told;
  },
  failures: () =>
    settled(
      () => sink([]).write(1),
      () => sink([]).write(null),
      () => once(sink([]).end().end("late"), "close"),
      () => finished(new PassThrough().destroy()),
      () =>
        pipeline(
          Readable.from(["a"]),
          new Transform({ transform: (_, __, done) => done(new Error("broken")) }),
          sink([]),
        ),
      () => pipeline(new PassThrough(), sink([]), { signal: AbortSignal.abort() }),
      () => new Readable().toArray(),
      () => Readable.from(5),
      () => new Readable({ highWaterMark: -1 }),
      () => stream.pipeline(new PassThrough(), () => {}),
    ),
  "generators, operators and pairs": () =>
    settled(
      () =>
        pipeline(
          Readable.from(["a", "b"]),
          async function* (source) {
            for await (const chunk of source) yield chunk + chunk;
          },
          upper(),
          consumers.text,
        ),
      () =>
        Readable.from([1, 2, 3, 4])
          .filter((n) => n % 2 === 0)
          .map(async (n) => n * 2, { concurrency: 2 })
          .toArray(),
      () => consumers.text(stream.compose(upper(), new PassThrough()).end("x")),
      () => consumers.json(Readable.from([Buffer.from('{"a"'), ":1}"])),
      () => consumers.buffer(Readable.from(["a", Buffer.of(0)])),
      () => (([left, right]) => (left.end("over"), consumers.text(right)))(stream.duplexPair()),
    ),
  "to and from the web's streams": () =>
    settled(
      () =>
        Array.fromAsync(
          Readable.toWeb(Readable.from([Buffer.from("a"), Buffer.from("b")], { objectMode: false })),
        ).then(Buffer.concat),
      () => consumers.text(Readable.fromWeb(new Blob(["a", "b"]).stream())),
      () =>
        Readable.fromWeb(new ReadableStream({ pull: (controller) => controller.error(new Error("lost")) })).toArray(),
      () =>
        Array.fromAsync(
          Readable.toWeb(
            new Readable({
              read() {
                this.destroy(new Error("lost"));
              },
            }),
          ),
        ),
      async () => {
        const written = [];
        await ReadableStream.from(["a", "b"]).pipeTo(Writable.toWeb(sink(written, { highWaterMark: 1 })));
        await pipeline(
          Readable.from(["c"]),
          Writable.fromWeb(
            new WritableStream({
              write: (chunk) => void written.push(chunk),
              close: () => void written.push("closed"),
            }),
          ),
        );
        await pipeline(ReadableStream.from(["d"]), new TransformStream(), sink(written));
        return written;
      },
      () => consumers.text(Duplex.fromWeb(Duplex.toWeb(upper())).end("both ways")),
      async () => {
        const source = new PassThrough();
        await Readable.toWeb(source).cancel(new Error("enough"));
        return source.destroyed;
      },
      async () => {
        const web = ReadableStream.from([1]);
        const before = [stream.isDisturbed(web), stream.isReadable(web)];
        await Promise.all([finished(web), Array.fromAsync(web)]);
        return [before, stream.isDisturbed(web), stream.isReadable(web), stream.isErrored(web)];
      },
      () => Readable.fromWeb({}),
    ),
  "the web's streams": () =>
    settled(
      () =>
        Array.fromAsync(
          ReadableStream.from(["é\ud83d", "\ude00"])
            .pipeThrough(new TextEncoderStream())
            .pipeThrough(new TextDecoderStream()),
        ),
      () =>
        Promise.all(
          ReadableStream.from([1, 2])
            .tee()
            .map((branch) => Array.fromAsync(branch)),
        ),
      () =>
        new Blob(["abc"])
          .stream()
          .getReader({ mode: "byob" })
          .read(new Uint8Array(2))
          .then(({ value }) => value),
      () => ((web) => (web.getReader(), web.getReader()))(new ReadableStream()),
      () => new ReadableStream({ start: (controller) => (controller.close(), controller.enqueue(1)) }),
      () => ((web) => (web.getReader(), web.cancel()))(new ReadableStream()),
      () => ((web) => (web.getReader(), Array.fromAsync(web)))(new ReadableStream()),
      () => [ReadableStream.name, `${new WritableStream()}`],
    ),
  "readline cuts at every ending": () =>
    Promise.all([
      linesOf("a\nb\r\nc\rd\n\n", "e"),
      linesOf("a\r", "\nb\r", "c\u2028d\n"),
      linesOf(...[...Buffer.from("日本\n😀")].map((byte) => Buffer.of(byte))),
      linesOf(...new Array(160).fill("x".repeat(65536)), "\nnext").then((lines) => lines.map(({ length }) => length)),
      linesOf("line\n".repeat(5000), "line\n".repeat(5000)).then(({ length }) => length),
    ]),
  "readline's events and questions": async () => {
    const [input, output, seen] = [new PassThrough(), new PassThrough(), []];
    const lines = readline.createInterface(input, output);
    for (const name of ["line", "pause", "resume", "close"]) lines.on(name, (...args) => seen.push([name, ...args]));
    lines.question("name? ", (answer) => seen.push(["answer", answer, lines.getPrompt()]));
    lines.write("first\n");
    lines.pause().prompt();
    input.end("second\nrest");
    await once(lines, "close");
    lines.close();
    return [
      seen,
      `${output.read()}`,
      lines instanceof readline.Interface,
      lines.terminal,
      input.listenerCount("data"),
      outcomes(() => lines.question("?", () => {})),
    ];
  },
  "readline's promises": () => {
    const input = new PassThrough();
    const lines = require("readline/promises").createInterface({ input });
    const controller = new AbortController();
    return settled(
      () => (setImmediate(() => input.write("yes\n")), lines.question("?")),
      () => (setImmediate(() => controller.abort()), lines.question("?", controller)),
      () => (setImmediate(() => input.destroy(new Error("cut off"))), Array.fromAsync(lines)),
    );
  },
  "readline echoes for a terminal, and moves its cursor": async () => {
    const [input, output, keys] = [new PassThrough(), new PassThrough(), []];
    const lines = readline.createInterface({ input: Readable.from(["ab\ncd\n"]), output, terminal: true });
    const read = await Array.fromAsync(lines);
    readline.cursorTo(output, 1, 2);
    readline.moveCursor(output, -1, 3);
    readline.clearLine(output, 0);
    await new readline.promises.Readline(output).cursorTo(4).clearScreenDown().commit();
    readline.emitKeypressEvents(input);
    await once(input.on("keypress", (...key) => keys.push(key)).end("aZ\r\x03\x1b[A"), "end");
    return [read, lines.history, `${output.read()}`, keys];
  },
};
