// The body of a request or response, which can be read once.

import { Buffer } from "node:buffer";

import { type Chunks, type Part, chunksOfIterable, chunksOfParts, chunksOfStream, streamOfChunks } from "./chunks";
import { isBlob, isFormData } from "./form-data";
import { encodeMultipart } from "./multipart";
import { isObject } from "./webidl";

const DISTURBED = Symbol.for("nodejs.stream.disturbed");

/** For a stream of either kind, without loading Node's. */
const isDisturbed = (stream: object) =>
  Boolean(Reflect.get(stream, DISTURBED) ?? Reflect.get(stream, "readableDidRead"));
const isWebStream = (value: object): value is ReadableStream<Uint8Array> =>
  "getReader" in value && value instanceof ReadableStream;

export class Body {
  /** Null if the content can be had only once. */
  readonly parts: readonly Part[] | null;
  #chunks: Chunks | null = null;
  #stream: ReadableStream<Uint8Array> | null = null;
  #isTaken = false;

  constructor(
    content: readonly Part[] | Chunks | ReadableStream<Uint8Array>,
    parts = Array.isArray(content) ? (content as Part[]) : null,
  ) {
    this.parts = parts;
    if ("getReader" in content) this.#stream = content;
    else if ("read" in content) this.#chunks = content;
  }

  /** Null if it is not known. */
  get length(): number | null {
    const sum = this.parts?.reduce((sum, part) => sum + (part instanceof Uint8Array ? part.length : part.size), 0);
    return Number.isInteger(sum) ? (sum as number) : null;
  }

  get isUsed(): boolean {
    return this.#isTaken || (this.#stream !== null && isDisturbed(this.#stream));
  }

  get isUnusable(): boolean {
    return this.isUsed || this.#stream?.locked === true;
  }

  get stream(): ReadableStream<Uint8Array> {
    if (this.#stream) return this.#stream;
    if (!this.#isTaken) return (this.#stream = streamOfChunks(this.#content()));
    this.#stream = new ReadableStream({ type: "bytes", start: (controller) => controller.close() });
    void this.#stream.getReader().read();
    return this.#stream;
  }

  take(options?: { takesText: boolean }): Chunks {
    this.#isTaken = true;
    return this.#stream ? chunksOfStream(this.#stream, options) : this.#content();
  }

  /** Hands the content to a new body, and leaves this one used. */
  move(): Body {
    const isUntouched = this.parts && !this.#stream;
    const chunks = this.take({ takesText: true });
    return new Body(isUntouched ? this.parts : chunks, this.parts as Part[] | null);
  }

  clone(): Body {
    if (this.parts) return new Body(this.parts);
    const [kept, given] = this.stream.tee();
    this.#stream = kept;
    return new Body(given);
  }

  #content(): Chunks {
    return this.#chunks ?? chunksOfParts(this.parts ?? []);
  }
}

/** The body for whatever a program may give as one, and the Content-Type that it implies. */
export function extractBody(value: unknown): [body: Body, type: string | null] {
  if (!isObject(value)) return [new Body([Buffer.from(`${value as string}`)]), "text/plain;charset=UTF-8"];
  if (ArrayBuffer.isView(value)) {
    return [new Body([new Uint8Array(value.buffer, value.byteOffset, value.byteLength).slice()]), null];
  }
  if (value instanceof ArrayBuffer) return [new Body([new Uint8Array(value).slice()]), null];
  if (value instanceof URLSearchParams) {
    return [new Body([Buffer.from(value.toString())]), "application/x-www-form-urlencoded;charset=UTF-8"];
  }
  if (isBlob(value)) return [new Body([value]), value.type || null];
  if (isFormData(value)) {
    const { parts, type } = encodeMultipart(value);
    return [new Body(parts), type];
  }
  if (!(Symbol.asyncIterator in value)) return extractBody(`${value as unknown as string}`);
  if (isDisturbed(value) || ("locked" in value && value.locked)) {
    throw new TypeError("Response body object should not be disturbed or locked");
  }
  return [new Body(isWebStream(value) ? value : chunksOfIterable(value as AsyncIterable<Uint8Array>)), null];
}
