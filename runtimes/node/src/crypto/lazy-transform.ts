// A Transform that is set up when it is first used as one. Few hashes ever are, and setting up costs more than hashing.

import { Transform, type TransformOptions } from "node:stream";

const streamOptions = Symbol("streamOptions");
const STATES = ["_readableState", "_writableState"];

interface Lazy {
  [streamOptions]?: TransformOptions;
}

function Base(this: Lazy, options?: TransformOptions): void {
  if (options) this[streamOptions] = options;
}
Object.setPrototypeOf(Base.prototype, Transform.prototype);
Object.setPrototypeOf(Base, Transform);

for (const name of STATES) {
  Object.defineProperty(Base.prototype, name, {
    configurable: true,
    get(this: Lazy) {
      for (const state of STATES)
        Object.defineProperty(this, state, { value: undefined, writable: true, enumerable: true, configurable: true });
      (Transform as unknown as (options: TransformOptions) => void).call(this, {
        ...this[streamOptions],
        decodeStrings: false,
      });
      return Reflect.get(this, name);
    },
  });
}

export const LazyTransform = Base as unknown as typeof Transform;
