import { defineMethods } from "./methods";

const OWNERS = ["Date", "Number", "BigInt", "String", "Array"] as const;
const LOCAL_METHOD = /^[gs]et(?!UTC|Time$)|^to(?:Date|Time)String$|^toLocale|^localeCompare$/;

/** Gives a new context local time and locales. The engine's own methods would give other strings than Node's. */
export function equipContext<Global extends object>(context: Global): Global {
  const global = context as typeof globalThis;
  for (const owner of OWNERS) {
    const ours = globalThis[owner].prototype as object;
    const names = Object.getOwnPropertyNames(ours).filter((name) => LOCAL_METHOD.test(name));
    defineMethods(
      global[owner].prototype as object,
      Object.fromEntries(names.map((name) => [name, Reflect.get(ours, name)])),
    );
  }
  const LocalDate = new Proxy(global.Date, {
    construct: (_, values, target) => Reflect.construct(Date, values, target) as Date,
    apply: () => Date(),
  });
  defineMethods(LocalDate, { parse: Date.parse });
  defineMethods(LocalDate.prototype, { constructor: LocalDate, toString: Date.prototype.toString });
  defineMethods(global, { Date: LocalDate, Intl });
  return context;
}
