import { binding } from "./binding";

/** Linux's number of an error, negated. Success is 0 or more. */
export type Status = number;

/** A path is relative to the folder `base`. Where it may be left out, the call is about `base` itself. */
export const filesystem = binding<{
  /** A handle and a path for each mount, in turn. */
  mounts(): (number | string)[];
  initialFolder(): string | undefined;
  isWritable(base: number): boolean;
  /** Gives a handle. The flags are WASI's `open-flags` and `descriptor-flags`. */
  open(base: number, path: string, follow: boolean, how: number, access: number): Status;
  close(handle: number): void;
  /** Fills `into` as far as the file goes, and gives the count. */
  read(handle: number, into: Uint8Array, position: number): Status;
  write(handle: number, bytes: Uint8Array, position: number): Status;
  append(handle: number, bytes: Uint8Array): Status;
  resize(handle: number, size: number): Status;
  sync(handle: number): Status;
  /** Gives the `S_IFMT` bits. `into` gets the links, the size, and seconds and nanoseconds of three times. */
  stat(base: number, path: string | undefined, follow: boolean, into: Float64Array): Status;
  /** A number that stands for the file as an inode does. */
  identify(base: number, path: string | undefined, follow: boolean): Status;
  /** The times are in seconds. */
  setTimes(base: number, path: string | undefined, follow: boolean, accessed: number, modified: number): Status;
  /** A name and its `S_IFMT` bits for each entry, in turn. */
  list(base: number, path: string): (string | number)[] | Status;
  makeFolder(base: number, path: string): Status;
  removeFolder(base: number, path: string): Status;
  unlink(base: number, path: string): Status;
  rename(base: number, path: string, newBase: number, newPath: string): Status;
  link(base: number, path: string, newBase: number, newPath: string): Status;
  symlink(base: number, path: string, target: string): Status;
  readLink(base: number, path: string): string | Status;
}>("filesystem");
