// `console`, `Buffer`, and the web's classes for text, URLs, events, streams and messages.

import { defineGlobals, lazyGlobals } from "../globals";
import buffer from "../modules/buffer";
import console from "../modules/console";
import { URLSearchParams } from "../url/search-params";
import { URL } from "../url/url";
import { AbortController, AbortSignal } from "../web/abort";
import { atob, btoa } from "../web/base64";
import { Blob, File } from "../web/blob";
import { structuredClone } from "../web/clone";
import { DOMException } from "../web/dom-exception";
import { CustomEvent, Event } from "../web/event";
import { EventTarget } from "../web/event-target";
import { Navigator, navigator } from "../web/navigator";
import { TextDecoder, TextEncoder } from "../web/text";

function lazyFrom(load: () => Record<string, unknown>, names: string[]): void {
  lazyGlobals(Object.fromEntries(names.map((name) => [name, () => load()[name]])));
}

defineGlobals({
  console,
  Buffer: buffer.Buffer,
  TextEncoder,
  TextDecoder,
  URL,
  URLSearchParams,
  Blob,
  File,
  Navigator,
});
defineGlobals({ Event, CustomEvent, EventTarget, AbortController, AbortSignal, DOMException });
Object.assign(globalThis, { structuredClone, navigator, atob, btoa });

lazyFrom(() => require("../web/messages"), ["MessageChannel", "MessagePort", "MessageEvent", "BroadcastChannel"]);
lazyFrom(() => require("../web/text-streams"), ["TextEncoderStream", "TextDecoderStream"]);
lazyFrom(
  () => require("../web/streams"),
  [
    "ReadableStream",
    "ReadableStreamDefaultReader",
    "ReadableStreamBYOBReader",
    "ReadableStreamBYOBRequest",
    "ReadableByteStreamController",
    "ReadableStreamDefaultController",
    "TransformStream",
    "TransformStreamDefaultController",
    "WritableStream",
    "WritableStreamDefaultWriter",
    "WritableStreamDefaultController",
    "ByteLengthQueuingStrategy",
    "CountQueuingStrategy",
  ],
);
