import { type Watch, nextTick, watch } from "../loop";
import { type BodyHandles, http } from "../native/http";
import { io } from "../native/io";

/** Each piece that the host takes is a sign of life, which on a slow line must not be long in coming. */
const PIECE_BYTES = 64 << 10;

/** A request's body. What the host no longer takes is thrown away: the response or its failure says why. */
export class Upload {
  isOver = false;
  /** Null marks the end. */
  #waiting: { bytes: Uint8Array | null; onSent: (() => void) | undefined }[] = [];
  #handles: (BodyHandles & { pollable: number }) | null = null;
  #watch: Watch | null = null;

  constructor(
    private readonly onOver: () => void,
    private readonly onProgress?: () => void,
  ) {}

  open(handles: BodyHandles): void {
    this.#handles = { ...handles, pollable: io.subscribeOutput(handles.stream) };
    this.#send();
  }

  write(bytes: Uint8Array | null, onSent?: () => void): void {
    if (this.isOver) return onSent && nextTick(onSent);
    this.#waiting.push({ bytes, onSent });
    if (!this.#watch) this.#send();
  }

  close({ isWhole } = { isWhole: false }): void {
    if (this.isOver) return;
    this.isOver = true;
    this.#watch?.cancel();
    if (this.#handles) {
      io.dropPollable(this.#handles.pollable);
      io.dropOutput(this.#handles.stream);
      if (isWhole) http.finishUpload(this.#handles.body);
      else http.dropUpload(this.#handles.body);
    }
    this.#handles = null;
    for (const { onSent } of this.#waiting.splice(0)) if (onSent) nextTick(onSent);
    this.onOver();
  }

  #send(): void {
    this.#watch = null;
    for (let next; this.#handles && (next = this.#waiting[0]);) {
      if (!next.bytes) return this.close({ isWhole: true });
      const piece = next.bytes.subarray(0, PIECE_BYTES);
      const written = io.write(this.#handles.stream, piece);
      if (written === null) return this.close();
      if (written > 0) this.onProgress?.();
      next.bytes = next.bytes.subarray(written);
      if (written < piece.length) {
        this.#watch = watch(this.#handles.pollable, () => this.#send());
        return;
      }
      if (next.bytes.length > 0) continue;
      this.#waiting.shift();
      if (next.onSent) nextTick(next.onSent);
    }
  }
}
