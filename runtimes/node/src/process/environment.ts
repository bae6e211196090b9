import { system } from "../native/system";
import { onStart } from "../start";

const variables: Record<string, string> = {};
const listeners = new Map<string, () => void>();

/** Calls `listener` whenever a program sets or deletes this variable. */
export function onVariableChange(name: string, listener: () => void): void {
  listeners.set(name, listener);
}

/** Whatever is stored becomes a string. */
export const env: Record<string, string | undefined> = new Proxy(variables, {
  set: (_, name, value) => store(name, value),
  defineProperty: (_, name, { value }) => store(name, value),
  deleteProperty(_, name: string) {
    delete variables[name];
    listeners.get(name)?.();
    return true;
  },
});

function store(name: string | symbol, value: unknown): true {
  const descriptor = { value: `${value}`, writable: true, enumerable: true, configurable: true };
  Object.defineProperty(variables, `${name as string}`, descriptor);
  listeners.get(name as string)?.();
  return true;
}

onStart(() => {
  const words = system.environment();
  for (let index = 0; index < words.length; index += 2) store(words[index] ?? "", words[index + 1]);
});
