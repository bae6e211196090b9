const { deepStrictEqual } = require("node:assert");
const channels = require("node:diagnostics_channel");
const EventEmitter = require("node:events");
const v8 = require("node:v8");
const threads = require("node:worker_threads");
const { called } = require("../support/folders.js");
const { settled } = require("../support/outcomes.js");

// prettier-ignore
const MODULES = [
  "child_process", "cluster", "dgram", "diagnostics_channel", "inspector", "inspector/promises", "net", "repl", "sea",
  "sqlite", "test", "test/reporters", "tls", "trace_events", "v8", "wasi", "worker_threads",
];

// prettier-ignore
const OLD_NAMES = [
  "sys", "_stream_duplex", "_stream_passthrough", "_stream_readable", "_stream_transform", "_stream_wrap",
  "_stream_writable", "_tls_common", "_tls_wrap", "_http_agent", "_http_client", "_http_common", "_http_incoming",
  "_http_outgoing", "_http_server",
];

function samples() {
  const shared = { 1: "one", name: "é" };
  const circle = { list: [shared, shared] };
  circle.self = circle;
  // prettier-ignore
  return [
    undefined, null, true, 0, -1, 2 ** 30 - 1, -0, 1.5, 2 ** 40, 0n, -(2n ** 70n), "", "中文", ["a", "\ud800"],
    circle, Object.assign([1], { 5: 2, extra: 3 }), new Date(5), /a/gsu, new Map([[[1], new Set([2])]]),
    Buffer.from("ab"), Int16Array.of(-1, 2), new ArrayBuffer(2), Object(1), Object("s"), "x".repeat(300),
  ];
}

module.exports = {
  "each loads, with Node's public members": () =>
    MODULES.map((name) =>
      Object.keys(process.getBuiltinModule(`node:${name}`))
        .filter((key) => !key.startsWith("_"))
        .sort(),
    ),

  "this is the main thread of the only process": () => [
    [threads.isMainThread, threads.threadId, threads.parentPort, threads.workerData],
    [threads.setEnvironmentData("a", 1), threads.getEnvironmentData("a")],
    [require("node:cluster").isPrimary, require("node:inspector").url(), require("node:sea").isSea()],
  ],

  "messages and marks": () => {
    const { port1, port2 } = new threads.MessageChannel();
    const [uncloneable, untransferable] = [{}, new ArrayBuffer(1)];
    threads.markAsUncloneable(uncloneable);
    threads.markAsUntransferable(untransferable);
    port1.postMessage({ a: 1 });
    return settled(
      () => [threads.receiveMessageOnPort(port2), threads.isMarkedAsUntransferable(untransferable)],
      () => structuredClone(uncloneable),
      () => port1.postMessage(1, [untransferable]),
      () => port1.close(),
    ).then((all) => all.map((each) => each?.message ?? each));
  },

  "the old names of modules load": () => OLD_NAMES.map((name) => typeof process.getBuiltinModule(name)),

  "v8.serialize gives V8's bytes": () => samples().map((value) => v8.serialize(value).toString("hex")),

  "v8.deserialize undoes it": () => {
    deepStrictEqual(v8.deserialize(v8.serialize(samples())), samples());
    return settled(
      () => v8.deserialize(v8.serialize(new RangeError("far", { cause: 1 }))),
      () => v8.deserialize(Buffer.from("text")),
      () => v8.deserialize(v8.serialize([1, 2]).subarray(0, 5)),
      () => v8.serialize(Symbol("s")),
    );
  },

  diagnostics_channel: () => {
    const heard = [];
    const listener = (message, name) => heard.push([name, message]);
    channels.subscribe("probe", listener);
    channels.channel("probe").publish(1);
    channels.unsubscribe("probe", listener);
    const tracing = channels.tracingChannel("probe");
    tracing.subscribe({ start: listener, end: listener });
    return [tracing.traceSync(() => 2), heard, channels.hasSubscribers("probe")];
  },

  domain: () => {
    const domain = require("node:domain").create();
    const emitter = new EventEmitter();
    domain.add(emitter);
    const caught = (act) => () =>
      called((callback) => (domain.once("error", callback), act())).then(([error]) => error.message);
    const fail = () => {
      throw new Error("thrown later");
    };
    return settled(
      caught(() => domain.run(() => setImmediate(fail))),
      caught(() => emitter.emit("error", new Error("emitted"))),
      caught(() => domain.intercept(fail)(new Error("passed"))),
    );
  },
};
