const EventEmitter = require("events");
const { outcomes, settled } = require("../support/outcomes.js");

const { getEventListeners, on, once } = EventEmitter;
const described = ({ name, message, code }) => ({ name, message, code });

module.exports = {
  "listeners run in order, as they were when the event came": () => {
    const [emitter, seen] = [new EventEmitter(), []];
    const late = () => seen.push("late");
    emitter
      .on("removeListener", (name) => seen.push(`removed ${name}`))
      .on("newListener", (name) => seen.push(`new ${name}`));
    emitter.on("a", (...args) => (seen.push(args), emitter.off("a", late))).on("a", late);
    emitter.prependOnceListener("a", function () {
      seen.push(this === emitter);
    });
    seen.push(
      emitter.listenerCount("a"),
      emitter.listenerCount("a", late),
      typeof emitter.rawListeners("a")[0].listener,
    );
    seen.push(emitter.emit("a", 1, 2), emitter.emit("a"), emitter.emit("b"), emitter.eventNames());
    return [seen, emitter.removeAllListeners().eventNames(), emitter._eventsCount];
  },
  "old code inherits without a class": () => {
    function Old() {}
    require("util").inherits(Old, EventEmitter);
    const mixed = Object.assign({}, EventEmitter.prototype);
    return [new Old(), mixed].map((emitter) => [
      emitter.on("a", () => {}).emit("a"),
      new Old().emit("a"),
      emitter.getMaxListeners(),
    ]);
  },
  errors: () =>
    outcomes(
      ...[new Error("plain"), "text", { a: 1 }, undefined].map(
        (error) => () => new EventEmitter().emit("error", error),
      ),
      () => new EventEmitter().on("a", 1),
      () => new EventEmitter().setMaxListeners(-1),
      () => getEventListeners({}, "a"),
      () => Object.keys(EventEmitter).sort(),
    ),
  "a rejection is captured": async () => {
    const emitter = new EventEmitter({ captureRejections: true }).on("a", () => Promise.reject(new Error("late")));
    emitter.emit("a");
    return once(emitter, "error");
  },
  "too many listeners warn": async () => {
    const emitter = new EventEmitter().setMaxListeners(1);
    for (let i = 0; i < 3; i++) emitter.on("a", () => {});
    return described((await once(process, "warning"))[0]);
  },
  "once and on": () => {
    const emitter = new EventEmitter();
    const soon = (...events) => setImmediate(() => events.forEach((event) => emitter.emit(...event)));
    return settled(
      () => (soon(["a", 1, 2]), once(emitter, "a")),
      () => (soon(["error", new Error("failed")]), once(emitter, "a")),
      () => once(emitter, "a", { signal: AbortSignal.abort("why") }),
      () => (soon(["a", 1], ["a", 2], ["end"]), Array.fromAsync(on(emitter, "a", { close: ["end"] }))),
      () => (soon(["a", 1], ["error", new Error("failed")]), Array.fromAsync(on(emitter, "a"))),
      () => {
        const controller = new AbortController();
        setImmediate(() => controller.abort());
        return Array.fromAsync(on(emitter, "a", controller));
      },
      () => emitter.eventNames(),
    );
  },
  "EventTarget dispatches": () => {
    const [target, seen, controller] = [new EventTarget(), [], new AbortController()];
    const twice = (event) => seen.push([event.detail, event.target === target, event.eventPhase]);
    target.addEventListener("a", twice);
    target.addEventListener("a", twice);
    target.addEventListener("a", { handleEvent: (event) => event.preventDefault() }, { once: true });
    target.addEventListener("a", (event) => event.stopImmediatePropagation(), { signal: controller.signal });
    target.addEventListener("a", () => seen.push("last"));
    seen.push(target.dispatchEvent(new CustomEvent("a", { detail: 1, cancelable: true })));
    controller.abort();
    seen.push(target.dispatchEvent(new Event("a", { cancelable: true })), getEventListeners(target, "a").length);
    return [
      seen,
      outcomes(
        () => new Event(),
        () => target.dispatchEvent({}),
        () => target.addEventListener("a"),
        () => `${target}`,
      ),
    ];
  },
  "signals abort once, with a reason": () => {
    const [controller, seen] = [new AbortController(), []];
    const any = AbortSignal.any([new AbortController().signal, AbortSignal.any([controller.signal])]);
    controller.signal.onabort = (event) => seen.push(["source", event.type, event.isTrusted, any.aborted]);
    any.addEventListener("abort", () => seen.push("follower"));
    controller.abort();
    controller.abort("again");
    const failures = outcomes(
      () => any.throwIfAborted(),
      () => new AbortSignal(),
      () => AbortSignal.timeout(-1),
      () => AbortSignal.any([1]),
    );
    return [
      seen,
      any.reason instanceof DOMException,
      failures.map(described),
      AbortSignal.any([AbortSignal.abort(0)]).reason,
    ];
  },
  "a timeout reaches a signal that only has listeners": async () => {
    const keepAlive = setInterval(() => {}, 1000);
    const reason = await new Promise((resolve) =>
      AbortSignal.any([AbortSignal.timeout(1)]).addEventListener("abort", ({ target }) => resolve(target.reason)),
    );
    clearInterval(keepAlive);
    return described(reason);
  },
  "messages are copies, and arrive in order": async () => {
    const [{ port1, port2 }, sent, seen] = [new MessageChannel(), { n: 1 }, []];
    port1.postMessage(sent);
    sent.n = 2;
    port1.postMessage(sent);
    await new Promise((resolve) => (port2.onmessage = ({ data }) => seen.push(data) === 2 && resolve()));
    port2.postMessage("back");
    seen.push(await once(port1, "message"));
    port1.close();
    await once(port2, "close");
    const [sender, receiver] = [new BroadcastChannel("news"), new BroadcastChannel("news")];
    sender.postMessage([1]);
    seen.push((await once(receiver, "message"))[0].data);
    for (const channel of [sender, receiver]) channel.close();
    return seen;
  },
};
