// Turns a stream's bytes into `keypress` events: characters, control keys and the cursor keys.

import { StringDecoder } from "node:string_decoder";

// eslint-disable-next-line no-control-regex
const KEY = /\x1b[[O][\d;]*[A-Za-z~]|\x1b?[^]/gu;
const NAMES: Record<string, string> = {
  "\r": "return",
  "\n": "enter",
  "\t": "tab",
  "\b": "backspace",
  "\x7f": "backspace",
  "\x1b": "escape",
  " ": "space",
};
const SEQUENCES: Record<string, string> = {
  A: "up",
  B: "down",
  C: "right",
  D: "left",
  F: "end",
  H: "home",
  "2~": "insert",
  "3~": "delete",
  "5~": "pageup",
  "6~": "pagedown",
};
const LAST_CONTROL_LETTER = "\x1a";

const watched = new WeakSet<object>();

function describe(sequence: string): object {
  const key = { sequence, name: undefined as string | undefined, ctrl: false, meta: false, shift: false };
  const isEscaped = sequence.startsWith("\x1b");
  const body = isEscaped && sequence.length > 1 ? sequence.slice(1) : sequence;
  if (isEscaped && /^[[O]./.test(body)) return { ...key, name: SEQUENCES[body.slice(1)] ?? "undefined", code: body };
  key.meta = isEscaped;
  if (NAMES[body]) return { ...key, name: NAMES[body] };
  if (body <= LAST_CONTROL_LETTER) return { ...key, name: String.fromCharCode(body.charCodeAt(0) + 0x60), ctrl: true };
  return /[a-z\d]/i.test(body) ? { ...key, name: body.toLowerCase(), shift: /[A-Z]/.test(body) } : key;
}

export function emitKeypressEvents(input: NodeJS.ReadableStream): void {
  if (watched.has(input)) return;
  watched.add(input);
  const decoder = new StringDecoder();
  function onData(chunk: Buffer): void {
    for (const [sequence] of decoder.write(chunk).matchAll(KEY))
      input.emit("keypress", sequence.startsWith("\x1b") ? undefined : sequence, describe(sequence));
  }
  // Listening for data starts the flow, so that waits until someone wants keys.
  function onNewListener(name: string): void {
    if (name === "keypress") input.off("newListener", onNewListener).on("data", onData);
  }
  if (input.listenerCount("keypress") > 0) input.on("data", onData);
  else input.on("newListener", onNewListener);
}
