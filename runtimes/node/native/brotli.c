// Brotli's encoder and decoder.

#include <brotli/decode.h>
#include <brotli/encode.h>

#include "arrays.h"

// At most one of the two is set, and neither once it is closed.
typedef struct {
  BrotliEncoderState *encoder;
  BrotliDecoderState *decoder;
} Stream;

static JSClassID stream_class;

static void *allocate_for_brotli(void *, size_t bytes) { return allocate(bytes); }
static void release_for_brotli(void *, void *block) { release(block); }

static Stream *stream_of(JSValue object) { return JS_GetOpaque(object, stream_class); }

static void end(Stream *stream) {
  BrotliEncoderDestroyInstance(stream->encoder);
  BrotliDecoderDestroyInstance(stream->decoder);
  *stream = (Stream){};
}

static void finalize(JSRuntime *, JSValue object) {
  end(stream_of(object));
  release(stream_of(object));
}

FUNCTION(open_stream) {
  Stream *stream = allocate(sizeof *stream);
  *stream = (Stream){};
  bool encodes = JS_ToBool(ctx, argv[0]);
  if (encodes) stream->encoder = BrotliEncoderCreateInstance(allocate_for_brotli, release_for_brotli, NULL);
  else stream->decoder = BrotliDecoderCreateInstance(allocate_for_brotli, release_for_brotli, NULL);
  return new_owner(ctx, &stream_class, (JSClassDef){.class_name = "Brotli", finalize}, stream);
}

FUNCTION(set_parameter) {
  Stream *stream = stream_of(argv[0]);
  uint32_t key = (uint32_t)int_of(ctx, argv[1]), value = (uint32_t)int_of(ctx, argv[2]);
  return JS_NewBool(ctx, stream->encoder ? BrotliEncoderSetParameter(stream->encoder, key, value)
                                         : BrotliDecoderSetParameter(stream->decoder, key, value));
}

FUNCTION(run) {
  Stream *stream = stream_of(argv[0]);
  Bytes input = bytes_of(ctx, argv[2]), output = bytes_of(ctx, argv[3]);
  const uint8_t *next = input.at;
  int status = BROTLI_DECODER_ERROR_INVALID_ARGUMENTS;
  if (stream->encoder) {
    auto flush = (BrotliEncoderOperation)int_of(ctx, argv[1]);
    if (BrotliEncoderCompressStream(stream->encoder, flush, &input.length, &next, &output.length, &output.at, NULL)) {
      status = BROTLI_DECODER_SUCCESS;
    }
  } else if (stream->decoder) {
    BrotliDecoderDecompressStream(stream->decoder, &input.length, &next, &output.length, &output.at, NULL);
    status = BrotliDecoderGetErrorCode(stream->decoder);
  }
  JS_SetPropertyUint32(ctx, argv[4], 0, JS_NewNumber(ctx, output.length));
  JS_SetPropertyUint32(ctx, argv[4], 1, JS_NewNumber(ctx, input.length));
  return JS_NewInt32(ctx, status);
}

FUNCTION(close_stream) { return end(stream_of(argv[0])), JS_UNDEFINED; }

BINDING(brotli, {"open", open_stream}, {"setParameter", set_parameter}, {"run", run}, {"close", close_stream})
