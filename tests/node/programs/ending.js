const fail = (message) => () => {
  throw new Error(message);
};

module.exports = {
  "it ends when nothing is left": (record) => {
    setTimeout(record, 2, "kept");
    setTimeout(record, 600_000, "unreferenced").unref();
    setInterval(() => {}, 1).unref();
    process.exitCode = "3";
  },

  "beforeExit may find more to do": (record) => {
    let left = 2;
    process.on("beforeExit", (status) => (record(status), left-- > 0 && setImmediate(record, "more")));
  },

  "exit stops at once": (record) => {
    process.nextTick(record, "tick");
    try {
      process.exit(4);
    } finally {
      record("finally");
    }
  },

  "an uncaught exception ends it": (record) => {
    process.on("uncaughtExceptionMonitor", (error, origin) => record([error.message, origin]));
    setImmediate(fail("boom"));
    setImmediate(record, "too late");
  },

  "a listener keeps it going": (record) => {
    process.on("uncaughtException", (error, origin) => record([error.message, origin]));
    process.nextTick(fail("tick"));
    process.nextTick(record, "next tick");
    setTimeout(() => queueMicrotask(fail("job")), 50);
    setTimeout(fail("timer"), 300);
    setTimeout(record, 300, "next timer");
  },

  "a capture callback comes before the listeners": (record) => {
    process.on("uncaughtException", (error) => record(error.code));
    process.setUncaughtExceptionCaptureCallback((error) => {
      record(error.code);
      process.setUncaughtExceptionCaptureCallback(null);
      setImmediate(() => process.setUncaughtExceptionCaptureCallback(1));
    });
    process.setUncaughtExceptionCaptureCallback(() => {});
  },

  "an unhandled rejection ends it": (record) => {
    process.on("uncaughtExceptionMonitor", (error, origin) => record([error.code, error.message, origin]));
    Promise.reject("plain");
    setImmediate(record, "too late");
  },

  "a rejection is unhandled only after the jobs have run": (record) => {
    process.on("unhandledRejection", (reason, promise) => record([reason.message, promise === late]));
    process.on("rejectionHandled", (promise) => record(promise === late));
    const soon = Promise.reject(new Error("soon"));
    const late = Promise.reject(new Error("late"));
    queueMicrotask(() => process.nextTick(() => soon.catch(() => record("caught"))));
    setImmediate(() => late.catch(() => {}));
    (async () => {
      await null;
      throw new Error("async");
    })().finally(() => record("finally"));
  },

  "a promise that never settles does not keep it alive": (record) => {
    new Promise(() => {}).then(record);
    record("done");
  },
};
