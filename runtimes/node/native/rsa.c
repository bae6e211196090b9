// RSA, from libtorsion. Keys are PKCS #1 in DER. What fails gives undefined, and never says why.

#include <torsion/rsa.h>

#include "arrays.h"

enum { ENTROPY_BYTES = 32 };

typedef struct {
  uint8_t bytes[RSA_MAX_PRIV_SIZE], entropy[ENTROPY_BYTES];
  size_t length;
} Work;

// The first arguments of all functions but `generate`. Without the fourth, the padding is that of PKCS #1 v1.5.
typedef struct {
  Bytes key, data;
  hash_id_t hash;
  bool is_v15;
} Request;

static Request request_of(JSContext *ctx, JSValue *argv) {
  return (Request){bytes_of(ctx, argv[0]), bytes_of(ctx, argv[1]), (hash_id_t)int_of(ctx, argv[2]),
                   JS_IsUndefined(argv[3])};
}

static JSValue result(JSContext *ctx, const Work *work, bool has_worked) {
  return has_worked ? JS_NewUint8ArrayCopy(ctx, work->bytes, work->length) : JS_UNDEFINED;
}

FUNCTION(generate) {
  Work w;
  fill_random(w.entropy, ENTROPY_BYTES);
  unsigned bits = (unsigned)int_of(ctx, argv[0]);
  return result(ctx, &w, rsa_privkey_generate(w.bytes, &w.length, bits, (uint64_t)double_of(ctx, argv[1]), w.entropy));
}

FUNCTION(sign) {
  Work w;
  fill_random(w.entropy, ENTROPY_BYTES);
  Request r = request_of(ctx, argv);
  if (r.is_v15) {
    return result(ctx, &w, rsa_sign(w.bytes, &w.length, r.hash, r.data.at, r.data.length, r.key.at, r.key.length,
                                    w.entropy));
  }
  return result(ctx, &w, rsa_sign_pss(w.bytes, &w.length, r.hash, r.data.at, r.data.length, r.key.at, r.key.length,
                                      (size_t)int_of(ctx, argv[3]), w.entropy));
}

FUNCTION(verify) {
  Request r = request_of(ctx, argv);
  Bytes signature = bytes_of(ctx, argv[4]);
  if (r.is_v15) {
    return JS_NewBool(ctx, rsa_verify(r.hash, r.data.at, r.data.length, signature.at, signature.length, r.key.at,
                                      r.key.length));
  }
  return JS_NewBool(ctx, rsa_verify_pss(r.hash, r.data.at, r.data.length, signature.at, signature.length, r.key.at,
                                        r.key.length, (size_t)int_of(ctx, argv[3])));
}

static JSValue convert(JSContext *ctx, JSValue *argv, typeof(rsa_encrypt) *v15, typeof(rsa_encrypt_oaep) *oaep) {
  Work w;
  fill_random(w.entropy, ENTROPY_BYTES);
  Request r = request_of(ctx, argv);
  if (r.is_v15) {
    return result(ctx, &w, v15(w.bytes, &w.length, r.data.at, r.data.length, r.key.at, r.key.length, w.entropy));
  }
  Bytes label = bytes_of(ctx, argv[3]);
  return result(ctx, &w, oaep(w.bytes, &w.length, r.hash, r.data.at, r.data.length, r.key.at, r.key.length, label.at,
                              label.length, w.entropy));
}

FUNCTION(encrypt_data) { return convert(ctx, argv, rsa_encrypt, rsa_encrypt_oaep); }
FUNCTION(decrypt_data) { return convert(ctx, argv, rsa_decrypt, rsa_decrypt_oaep); }

BINDING(rsa, {"generate", generate}, {"sign", sign}, {"verify", verify}, {"encrypt", encrypt_data},
        {"decrypt", decrypt_data})
