// Any of JavaScript's binary types, as bytes that share its memory.

export type Binary = ArrayBufferView | ArrayBufferLike;

export function isArrayBuffer(value: unknown): value is ArrayBufferLike {
  return value instanceof ArrayBuffer || value instanceof SharedArrayBuffer;
}

export function isBinary(value: unknown): value is Binary {
  return ArrayBuffer.isView(value) || isArrayBuffer(value);
}

export function viewBytes(binary: Binary): Uint8Array {
  if (binary instanceof Uint8Array) return binary;
  return ArrayBuffer.isView(binary)
    ? new Uint8Array(binary.buffer, binary.byteOffset, binary.byteLength)
    : new Uint8Array(binary);
}
