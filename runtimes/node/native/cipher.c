// Block ciphers and ChaCha20-Poly1305, from libtorsion. A state is the bytes of a Uint8Array, so it needs no freeing.

#include <torsion/aead.h>
#include <torsion/cipher.h>

#include "arrays.h"

enum { CHACHA = -1, TAG_BYTES = 16 };

typedef struct {
  bool is_chacha, encrypts;
  union {
    cipher_stream_t blocks;
    chachapoly_t chacha;
  };
} Cipher;

static Cipher *cipher_of(JSContext *ctx, JSValue state) { return (Cipher *)bytes_of(ctx, state).at; }

FUNCTION(start) {
  int type = int_of(ctx, argv[0]);
  Cipher cipher = {.is_chacha = type == CHACHA, .encrypts = JS_ToBool(ctx, argv[2])};
  Bytes key = bytes_of(ctx, argv[3]), iv = bytes_of(ctx, argv[4]);
  if (cipher.is_chacha) {
    chachapoly_init(&cipher.chacha, key.at, iv.at, iv.length);
  } else if (!cipher_stream_init(&cipher.blocks, (cipher_id_t)type, (mode_id_t)int_of(ctx, argv[1]), cipher.encrypts,
                                 key.at, key.length, iv.at, iv.length)) {
    return JS_ThrowRangeError(ctx, "the key or the IV does not fit the cipher");
  }
  return JS_NewUint8ArrayCopy(ctx, (uint8_t *)&cipher, sizeof cipher);
}

FUNCTION(set_padding) {
  return JS_NewBool(ctx, cipher_stream_set_padding(&cipher_of(ctx, argv[0])->blocks, JS_ToBool(ctx, argv[1])));
}

FUNCTION(authenticate) {
  Cipher *cipher = cipher_of(ctx, argv[0]);
  Bytes data = bytes_of(ctx, argv[1]);
  if (cipher->is_chacha) chachapoly_aad(&cipher->chacha, data.at, data.length);
  else cipher_stream_set_aad(&cipher->blocks, data.at, data.length);
  return JS_UNDEFINED;
}

FUNCTION(update) {
  Cipher *cipher = cipher_of(ctx, argv[0]);
  Bytes input = bytes_of(ctx, argv[1]), output = bytes_of(ctx, argv[2]);
  size_t made = input.length;
  if (!cipher->is_chacha) cipher_stream_update(&cipher->blocks, output.at, &made, input.at, input.length);
  else (cipher->encrypts ? chachapoly_encrypt : chachapoly_decrypt)(&cipher->chacha, output.at, input.at, made);
  return JS_NewNumber(ctx, made);
}

FUNCTION(finish) {
  uint8_t rest[CIPHER_MAX_FINAL_SIZE];
  size_t length;
  bool is_whole = cipher_stream_final(&cipher_of(ctx, argv[0])->blocks, rest, &length);
  return is_whole ? JS_NewUint8ArrayCopy(ctx, rest, length) : JS_UNDEFINED;
}

FUNCTION(tag) {
  Cipher *cipher = cipher_of(ctx, argv[0]);
  uint8_t bytes[TAG_BYTES];
  if (cipher->is_chacha) chachapoly_final(&cipher->chacha, bytes);
  else gcm_digest(&cipher->blocks.mode.mode.gcm, bytes);
  return JS_NewUint8ArrayCopy(ctx, bytes, sizeof bytes);
}

BINDING(cipher, {"start", start}, {"setPadding", set_padding}, {"authenticate", authenticate}, {"update", update},
        {"finish", finish}, {"tag", tag})
