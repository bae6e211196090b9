import { validateFunction } from "../errors";
import type { Callback } from "../fs/arguments";
import { complete } from "../fs/later";
import { lookup as findAddresses, members } from "../net/lookup";
import promises from "./dns/promises";

function withCallback(work: (name: unknown, options?: unknown) => unknown[]) {
  return (name: unknown, ...rest: unknown[]): void => {
    const callback = rest.pop();
    validateFunction(callback, "callback");
    complete(callback as Callback, () => work(name, rest[0]));
  };
}

const lookup = withCallback((hostname, options) => {
  const found = findAddresses(hostname, options);
  return Array.isArray(found) ? [found] : [found.address, found.family];
});
Object.defineProperty(lookup, Symbol.for("nodejs.util.promisify.custom"), { value: promises.lookup });

export default {
  lookup,
  ...members((query) => withCallback((name, options) => [query(name, options)])),
  ADDRCONFIG: 32,
  ALL: 16,
  V4MAPPED: 8,
  promises,
};
