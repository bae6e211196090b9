// Arguments that the runtime's own code has checked to be a Uint8Array.
#pragma once

#include "runtime.h"

typedef struct {
  uint8_t *at;
  size_t length;
} Bytes;

// An array whose buffer was detached has no bytes.
static inline Bytes bytes_of(JSContext *ctx, JSValue array) {
  Bytes bytes = {};
  bytes.at = JS_GetUint8Array(ctx, &bytes.length, array);
  if (bytes.at) return bytes;
  JS_FreeValue(ctx, JS_GetException(ctx));
  return (Bytes){};
}
