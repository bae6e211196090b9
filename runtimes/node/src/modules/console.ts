import { addMethods, Console, type Outputs } from "../console/console";

const replaced: Partial<Outputs> = {};

const outputs: Outputs = Object.create(Console.prototype, {
  _stdout: {
    get: () => replaced._stdout ?? process.stdout,
    set: (output) => (replaced._stdout = output),
    configurable: true,
  },
  _stderr: {
    get: () => replaced._stderr ?? process.stderr,
    set: (output) => (replaced._stderr = output),
    configurable: true,
  },
  [Symbol.toStringTag]: { value: "console", configurable: true },
});

/** In Node too, these do something only under a debugger. */
const forDebuggers = {
  profile() {},
  profileEnd() {},
  timeStamp() {},
  context: () => outputs,
  createTask: () => ({ run: (task: () => unknown) => task() }),
};

export default Object.assign(addMethods(outputs, undefined), { Console }, forDebuggers);
