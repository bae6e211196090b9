// Streams and pollables of wasi:io, and the three standard streams.

#include "runtime.h"

typedef int32_t Handle;

typedef struct {
  bool is_closed;
  Handle error;
} StreamError;

typedef struct {
  bool has_failed;
  union {
    List bytes;
    StreamError failure;
  };
} ReadResult;

typedef struct {
  bool has_failed;
  union {
    uint64_t bytes;
    StreamError failure;
  };
} RoomResult;

typedef struct {
  bool has_failed;
  StreamError failure;
} WriteResult;

WASI("io/error", "[method]error.to-debug-string") void wasi_describe(Handle, List *);
WASI("io/error", "[resource-drop]error") void wasi_drop_error(Handle);
WASI("io/poll", "poll") void wasi_poll(const Handle *, size_t, List *);
WASI("io/poll", "[method]pollable.block") void wasi_block(Handle);
WASI("io/poll", "[resource-drop]pollable") void wasi_drop_pollable(Handle);
WASI("io/streams", "[method]input-stream.read") void wasi_read(Handle, uint64_t, ReadResult *);
WASI("io/streams", "[method]input-stream.subscribe") Handle wasi_subscribe_input(Handle);
WASI("io/streams", "[resource-drop]input-stream") void wasi_drop_input(Handle);
WASI("io/streams", "[method]output-stream.check-write") void wasi_check_write(Handle, RoomResult *);
WASI("io/streams", "[method]output-stream.write") void wasi_write(Handle, const void *, size_t, WriteResult *);
WASI("io/streams", "[method]output-stream.blocking-flush") void wasi_flush(Handle, WriteResult *);
WASI("io/streams", "[method]output-stream.subscribe") Handle wasi_subscribe_output(Handle);
WASI("io/streams", "[resource-drop]output-stream") void wasi_drop_output(Handle);
WASI("clocks/monotonic-clock", "subscribe-duration") Handle wasi_subscribe_duration(uint64_t nanoseconds);
WASI("cli/stdin", "get-stdin") Handle wasi_stdin(void);
WASI("cli/stdout", "get-stdout") Handle wasi_stdout(void);
WASI("cli/stderr", "get-stderr") Handle wasi_stderr(void);

static const double NANOSECONDS_PER_MS = 1e6;
static const char REPLACEMENT_CHARACTER[3] = {'\xef', '\xbf', '\xbd'};

static JSValue handle(JSContext *ctx, Handle number) { return JS_NewInt32(ctx, number); }

// Null for a closed stream, or else the handle of its error.
static JSValue failure(JSContext *ctx, StreamError error) { return error.is_closed ? JS_NULL : handle(ctx, error.error); }

FUNCTION(read_some) {
  ReadResult result;
  wasi_read(int_of(ctx, argv[0]), (uint32_t)int_of(ctx, argv[1]), &result);
  return result.has_failed ? failure(ctx, result.failure) : take_bytes(ctx, result.bytes);
}

// Writes what the stream has room for, and says how much that was.
static size_t write_some(Handle stream, const uint8_t *bytes, size_t length, WriteResult *result) {
  RoomResult room;
  wasi_check_write(stream, &room);
  *result = (WriteResult){room.has_failed, room.failure};
  if (room.has_failed) return 0;
  if (room.bytes < length) length = (size_t)room.bytes;
  if (length) wasi_write(stream, bytes, length, result);
  return length;
}

FUNCTION(write_bytes) {
  size_t length;
  const uint8_t *bytes = JS_GetUint8Array(ctx, &length, argv[1]);
  if (!bytes) return JS_EXCEPTION;
  WriteResult result;
  length = write_some(int_of(ctx, argv[0]), bytes, length, &result);
  if (!result.has_failed) return JS_NewNumber(ctx, length);
  if (!result.failure.is_closed) wasi_drop_error(result.failure.error);
  return JS_NULL;
}

// The host's standard streams never fail.
static void write_all(Handle stream, const void *start, size_t length) {
  WriteResult result = {};
  for (const uint8_t *bytes = start; length && !result.has_failed;) {
    size_t written = write_some(stream, bytes, length, &result);
    bytes += written;
    length -= written;
    if (written) continue;
    Handle pollable = wasi_subscribe_output(stream);
    wasi_block(pollable);
    wasi_drop_pollable(pollable);
  }
}

