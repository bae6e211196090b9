// Buffer's encodings: strings to bytes and back.

#include "runtime.h"

JSValue JS_NewStringUTF16(JSContext *, const uint16_t *units, size_t count);
JSValue JS_NewArrayBufferCopy(JSContext *, const uint8_t *, size_t length);

typedef enum { UTF8, UTF16LE, LATIN1, ASCII, BASE64, BASE64URL, HEX } Encoding;
enum { MALFORMED = -1, NO_DIGIT = 0xFF };

typedef struct {
  const uint8_t *at;
  size_t length;
} Span;

static const char BASE64_DIGITS[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
static const char BASE64URL_DIGITS[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
static const char HEX_DIGITS[] = "0123456789abcdef";
static uint8_t base64_values[256], hex_values[256];

[[gnu::constructor]] static void fill_tables(void) {
  memset(base64_values, NO_DIGIT, sizeof base64_values);
  memset(hex_values, NO_DIGIT, sizeof hex_values);
  for (int i = 0; i < 64; i++) base64_values[(int)BASE64_DIGITS[i]] = base64_values[(int)BASE64URL_DIGITS[i]] = i;
  for (int i = 0; i < 16; i++) hex_values[(int)HEX_DIGITS[i]] = i;
  for (int i = 10; i < 16; i++) hex_values['A' + i - 10] = i;
}

static size_t ascii_prefix(const uint8_t *bytes, size_t length) {
  size_t i = 0;
  for (uint64_t word; i + sizeof word <= length; i += sizeof word) {
    __builtin_memcpy(&word, bytes + i, sizeof word);
    if (word & 0x8080808080808080) break;
  }
  while (i < length && bytes[i] < 0x80) i++;
  return i;
}

// Reads the character at `*next`. A malformed one takes the longest start of a sequence, as WHATWG Encoding says.
static inline int32_t read_utf8(Span in, size_t *next) {
  uint8_t lead = in.at[(*next)++];
  if (lead < 0x80) return lead;
  if (lead < 0xC2 || lead > 0xF4) return MALFORMED;
  int missing = lead < 0xE0 ? 1 : lead < 0xF0 ? 2 : 3;
  uint8_t low = lead == 0xE0 ? 0xA0 : lead == 0xF0 ? 0x90 : 0x80;
  uint8_t high = lead == 0xED ? 0x9F : lead == 0xF4 ? 0x8F : 0xBF;
  int32_t point = lead & (0x3F >> missing);
  for (; missing > 0; missing--, low = 0x80, high = 0xBF) {
    if (*next == in.length || in.at[*next] < low || in.at[*next] > high) return MALFORMED;
    point = point << 6 | (in.at[(*next)++] & 0x3F);
  }
  return point;
}

static bool is_valid_utf8(Span in) {
  for (size_t i = 0; (i += ascii_prefix(in.at + i, in.length - i)) < in.length;) {
    if (read_utf8(in, &i) == MALFORMED) return false;
  }
  return true;
}

// From bytes to a string

static size_t repair_utf8(Span in, uint8_t *out) {
  uint8_t *start = out;
  for (size_t i = 0; i < in.length;) {
    size_t first = i;
    if (read_utf8(in, &i) == MALFORMED) *out++ = 0xEF, *out++ = 0xBF, *out++ = 0xBD;
    else while (first < i) *out++ = in.at[first++];
  }
  return out - start;
}

static size_t write_base64(Span in, uint8_t *out, const char *digits, bool is_padded) {
  uint8_t *start = out;
  for (size_t i = 0; i < in.length; i += 3) {
    size_t left = in.length - i;
    uint32_t group = in.at[i] << 16 | (left > 1 ? in.at[i + 1] << 8 : 0) | (left > 2 ? in.at[i + 2] : 0);
    for (size_t k = 0; k < 4; k++) {
      if (k <= left) *out++ = digits[group >> (18 - 6 * k) & 63];
      else if (is_padded) *out++ = '=';
    }
  }
  return out - start;
}

// Writes the text as UTF-8, which the engine makes its strings from.
static size_t write_text(Span in, Encoding encoding, uint8_t *out) {
  if (encoding == UTF8) return repair_utf8(in, out);
  if (encoding == BASE64) return write_base64(in, out, BASE64_DIGITS, true);
  if (encoding == BASE64URL) return write_base64(in, out, BASE64URL_DIGITS, false);
  uint8_t *start = out;
  for (size_t i = 0; i < in.length; i++) {
    uint8_t byte = in.at[i];
    if (encoding == HEX) *out++ = HEX_DIGITS[byte >> 4], *out++ = HEX_DIGITS[byte & 15];
    else if (encoding == ASCII || byte < 0x80) *out++ = byte & 0x7F;
    else *out++ = 0xC0 | byte >> 6, *out++ = 0x80 | (byte & 0x3F);
  }
  return out - start;
}

static JSValue to_string(JSContext *ctx, Span in, Encoding encoding) {
  if (encoding == UTF16LE) return JS_NewStringUTF16(ctx, (const uint16_t *)in.at, in.length / 2);
  bool is_text = encoding == UTF8 ? is_valid_utf8(in) : encoding <= ASCII && ascii_prefix(in.at, in.length) == in.length;
  if (is_text) return JS_NewStringLen(ctx, (const char *)in.at, in.length);
  uint64_t most = encoding == UTF8 ? in.length * 3ull : encoding == BASE64 || encoding == BASE64URL ? in.length * 4ull / 3 : in.length * 2ull;
  if (most > INT32_MAX) return JS_ThrowRangeError(ctx, "Invalid string length");
  uint8_t *text = allocate(most + 4);
  JSValue string = JS_NewStringLen(ctx, (const char *)text, write_text(in, encoding, text));
  release(text);
  return string;
}

// From a string to bytes

// The engine writes a lone surrogate as if it were a character. `text` is then a copy, so it may change.
static void replace_surrogates(uint8_t *text, size_t length) {
  for (size_t i = ascii_prefix(text, length); i + 2 < length; i++) {
    if (text[i] == 0xED && text[i + 1] >= 0xA0) text[i] = 0xEF, text[i + 1] = 0xBF, text[i + 2] = 0xBD;
  }
}

// Reads one UTF-16 unit of CESU-8.
static inline uint16_t read_unit(Span in, size_t *next) {
  uint8_t lead = in.at[(*next)++];
  if (lead < 0x80) return lead;
  uint16_t unit = (lead & 0x1F) << 6 | (in.at[(*next)++] & 0x3F);
  return lead < 0xE0 ? unit : unit << 6 | (in.at[(*next)++] & 0x3F);
}

// As in Node, what is no digit is skipped, and padding ends the text.
static size_t read_base64(Span in, uint8_t *out) {
  size_t count = 0;
  uint32_t pending = 0, bits = 0;
  for (size_t i = 0; i < in.length;) {
    uint8_t digit = read_unit(in, &i);
    if (digit == '=') break;
    if (base64_values[digit] == NO_DIGIT) continue;
    pending = pending << 6 | base64_values[digit];
    if ((bits += 6) >= 8) out[count++] = pending >> (bits -= 8);
  }
  return count;
}

static size_t read_hex(Span in, uint8_t *out) {
  size_t count = 0;
  for (size_t i = 0; i < in.length;) {
    uint8_t high = hex_values[read_unit(in, &i) & 0xFF];
    uint8_t low = i < in.length ? hex_values[read_unit(in, &i) & 0xFF] : NO_DIGIT;
    if (high == NO_DIGIT || low == NO_DIGIT) break;
    out[count++] = high << 4 | low;
  }
  return count;
}

static size_t read_text(Span in, Encoding encoding, uint8_t *out) {
  if (encoding == BASE64 || encoding == BASE64URL) return read_base64(in, out);
  if (encoding == HEX) return read_hex(in, out);
  size_t count = 0;
  for (size_t i = 0; i < in.length;) {
    uint16_t unit = read_unit(in, &i);
    out[count++] = unit;
    if (encoding == UTF16LE) out[count++] = unit >> 8;
  }
  return count;
}

typedef struct {
  Span bytes;
  const char *text;
  uint8_t *block;
} Encoded;

// `text` is NULL if it failed.
static Encoded to_bytes(JSContext *ctx, JSValue string, Encoding encoding) {
  Encoded result = {};
  result.text = JS_ToCStringLen2(ctx, &result.bytes.length, string, encoding != UTF8);
  result.bytes.at = (const uint8_t *)result.text;
  if (!result.text) return result;
  if (encoding == UTF8) {
    replace_surrogates((uint8_t *)result.text, result.bytes.length);
  } else {
    result.block = allocate(result.bytes.length * (encoding == UTF16LE ? 2 : 1) + 1);
    result.bytes = (Span){result.block, read_text(result.bytes, encoding, result.block)};
  }
  return result;
}

static JSValue finish(JSContext *ctx, Encoded encoded, JSValue result) {
  if (encoded.block) release(encoded.block);
  JS_FreeCString(ctx, encoded.text);
  return result;
}

// For JavaScript

static bool get_span(JSContext *ctx, JSValue array, Span *span) {
  span->at = JS_GetUint8Array(ctx, &span->length, array);
  return span->at || !JS_HasException(ctx);
}

static size_t position(JSContext *ctx, JSValue value, size_t length) {
  double wanted = tag_of(value) == TAG_INT ? (int32_t)value : double_of(ctx, value);
  return wanted >= length ? length : wanted > 0 ? (size_t)wanted : 0;
}

// From the array, its start and its end.
static bool get_range(JSContext *ctx, JSValue *argv, Span *span) {
  size_t start = position(ctx, argv[1], INT32_MAX), end = position(ctx, argv[2], INT32_MAX);
  if (!get_span(ctx, argv[0], span)) return false;
  if (end > span->length) end = span->length;
  *span = start < end ? (Span){span->at + start, end - start} : (Span){span->at, 0};
  return true;
}

FUNCTION(decode) {
  Span in;
  return get_range(ctx, argv, &in) ? to_string(ctx, in, int_of(ctx, argv[3])) : JS_EXCEPTION;
}

FUNCTION(encode) {
  Encoded encoded = to_bytes(ctx, argv[0], int_of(ctx, argv[1]));
  if (!encoded.text) return JS_EXCEPTION;
  return finish(ctx, encoded, JS_NewArrayBufferCopy(ctx, encoded.bytes.at, encoded.bytes.length));
}

FUNCTION(encode_into) {
  Encoding encoding = int_of(ctx, argv[1]);
  Encoded encoded = to_bytes(ctx, argv[0], encoding);
  if (!encoded.text) return JS_EXCEPTION;
  Span room;
  if (!get_range(ctx, argv + 2, &room)) return finish(ctx, encoded, JS_EXCEPTION);
  size_t count = encoded.bytes.length;
  if (count > room.length) {
    count = encoding == UTF16LE ? room.length & ~1 : room.length;
    while (encoding == UTF8 && (encoded.bytes.at[count] & 0xC0) == 0x80) count--;
  }
  memcpy((uint8_t *)room.at, encoded.bytes.at, count);
  return finish(ctx, encoded, JS_NewInt32(ctx, count));
}

FUNCTION(utf8_length) {
  size_t length;
  const char *text = JS_ToCStringLen2(ctx, &length, argv[0], false);
  if (!text) return JS_EXCEPTION;
  JS_FreeCString(ctx, text);
  return JS_NewNumber(ctx, length);
}

FUNCTION(is_utf8) {
  Span in;
  return get_span(ctx, argv[0], &in) ? JS_NewBool(ctx, is_valid_utf8(in)) : JS_EXCEPTION;
}

FUNCTION(is_ascii) {
  Span in;
  return get_span(ctx, argv[0], &in) ? JS_NewBool(ctx, ascii_prefix(in.at, in.length) == in.length) : JS_EXCEPTION;
}

BINDING(bytes, {"decode", decode}, {"encode", encode}, {"encodeInto", encode_into}, {"utf8Length", utf8_length},
        {"isUtf8", is_utf8}, {"isAscii", is_ascii})
