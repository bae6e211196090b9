import { type Watch, nextTick, watch } from "../loop";
import { type BodyHandles, http } from "../native/http";
import { io } from "../native/io";
import { type Failure, failureOfText } from "./failures";
import type { Origin } from "./origin";

const PIECE_BYTES = 256 << 10;
/** A body no larger than this gives its connection back without being read. */
const READ_AHEAD_BYTES = 512 << 10;
/** How often a reader that has begun may be found stalled before its body is read into memory. */
const PATIENCE = 20;

/** Null is the end. */
export type Reader = (outcome: Uint8Array | Failure | null) => void;

/** A response's body. It keeps the program alive only while a reader waits. */
export class Download {
  /** Undefined while the host may have more. */
  #ending: Failure | null | undefined;
  #pieces: Uint8Array[] = [];
  #room = READ_AHEAD_BYTES;
  #patience = 0;
  #reader: Reader | null = null;
  #watch: Watch | null = null;
  #isReferenced = true;
  readonly #pollable: number;

  constructor(
    private readonly handles: BodyHandles,
    private readonly origin: Origin,
    private readonly onOver: (failure: Failure | null) => void,
  ) {
    this.#pollable = io.subscribeInput(handles.stream);
  }

  get isOver(): boolean {
    return this.#ending !== undefined;
  }

  read(reader: Reader): void {
    this.#reader = reader;
    this.#patience = PATIENCE;
    this.#update();
  }

  setReferenced(isReferenced: boolean): void {
    this.#isReferenced = isReferenced;
    this.#update();
  }

  hurry(): boolean {
    if (this.#room > 0 || this.#patience-- > 0) return this.#room === Infinity;
    this.#room = Infinity;
    this.#update();
    return true;
  }

  /** Also throws away what has come. */
  close(ending: Failure | null): void {
    this.#pieces = [];
    this.#end(ending);
    this.#ending = ending;
    this.#update();
  }

  /** Takes what the host has. */
  receive(): void {
    this.#watch?.cancel();
    this.#watch = null;
    while (!this.isOver && this.#room > 0) {
      const piece = io.read(this.handles.stream, PIECE_BYTES);
      if (piece === null) this.#end(null);
      else if (typeof piece === "number") this.#end(failureOfText(takeDescription(piece), this.origin));
      else if (piece.length === 0) break;
      else {
        this.#pieces.push(piece);
        this.#room -= piece.length;
      }
    }
    this.#update();
  }

  #update(): void {
    if (this.#reader && (this.#pieces.length > 0 || this.isOver)) {
      const piece = this.#pieces.shift();
      this.#room += piece?.length ?? 0;
      nextTick(this.#reader, piece ?? this.#ending ?? null);
      this.#reader = null;
    }
    if (this.isOver || this.#room <= 0) return;
    this.#watch ??= watch(this.#pollable, () => this.receive());
    if (this.#reader && this.#isReferenced) this.#watch.ref();
    else this.#watch.unref();
  }

  #end(ending: Failure | null): void {
    if (this.isOver) return;
    this.#ending = ending;
    this.#watch?.cancel();
    this.#watch = null;
    io.dropPollable(this.#pollable);
    io.dropInput(this.handles.stream);
    http.dropDownload(this.handles.body);
    this.onOver(ending);
  }
}

function takeDescription(error: number): string {
  const description = io.describeError(error);
  io.dropError(error);
  return description;
}
