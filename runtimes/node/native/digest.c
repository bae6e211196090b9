// Digests, HMAC and key derivation, from libtorsion. A state is the bytes of a Uint8Array, so it needs no freeing.

#include <torsion/kdf.h>
#include <torsion/util.h>

#include "arrays.h"

static hash_id_t hash_of(JSContext *ctx, JSValue id) { return (hash_id_t)int_of(ctx, id); }

FUNCTION(start) {
  hash_t hash = {};
  hash_init(&hash, hash_of(ctx, argv[0]));
  return JS_NewUint8ArrayCopy(ctx, (uint8_t *)&hash, sizeof hash);
}

FUNCTION(start_hmac) {
  hmac_t hmac = {};
  Bytes key = bytes_of(ctx, argv[1]);
  hmac_init(&hmac, hash_of(ctx, argv[0]), key.at, key.length);
  return JS_NewUint8ArrayCopy(ctx, (uint8_t *)&hmac, sizeof hmac);
}

FUNCTION(update) {
  Bytes state = bytes_of(ctx, argv[0]), data = bytes_of(ctx, argv[1]);
  if (state.length == sizeof(hmac_t)) hmac_update((hmac_t *)state.at, data.at, data.length);
  else hash_update((hash_t *)state.at, data.at, data.length);
  return JS_UNDEFINED;
}

FUNCTION(finish) {
  Bytes state = bytes_of(ctx, argv[0]), output = bytes_of(ctx, argv[1]);
  if (state.length == sizeof(hmac_t)) hmac_final((hmac_t *)state.at, output.at);
  else if (output.length) hash_final((hash_t *)state.at, output.at, output.length);
  return JS_UNDEFINED;
}

FUNCTION(pbkdf2) {
  Bytes output = bytes_of(ctx, argv[0]), password = bytes_of(ctx, argv[1]), salt = bytes_of(ctx, argv[2]);
  pbkdf2_derive(output.at, hash_of(ctx, argv[3]), password.at, password.length, salt.at, salt.length,
                (uint32_t)int_of(ctx, argv[4]), output.length);
  return JS_UNDEFINED;
}

FUNCTION(hkdf) {
  Bytes output = bytes_of(ctx, argv[0]), key = bytes_of(ctx, argv[1]);
  Bytes salt = bytes_of(ctx, argv[2]), info = bytes_of(ctx, argv[4]);
  hash_id_t hash = hash_of(ctx, argv[3]);
  uint8_t extracted[HASH_MAX_OUTPUT_SIZE];
  hkdf_extract(extracted, hash, key.at, key.length, salt.at, salt.length);
  hkdf_expand(output.at, hash, extracted, info.at, info.length, output.length);
  return JS_UNDEFINED;
}

FUNCTION(scrypt) {
  Bytes output = bytes_of(ctx, argv[0]), password = bytes_of(ctx, argv[1]), salt = bytes_of(ctx, argv[2]);
  uint32_t cost = (uint32_t)int_of(ctx, argv[3]), block_size = (uint32_t)int_of(ctx, argv[4]);
  return JS_NewBool(ctx, scrypt_derive(output.at, password.at, password.length, salt.at, salt.length, cost, block_size,
                                       (uint32_t)int_of(ctx, argv[5]), output.length));
}

FUNCTION(equal) {
  Bytes left = bytes_of(ctx, argv[0]), right = bytes_of(ctx, argv[1]);
  return JS_NewBool(ctx, left.length == right.length && torsion_memequal(left.at, right.at, left.length));
}

BINDING(digest, {"start", start}, {"startHmac", start_hmac}, {"update", update}, {"finish", finish},
        {"pbkdf2", pbkdf2}, {"hkdf", hkdf}, {"scrypt", scrypt}, {"equal", equal})
