import { binding } from "./binding";

export const cipher = binding<{
  /** `type` and `mode` are libtorsion's `cipher_id_t` and `mode_id_t`; the type -1 is ChaCha20-Poly1305. */
  start(type: number, mode: number, encrypts: boolean, key: Uint8Array, iv: Uint8Array): Uint8Array;
  /** False if it is too late. */
  setPadding(state: Uint8Array, pads: boolean): boolean;
  authenticate(state: Uint8Array, data: Uint8Array): void;
  /** Gives the number of bytes made. `output` has room for two blocks more than `input`. */
  update(state: Uint8Array, input: Uint8Array, output: Uint8Array): number;
  /** Ends a cipher without a tag, and gives its last bytes unless the length or the padding is wrong. */
  finish(state: Uint8Array): Uint8Array | undefined;
  /** Ends a cipher with a tag. */
  tag(state: Uint8Array): Uint8Array;
}>("cipher");
