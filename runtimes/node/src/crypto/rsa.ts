// publicEncrypt and privateDecrypt.

import type { Buffer } from "node:buffer";
import { plainCodedError, validateString } from "../errors";
import { rsa } from "../native/rsa";
import { refuse } from "../refusals";
import { asBuffer, bytesOf, NO_BYTES, openSslError } from "./arguments";
import { constants } from "./constants";
import { findDigest } from "./digests";
import { publicPart } from "./keys/material";
import { keyOf } from "./keys/object";
import { writePkcs1 } from "./keys/structures";
import { wrongOperationForKey } from "./signatures";

interface Options {
  padding?: number;
  oaepHash?: string;
  oaepLabel?: unknown;
  encoding?: string;
}

function convert(decrypts: boolean, input: unknown, data: unknown): Uint8Array | undefined {
  const key = decrypts ? keyOf(input, true) : publicPart(keyOf(input, false));
  const {
    padding = constants.RSA_PKCS1_OAEP_PADDING,
    oaepHash = "sha1",
    oaepLabel = NO_BYTES,
    encoding,
  } = input as Options;
  validateString(oaepHash, "key.oaepHash");
  const digest = findDigest(oaepHash);
  if (!digest) throw plainCodedError(Error, "ERR_OSSL_EVP_INVALID_DIGEST", "Invalid digest used");
  if (key.type !== "rsa") throw wrongOperationForKey();
  const isOaep = padding === constants.RSA_PKCS1_OAEP_PADDING;
  if (!isOaep && padding !== constants.RSA_PKCS1_PADDING)
    throw refuse("this RSA padding", "use RSA_PKCS1_OAEP_PADDING or RSA_PKCS1_PADDING");
  const label = isOaep ? bytesOf(oaepLabel, "key.oaepLabel", encoding) : undefined;
  return (decrypts ? rsa.decrypt : rsa.encrypt)(writePkcs1(key), bytesOf(data, "buffer", encoding), digest.id, label);
}

export function publicEncrypt(key: unknown, data: unknown): Buffer {
  const result = convert(false, key, data);
  if (!result)
    throw openSslError(
      "ERR_OSSL_RSA_DATA_TOO_LARGE_FOR_KEY_SIZE",
      "0200006E",
      "rsa routines",
      "data too large for key size",
    );
  return asBuffer(result);
}

export function privateDecrypt(key: unknown, data: unknown): Buffer {
  const result = convert(true, key, data);
  if (!result)
    throw openSslError("ERR_OSSL_RSA_OAEP_DECODING_ERROR", "02000079", "rsa routines", "oaep decoding error");
  return asBuffer(result);
}
