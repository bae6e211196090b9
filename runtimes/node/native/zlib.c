// zlib's streams.

#include "arrays.h"
#include "zlib/zlib.h"

typedef struct {
  z_stream z;
  bool deflates;
} Stream;

static JSClassID stream_class;

static void *allocate_for_zlib(void *, unsigned count, unsigned size) { return allocate(count * size); }
static void release_for_zlib(void *, void *block) { release(block); }

// zlib refuses every later call, and this one again.
static void end(Stream *stream) { (stream->deflates ? deflateEnd : inflateEnd)(&stream->z); }

static Stream *stream_of(JSValue object) { return JS_GetOpaque(object, stream_class); }

static void finalize(JSRuntime *, JSValue object) {
  end(stream_of(object));
  release(stream_of(object));
}

FUNCTION(open_stream) {
  Stream *stream = allocate(sizeof *stream);
  *stream = (Stream){{.zalloc = allocate_for_zlib, .zfree = release_for_zlib}, JS_ToBool(ctx, argv[0])};
  int bits = int_of(ctx, argv[1]), level = int_of(ctx, argv[2]);
  int memory_level = int_of(ctx, argv[3]), strategy = int_of(ctx, argv[4]);
  int status = stream->deflates ? deflateInit2(&stream->z, level, Z_DEFLATED, bits, memory_level, strategy)
                                : inflateInit2(&stream->z, bits);
  if (status != Z_OK) return release(stream), JS_UNDEFINED;
  return new_owner(ctx, &stream_class, (JSClassDef){.class_name = "ZStream", finalize}, stream);
}

FUNCTION(run) {
  Stream *stream = stream_of(argv[0]);
  z_stream *z = &stream->z;
  Bytes input = bytes_of(ctx, argv[2]), output = bytes_of(ctx, argv[3]);
  z->next_in = input.at, z->avail_in = input.length;
  z->next_out = output.at, z->avail_out = output.length;
  int status = (stream->deflates ? deflate : inflate)(z, int_of(ctx, argv[1]));
  JS_SetPropertyUint32(ctx, argv[4], 0, JS_NewNumber(ctx, z->avail_out));
  JS_SetPropertyUint32(ctx, argv[4], 1, JS_NewNumber(ctx, z->avail_in));
  // The arrays may be gone by the time of deflateParams, which would use them.
  z->avail_in = z->avail_out = 0;
  return JS_NewInt32(ctx, status);
}

FUNCTION(message) {
  const char *text = stream_of(argv[0])->z.msg;
  return text ? JS_NewStringLen(ctx, text, strlen(text)) : JS_UNDEFINED;
}

FUNCTION(set_dictionary) {
  Stream *stream = stream_of(argv[0]);
  Bytes words = bytes_of(ctx, argv[1]);
  auto set = stream->deflates ? deflateSetDictionary : inflateSetDictionary;
  return JS_NewInt32(ctx, set(&stream->z, words.at, words.length));
}

FUNCTION(set_params) {
  return JS_NewInt32(ctx, deflateParams(&stream_of(argv[0])->z, int_of(ctx, argv[1]), int_of(ctx, argv[2])));
}

FUNCTION(reset) {
  Stream *stream = stream_of(argv[0]);
  return JS_NewInt32(ctx, (stream->deflates ? deflateReset : inflateReset)(&stream->z));
}

FUNCTION(close_stream) { return end(stream_of(argv[0])), JS_UNDEFINED; }

FUNCTION(checksum) {
  Bytes data = bytes_of(ctx, argv[0]);
  uint32_t start = (uint32_t)int_of(ctx, argv[1]);
  return JS_NewNumber(ctx, data.length ? crc32(start, data.at, data.length) : start);
}

BINDING(zlib, {"open", open_stream}, {"run", run}, {"message", message}, {"setDictionary", set_dictionary},
        {"setParams", set_params}, {"reset", reset}, {"close", close_stream}, {"crc32", checksum})
