// What a file descriptor stands for, and the kind that has a file or a folder behind it.

import { filesystem, type Status } from "../native/filesystem";
import { constants } from "./constants";
import { EBADF, EINVAL, EISDIR } from "./failures";
import { found } from "./resolve";
import { type Facts, factsOfHandle } from "./stats";

const { O_APPEND, O_DSYNC, O_RDONLY, O_RDWR, O_WRONLY, S_IFDIR } = constants;

/** As a position: where the last read or write ended. */
export const CURRENT = -1;

export interface OpenFile {
  read(into: Uint8Array, position: number): Status;
  /** Writes all of `bytes`, and gives their count. */
  write(bytes: Uint8Array, position: number): Status;
  facts(): Facts | Status;
  resize(size: number): Status;
  sync(): Status;
  setTimes(accessed: number, modified: number): Status;
  close(): void;
  /** Only on what can make a read wait. Calls back once a read will not. */
  whenReadable?(ready: () => void): void;
}

export function isForReading(flags: number): boolean {
  return (flags & O_WRONLY) === 0;
}

export function isForWriting(flags: number): boolean {
  return (flags & (O_WRONLY | O_RDWR)) !== O_RDONLY;
}

export class MountedFile implements OpenFile {
  /** `CURRENT` after an append, when it is the file's size, which is asked only if it matters. */
  private position = 0;

  constructor(
    private readonly handle: number,
    private readonly flags: number,
  ) {}

  read(into: Uint8Array, position: number): Status {
    if (!isForReading(this.flags)) return EBADF;
    this.settle();
    const count = filesystem.read(this.handle, into, position === CURRENT ? this.position : position);
    if (count > 0 && position === CURRENT) this.position += count;
    return count === EBADF && this.kind() === S_IFDIR ? EISDIR : count;
  }

  write(bytes: Uint8Array, position: number): Status {
    if (!isForWriting(this.flags)) return EBADF;
    const isAppending = (this.flags & O_APPEND) !== 0;
    if (position !== CURRENT) this.settle();
    const status = isAppending
      ? filesystem.append(this.handle, bytes)
      : filesystem.write(this.handle, bytes, position === CURRENT ? this.position : position);
    if (status < 0) return status;
    if (position === CURRENT) this.position = isAppending ? CURRENT : this.position + bytes.length;
    return (this.flags & O_DSYNC && this.sync()) || bytes.length;
  }

  facts(): Facts | Status {
    return factsOfHandle(this.handle);
  }

  resize(size: number): Status {
    return isForWriting(this.flags) ? filesystem.resize(this.handle, size) : EINVAL;
  }

  sync(): Status {
    return filesystem.sync(this.handle);
  }

  setTimes(accessed: number, modified: number): Status {
    return filesystem.setTimes(this.handle, undefined, false, accessed, modified);
  }

  close(): void {
    filesystem.close(this.handle);
  }

  private settle(): void {
    if (this.position === CURRENT) this.position = this.kind() < 0 ? 0 : found[1]!;
  }

  private kind(): Status {
    return filesystem.stat(this.handle, undefined, false, found);
  }
}
