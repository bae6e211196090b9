import { CryptoKey } from "../crypto/keys/object";
import { Crypto, SubtleCrypto, webcrypto } from "../crypto/web/crypto";
import { defineGlobals } from "../globals";
import { CompressionStream, DecompressionStream } from "../zlib/web";

defineGlobals({ crypto: webcrypto, Crypto, CryptoKey, SubtleCrypto, CompressionStream, DecompressionStream });
