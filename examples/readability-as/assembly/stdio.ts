// Whole lines on stdin and stdout, where WASI reads and writes only as much as suits it.

import { errno, errnoToString, fd_write, iovec } from "bindings/wasi_snapshot_preview1";

const STDOUT = 1;
const NEWLINE: u8 = 0x0a;

let input = new Uint8Array(64 * 1024);
let inputLength = 0;

/** Returns null at the end of stdin. */
export function readLine(): string | null {
  let searched = 0;
  do {
    const newline = input.subarray(0, inputLength).indexOf(NEWLINE, searched);
    if (newline >= 0) return takeInput(newline + 1);
    searched = inputLength;
  } while (readMore());
  return inputLength > 0 ? takeInput(inputLength) : null;
}

function readMore(): bool {
  if (inputLength == input.length) {
    const larger = new Uint8Array(2 * input.length);
    larger.set(input);
    input = larger;
  }
  const count = process.stdin.read(input.buffer, inputLength);
  inputLength += count;
  return count > 0;
}

/** Decodes only whole lines, since a read may end inside a character. */
function takeInput(length: i32): string {
  const line = String.UTF8.decodeUnsafe(input.dataStart, length);
  input.copyWithin(0, length, inputLength);
  inputLength -= length;
  return line;
}

/** Unlike `console.log`, this goes on after a partial write. */
export function writeLine(line: string): void {
  const bytes = String.UTF8.encode(line + "\n");
  const rest = changetype<iovec>(memory.data(offsetof<iovec>(), sizeof<usize>()));
  const countOut = memory.data(sizeof<usize>(), sizeof<usize>());
  for (let written = 0; written < bytes.byteLength; written += load<i32>(countOut)) {
    rest.buf = changetype<usize>(bytes) + written;
    rest.buf_len = bytes.byteLength - written;
    const status = fd_write(STDOUT, changetype<usize>(rest), 1, countOut);
    if (status != errno.SUCCESS) throw new Error(errnoToString(status));
  }
}
