// One request and its response, through wasi:http. It calls back only from a later tick.

import { type Watch, nextTick, watch } from "../loop";
import { context } from "../loop/context";
import { http } from "../native/http";
import { io } from "../native/io";
import { Download, type Reader } from "./download";
import { Failure, aborted, failureOfCode } from "./failures";
import { type RequestHead, needsLength, newRequest } from "./request-head";
import { type Holder, enter, leave } from "./slots";
import type { Field } from "./syntax";
import { Upload } from "./upload";

/** A body, its stream and the stream's pollable. */
const HANDLES_OF_A_BODY = 3;

export interface ResponseHead {
  status: number;
  fields: Field[];
}

export class Exchange implements Holder {
  readonly #context = context.current;
  readonly #upload: Upload | null;
  #awaited: { future: number; pollable: number; watch: Watch } | null = null;
  #download: Download | null = null;
  #status = 0;
  #failure: Failure | null = null;
  #onHead: ((outcome: ResponseHead | Failure) => void) | null = null;
  /** Null once it holds nothing of the host's. */
  #onRelease: ((failure: Failure | null) => void)[] | null = [];
  #isReferenced = true;
  /** A body that must be measured before the request can go, until it has ended. */
  #gathered: Uint8Array[] | null;

  constructor(
    private head: RequestHead,
    onUploadProgress?: () => void,
  ) {
    this.#upload = head.hasBody ? new Upload(() => this.#releaseIfOver(), onUploadProgress) : null;
    this.#gathered = head.hasBody && needsLength(head) ? [] : null;
  }

  get handles(): number {
    return HANDLES_OF_A_BODY * (this.#upload?.isOver === false ? 2 : 1);
  }

  start(onHead: (outcome: ResponseHead | Failure) => void): void {
    this.#onHead = onHead;
    if (!this.#onRelease) this.#answer(this.#failure);
    else if (!this.#gathered) enter(this);
  }

  /** Null ends the request's body. */
  write(bytes: Uint8Array | null, onSent?: () => void): void {
    if (this.#gathered && !bytes) this.#sendGathered(this.#gathered);
    if (this.#upload && !this.#gathered) return this.#upload.write(bytes, onSent);
    // A copy, as the writer is told that it may use its buffer again.
    if (bytes) this.#gathered?.push(new Uint8Array(bytes));
    if (onSent) nextTick(onSent);
  }

  /** Once the head has come, and one call at a time. */
  read(reader: Reader): void {
    this.#download?.read(reader);
  }

  whenReleased(callback: (failure: Failure | null) => void): void {
    if (this.#onRelease) this.#onRelease.push(callback);
    else nextTick(callback, this.#failure);
  }

  /** Whether waiting for the response keeps the program alive. */
  setReferenced(isReferenced: boolean): void {
    this.#isReferenced = isReferenced;
    this.#download?.setReferenced(isReferenced);
    if (isReferenced) this.#awaited?.watch.ref();
    else this.#awaited?.watch.unref();
  }

  /** Without a failure, a wait for the head is never answered, and a reader finds the end. */
  close(failure: Failure | null = null): void {
    this.#failure ??= failure;
    this.#dropFuture();
    this.#download?.close(failure);
    this.#upload?.close();
    this.#answer(failure);
    this.#release();
  }

  begin(): void {
    // From the queue, this runs on behalf of another request.
    const outer = context.current;
    context.current = this.#context;
    const failure = this.#send();
    if (failure) this.close(failure);
    context.current = outer;
  }

  hurry(): boolean {
    if (!this.#download?.isOver) return this.#download?.hurry() ?? false;
    this.#upload?.close();
    return true;
  }

  #sendGathered(pieces: Uint8Array[]): void {
    this.#gathered = null;
    const length = pieces.reduce((sum, piece) => sum + piece.length, 0);
    this.head = { ...this.head, headers: [...this.head.headers, ["Content-Length", String(length)]] };
    for (const piece of pieces) this.#upload?.write(piece);
    if (this.#onHead && this.#onRelease) enter(this);
  }

  #send(): Failure | undefined {
    const { origin } = this.head;
    const request = newRequest(this.head);
    if (request instanceof Failure) return request;
    if (this.#upload) {
      const handles = http.openUpload(request);
      if (!handles) {
        http.dropRequest(request);
        return aborted("the request's Content-Length is not valid", origin, "EINVAL");
      }
      this.#upload.open(handles);
    }
    const future = http.send(request);
    if (typeof future !== "number") return failureOfCode(future, origin);
    const pollable = http.subscribe(future);
    this.#awaited = { future, pollable, watch: watch(pollable, () => this.#receive(future)) };
    this.setReferenced(this.#isReferenced);
    return undefined;
  }

  #receive(future: number): void {
    const response = http.takeResponse(future);
    if ("kind" in response) return this.close(failureOfCode(response, this.head.origin));
    this.#dropFuture();
    const { status, fields, body, stream } = response;
    this.#status = status;
    this.#download = new Download({ body, stream }, this.head.origin, (failure) => {
      // A server that accepts a request may answer before it has read all of it.
      if (failure || this.#status >= 300) this.#upload?.close();
      this.#releaseIfOver();
    });
    this.#answer({ status, fields });
    // A small body has come with its head, and is then safe from the invoke's end.
    this.#download.receive();
    this.setReferenced(this.#isReferenced);
  }

  #answer(outcome: ResponseHead | Failure | null): void {
    if (outcome && this.#onHead) nextTick(this.#onHead, outcome);
    this.#onHead = null;
  }

  #dropFuture(): void {
    if (!this.#awaited) return;
    this.#awaited.watch.cancel();
    io.dropPollable(this.#awaited.pollable);
    http.dropFuture(this.#awaited.future);
    this.#awaited = null;
  }

  #releaseIfOver(): void {
    if (this.#download?.isOver && this.#upload?.isOver !== false) this.#release();
  }

  #release(): void {
    if (!this.#onRelease) return;
    for (const callback of this.#onRelease) nextTick(callback, this.#failure);
    this.#onRelease = null;
    leave(this);
  }
}
