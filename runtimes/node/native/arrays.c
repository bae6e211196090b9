// Loops over byte arrays.

#include "runtime.h"

FUNCTION(compare) {
  size_t left_length, right_length;
  const uint8_t *left = JS_GetUint8Array(ctx, &left_length, argv[0]);
  const uint8_t *right = JS_GetUint8Array(ctx, &right_length, argv[1]);
  if (JS_HasException(ctx)) return JS_EXCEPTION;
  int order = memcmp(left, right, left_length < right_length ? left_length : right_length);
  if (order == 0) return JS_NewInt32(ctx, (left_length > right_length) - (left_length < right_length));
  return JS_NewInt32(ctx, order < 0 ? -1 : 1);
}

FUNCTION(find) {
  int32_t at = int_of(ctx, argv[2]), step = int_of(ctx, argv[3]);
  size_t length, size;
  const uint8_t *haystack = JS_GetUint8Array(ctx, &length, argv[0]);
  const uint8_t *needle = JS_GetUint8Array(ctx, &size, argv[1]);
  if (JS_HasException(ctx)) return JS_EXCEPTION;
  for (; size > 0 && at >= 0 && at + size <= length; at += step) {
    if (haystack[at] == needle[0] && memcmp(haystack + at, needle, size) == 0) return JS_NewInt32(ctx, at);
  }
  return JS_NewInt32(ctx, -1);
}

FUNCTION(swap) {
  size_t size = int_of(ctx, argv[1]), length;
  uint8_t *bytes = JS_GetUint8Array(ctx, &length, argv[0]);
  if (JS_HasException(ctx)) return JS_EXCEPTION;
  for (size_t start = 0; start + size <= length; start += size) {
    for (uint8_t *low = bytes + start, *high = low + size - 1; low < high; low++, high--) {
      uint8_t kept = *low;
      *low = *high;
      *high = kept;
    }
  }
  return JS_UNDEFINED;
}

BINDING(arrays, {"compare", compare}, {"find", find}, {"swap", swap})