// The engine spells a lone surrogate in three bytes, which UTF-8 forbids.
static void write_text(Handle stream, const char *text, size_t length) {
  const char *end = text + length, *lead = text;
  while ((lead = memchr(lead, 0xed, (size_t)(end - lead)))) {
    bool is_surrogate = (uint8_t)lead[1] >= 0xa0;
    if (is_surrogate) {
      write_all(stream, text, (size_t)(lead - text));
      write_all(stream, REPLACEMENT_CHARACTER, sizeof REPLACEMENT_CHARACTER);
      text = lead + 3;
    }
    lead += 3;
  }
  write_all(stream, text, (size_t)(end - text));
}

static Handle standard_stream(int32_t descriptor) {
  static Handle streams[3];
  if (!has_started) return wasi_stderr();
  if (!streams[descriptor]) {
    streams[descriptor] = descriptor == 0 ? wasi_stdin() : descriptor == 1 ? wasi_stdout() : wasi_stderr();
  }
  return streams[descriptor];
}

void write_to_stderr(const char *text, size_t length) { write_all(standard_stream(2), text, length); }

FUNCTION(write_standard) {
  bool is_stdout = int_of(ctx, argv[0]) == 1;
  Handle stream = standard_stream(is_stdout ? 1 : 2);
  size_t length;
  if (JS_IsString(argv[1])) {
    const char *text = JS_ToCStringLen2(ctx, &length, argv[1], false);
    if (!text) return JS_EXCEPTION;
    write_text(stream, text, length);
    JS_FreeCString(ctx, text);
  } else {
    const uint8_t *bytes = JS_GetUint8Array(ctx, &length, argv[1]);
    if (!bytes) return JS_EXCEPTION;
    write_all(stream, bytes, length);
  }
  // The host sends an answer on at a flush. Without one, it would wait until the program has tidied up.
  if (is_stdout && has_started) wasi_flush(stream, &(WriteResult){});
  return JS_UNDEFINED;
}

FUNCTION(poll) {
  int64_t length;
  if (JS_GetLength(ctx, argv[0], &length)) return JS_EXCEPTION;
  size_t count = (size_t)length;
  Handle pollables[count + 1];
  for (size_t i = 0; i < count; i++) pollables[i] = int_of(ctx, JS_GetPropertyUint32(ctx, argv[0], i));
  double timeout = double_of(ctx, argv[1]);
  bool has_timeout = !__builtin_isinf(timeout);
  if (has_timeout) pollables[count] = wasi_subscribe_duration((uint64_t)(timeout * NANOSECONDS_PER_MS));

  List ready;
  wasi_poll(pollables, count + has_timeout, &ready);
  if (has_timeout) wasi_drop_pollable(pollables[count]);
  JSValue indexes = JS_NewArray(ctx);
  for (size_t i = 0, found = 0; i < ready.length; i++) {
    uint32_t index = ((uint32_t *)ready.items)[i];
    if (index < count) JS_SetPropertyUint32(ctx, indexes, found++, JS_NewInt32(ctx, (int32_t)index));
  }
  release_list(ready);
  return indexes;
}

FUNCTION(describe_error) {
  List text;
  wasi_describe(int_of(ctx, argv[0]), &text);
  return take_string(ctx, text);
}

FUNCTION(standard_input) { return handle(ctx, standard_stream(0)); }
FUNCTION(subscribe_input) { return handle(ctx, wasi_subscribe_input(int_of(ctx, argv[0]))); }
FUNCTION(subscribe_output) { return handle(ctx, wasi_subscribe_output(int_of(ctx, argv[0]))); }
FUNCTION(block) { return wasi_block(int_of(ctx, argv[0])), JS_UNDEFINED; }
FUNCTION(drop_pollable) { return wasi_drop_pollable(int_of(ctx, argv[0])), JS_UNDEFINED; }
FUNCTION(drop_input) { return wasi_drop_input(int_of(ctx, argv[0])), JS_UNDEFINED; }
FUNCTION(drop_output) { return wasi_drop_output(int_of(ctx, argv[0])), JS_UNDEFINED; }
FUNCTION(drop_error) { return wasi_drop_error(int_of(ctx, argv[0])), JS_UNDEFINED; }

BINDING(io, {"read", read_some}, {"write", write_bytes}, {"writeStandard", write_standard}, {"poll", poll},
        {"describeError", describe_error}, {"stdin", standard_input}, {"subscribeInput", subscribe_input},
        {"subscribeOutput", subscribe_output}, {"block", block}, {"dropPollable", drop_pollable},
        {"dropInput", drop_input}, {"dropOutput", drop_output}, {"dropError", drop_error})
