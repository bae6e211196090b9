// The object that becomes `process`, apart so that the files which fill it need not import each other.

import { EventEmitter } from "node:events";

export const emitter = new (class process extends EventEmitter {})();

Object.defineProperty(emitter, Symbol.toStringTag, { value: "process", writable: true });
