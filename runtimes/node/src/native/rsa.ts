import { binding } from "./binding";

/**
 * A `saltLength` chooses PSS, where -1 is the digest's length and 0 the longest or any. A `label` chooses OAEP.
 * Without them, the padding is that of PKCS #1 v1.5.
 */
export const rsa = binding<{
  generate(bits: number, exponent: number): Uint8Array | undefined;
  sign(key: Uint8Array, digest: Uint8Array, hash: number, saltLength?: number): Uint8Array | undefined;
  verify(
    key: Uint8Array,
    digest: Uint8Array,
    hash: number,
    saltLength: number | undefined,
    signature: Uint8Array,
  ): boolean;
  encrypt(key: Uint8Array, data: Uint8Array, hash: number, label?: Uint8Array): Uint8Array | undefined;
  decrypt(key: Uint8Array, data: Uint8Array, hash: number, label?: Uint8Array): Uint8Array | undefined;
}>("rsa");
