// Clocks, randomness, the environment and the exit.

#include "runtime.h"

typedef struct {
  uint64_t seconds;
  uint32_t nanoseconds;
} WallTime;

WASI("clocks/monotonic-clock", "now") uint64_t wasi_monotonic_now(void);
WASI("clocks/wall-clock", "now") void wasi_wall_now(WallTime *);
WASI("random/random", "get-random-bytes") void wasi_random_bytes(uint64_t length, List *);
WASI("cli/environment", "get-environment") void wasi_environment(List *);
WASI("cli/environment", "get-arguments") void wasi_arguments(List *);
__attribute__((import_module("wasi:cli/exit@0.2.12"), import_name("exit-with-code"))) void wasi_exit(uint8_t);

enum { NANOSECONDS = 1'000'000'000, RANDOM_PIECE_BYTES = 1 << 20 };

void fill_random(uint8_t *bytes, size_t length) {
  while (length) {
    List piece;
    wasi_random_bytes(length < RANDOM_PIECE_BYTES ? length : RANDOM_PIECE_BYTES, &piece);
    memcpy(bytes, piece.items, piece.length);
    bytes += piece.length;
    length -= piece.length;
    release_list(piece);
  }
}

// The engine's C library is made for WASI preview 1. A snapshot gets zeros, so that every machine makes the same one.
EXPORT("clock_time_get") int read_clock(int is_monotonic, uint64_t, uint64_t *nanoseconds) {
  WallTime wall = {};
  if (has_started && !is_monotonic) wasi_wall_now(&wall);
  *nanoseconds = has_started && is_monotonic ? wasi_monotonic_now() : wall.seconds * NANOSECONDS + wall.nanoseconds;
  return 0;
}

EXPORT("random_get") int read_random(uint8_t *bytes, size_t length) {
  if (has_started) fill_random(bytes, length);
  else memset(bytes, 0, length);
  return 0;
}

// SplitMix64. The engine's own generator was seeded before the snapshot.
FUNCTION(random_fraction) {
  static uint64_t state;
  if (!state) fill_random((uint8_t *)&state, sizeof state);
  uint64_t mixed = state += 0x9e3779b97f4a7c15;
  mixed = (mixed ^ mixed >> 30) * 0xbf58476d1ce4e5b9;
  mixed = (mixed ^ mixed >> 27) * 0x94d049bb133111eb;
  return JS_NewNumber(ctx, (double)((mixed ^ mixed >> 31) >> 11) * 0x1p-53);
}

FUNCTION(random_fill) {
  size_t length;
  uint8_t *bytes = JS_GetUint8Array(ctx, &length, argv[0]);
  if (!bytes) return JS_EXCEPTION;
  fill_random(bytes, length);
  return JS_UNDEFINED;
}

static JSValue take_strings(JSContext *ctx, List list, size_t per_item) {
  JSValue strings = JS_NewArray(ctx);
  for (size_t i = 0; i < list.length * per_item; i++) {
    JS_SetPropertyUint32(ctx, strings, i, take_string(ctx, ((List *)list.items)[i]));
  }
  release_list(list);
  return strings;
}

FUNCTION(environment) {
  List pairs;
  wasi_environment(&pairs);
  return take_strings(ctx, pairs, 2);
}

FUNCTION(arguments) {
  List words;
  wasi_arguments(&words);
  return take_strings(ctx, words, 1);
}

FUNCTION(nanoseconds) { return JS_NewNumber(ctx, (double)wasi_monotonic_now()); }
FUNCTION(exit_with) { return wasi_exit((uint8_t)int_of(ctx, argv[0])), JS_UNDEFINED; }

BINDING(system, {"nanoseconds", nanoseconds}, {"random", random_fraction}, {"fillRandom", random_fill},
        {"environment", environment}, {"arguments", arguments}, {"exit", exit_with})
