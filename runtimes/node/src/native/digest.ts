import { binding } from "./binding";

/** A `hash` is one of libtorsion's `hash_id_t`. Each `output` is filled. */
export const digest = binding<{
  start(hash: number): Uint8Array;
  startHmac(hash: number, key: Uint8Array): Uint8Array;
  update(state: Uint8Array, data: Uint8Array): void;
  finish(state: Uint8Array, output: Uint8Array): void;
  pbkdf2(output: Uint8Array, password: Uint8Array, salt: Uint8Array, hash: number, iterations: number): void;
  hkdf(output: Uint8Array, key: Uint8Array, salt: Uint8Array, hash: number, info: Uint8Array): void;
  /** False if there is not enough memory. */
  scrypt(output: Uint8Array, password: Uint8Array, salt: Uint8Array, N: number, r: number, p: number): boolean;
  /** In a time that depends only on the lengths. */
  equal(left: Uint8Array, right: Uint8Array): boolean;
}>("digest");
