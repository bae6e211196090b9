import { MAX_LENGTH, validateBytes } from "../buffer/checks";
import { allocate, Buffer, Bytes } from "../buffer/create";
import { findEncoding, viewBytes } from "../buffer/encodings";
import { methods, settings } from "../buffer/methods";
import { numberMethods } from "../buffer/numbers";
import { invalidArgType, plainCodedError, validateNumber } from "../errors";
import { bytes, Encoding } from "../native/bytes";
import { isAnyArrayBuffer, isTypedArray } from "../util/types";
import { atob, btoa } from "../web/base64";
import { Blob, File, objectUrls } from "../web/blob";

const MAX_STRING_LENGTH = 536_870_888;

Object.assign(Bytes.prototype, methods, numberMethods);
for (const [oldName, name] of Object.entries({ parent: "buffer", offset: "byteOffset" })) {
  Object.defineProperty(Bytes.prototype, oldName, {
    enumerable: true,
    get(this: unknown) {
      return ArrayBuffer.isView(this) ? Reflect.get(this, name) : undefined;
    },
  });
}

function SlowBuffer(size: unknown) {
  return allocate(size);
}
SlowBuffer.prototype = Bytes.prototype;

function toBytes(input: unknown): Uint8Array {
  if (isTypedArray(input) || isAnyArrayBuffer(input)) return viewBytes(input);
  throw invalidArgType("input", ["ArrayBuffer", "Buffer", "TypedArray"], input);
}

function transcode(source: unknown, fromName: unknown, toName: unknown) {
  validateBytes(source, "source");
  const [from, to] = [findEncoding(fromName), findEncoding(toName)];
  if (from === undefined || to === undefined || from > Encoding.ascii || to > Encoding.ascii) {
    throw plainCodedError(Error, "U_ILLEGAL_ARGUMENT_ERROR", "Unable to transcode Buffer [U_ILLEGAL_ARGUMENT_ERROR]", {
      errno: 1,
    });
  }
  let text = bytes.decode(source, 0, source.length, from);
  if (to === Encoding.ascii) text = text.replace(/\P{ASCII}/gu, "?");
  if (to === Encoding.latin1) text = text.replace(/[\u0100-\u{10ffff}]/gu, "?");
  return new Bytes(bytes.encode(text, to));
}

export default {
  Buffer,
  SlowBuffer,
  transcode,
  isUtf8: (input: unknown) => bytes.isUtf8(toBytes(input)),
  isAscii: (input: unknown) => bytes.isAscii(toBytes(input)),
  kMaxLength: MAX_LENGTH,
  kStringMaxLength: MAX_STRING_LENGTH,
  btoa,
  atob,
  constants: { MAX_LENGTH, MAX_STRING_LENGTH },
  get INSPECT_MAX_BYTES() {
    return settings.inspectMaxBytes;
  },
  set INSPECT_MAX_BYTES(count) {
    validateNumber(count, "INSPECT_MAX_BYTES", 0);
    settings.inspectMaxBytes = count;
  },
  Blob,
  resolveObjectURL: (url: unknown) => objectUrls.get(`${url}`),
  File,
};
