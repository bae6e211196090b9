// The parts of WASI that version 0.1 let a program import, in the form that its engine gave them.

import { system } from "../native/system";
import { readAvailable, readStdin, writeStandard } from "../stdio/blocking";

const MAX_READ_BYTES = 1 << 16;

const bounded = (length: bigint | number) => Math.min(Number(length), MAX_READ_BYTES);

function closed(): never {
  throw Object.assign(new Error("the stream is closed"), { payload: { tag: "closed" } });
}

const stdin = {
  read: (length: bigint) => readAvailable(bounded(length)) ?? closed(),
  blockingRead(length: bigint) {
    const bytes = readStdin(bounded(length));
    return bytes.length > 0 || bounded(length) === 0 ? bytes : closed();
  },
};

const stdout = { blockingWriteAndFlush: (bytes: Uint8Array) => writeStandard(1, bytes) };

function getEnvironment(): string[][] {
  const flat = system.environment();
  return Array.from({ length: flat.length / 2 }, (_, index) => flat.slice(index * 2, index * 2 + 2));
}

export const WASI_INTERFACES: Record<string, () => unknown> = {
  "wasi:cli/environment@0.2.0": () => ({ getEnvironment, getArguments: () => system.arguments() }),
  "wasi:cli/stdin@0.2.0": () => ({ getStdin: () => stdin }),
  "wasi:cli/stdout@0.2.0": () => ({ getStdout: () => stdout }),
};
