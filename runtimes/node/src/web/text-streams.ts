import { defineInterface } from "./interfaces";
import { TransformStream } from "./streams";
import { TextDecoder, TextEncoder } from "./text";

const ENDS_IN_LEAD_SURROGATE = /^[\ud800-\udbff]$/;

/** A stream that passes on what `convert` gives for each chunk and `flush` at the end, unless that is empty. */
function converter<Out extends { length: number }>(convert: (chunk: unknown) => Out, flush: () => Out) {
  const pass = (controller: { enqueue(chunk: Out): void }, chunk: Out) =>
    chunk.length > 0 ? controller.enqueue(chunk) : undefined;
  return new TransformStream<unknown, Out>({
    transform: (chunk, controller) => pass(controller, convert(chunk)),
    flush: (controller) => pass(controller, flush()),
  });
}

export class TextEncoderStream {
  readonly #encoder = new TextEncoder();
  /** The first half of a character. */
  #held = "";
  readonly #stream = converter(
    (chunk) => {
      const text = `${this.#held}${chunk}`;
      this.#held = ENDS_IN_LEAD_SURROGATE.test(text.slice(-1)) ? text.slice(-1) : "";
      return this.#encoder.encode(this.#held ? text.slice(0, -1) : text);
    },
    () => this.#encoder.encode(this.#held),
  );

  get encoding() {
    return this.#encoder.encoding;
  }
  get readable() {
    return this.#stream.readable;
  }
  get writable() {
    return this.#stream.writable;
  }
}

export class TextDecoderStream {
  readonly #decoder: TextDecoder;
  readonly #stream = converter(
    (chunk) => this.#decoder.decode(chunk, { stream: true }),
    () => this.#decoder.decode(),
  );

  constructor(...args: ConstructorParameters<typeof TextDecoder>) {
    this.#decoder = new TextDecoder(...args);
  }

  get encoding() {
    return this.#decoder.encoding;
  }
  get fatal() {
    return this.#decoder.fatal;
  }
  get ignoreBOM() {
    return this.#decoder.ignoreBOM;
  }
  get readable() {
    return this.#stream.readable;
  }
  get writable() {
    return this.#stream.writable;
  }
}

defineInterface(TextEncoderStream, "TextEncoderStream", ["encoding", "readable", "writable"]);
defineInterface(TextDecoderStream, "TextDecoderStream", ["encoding", "fatal", "ignoreBOM", "readable", "writable"]);
