// Finding text in a long string. The engine makes a call for each position, and tools look for the end
// of a line in all that they have read, after every chunk.

#include "runtime.h"

// The engine's layout. Characters follow a plain string; a slice has its parent and an offset in bytes there.
typedef struct String {
  uint32_t length : 31, is_wide : 1;
  uint32_t hash : 28, kind : 2, atom_type : 2;
  uint32_t next_atom;
  void *weak_references, *previous, *next;
} String;

typedef struct {
  const String *parent;
  uint32_t offset;
} Slice;

enum { PLAIN, SLICE };

typedef struct {
  const void *characters;
  size_t length;
  bool is_wide;
} Text;

static Text text_of(JSValue flat) {
  const String *string = (const String *)(uintptr_t)flat;
  const void *characters = string + 1;
  const Slice *slice = characters;
  if (string->kind == SLICE) characters = (const char *)(slice->parent + 1) + slice->offset;
  else if (string->kind != PLAIN) characters = *(const void *const *)characters;
  return (Text){characters, string->length, string->is_wide};
}

static uint16_t at(Text text, size_t index) {
  return text.is_wide ? ((const uint16_t *)text.characters)[index] : ((const uint8_t *)text.characters)[index];
}

// Gives `end` if there is none.
static size_t find_unit(Text text, uint16_t unit, size_t from, size_t end) {
  if (text.is_wide) {
    while (from < end && ((const uint16_t *)text.characters)[from] != unit) from++;
    return from;
  }
  const uint8_t *bytes = text.characters;
  const uint8_t *found = unit > UINT8_MAX ? NULL : memchr(bytes + from, unit, end - from);
  return found ? (size_t)(found - bytes) : end;
}

static int32_t find(Text text, Text part, size_t from) {
  if (part.length == 0) return (int32_t)from;
  size_t end = text.length < part.length ? 0 : text.length - part.length + 1;
  for (; from < end && (from = find_unit(text, at(part, 0), from, end)) < end; from++) {
    size_t same = 1;
    while (same < part.length && at(text, from + same) == at(part, same)) same++;
    if (same == part.length) return (int32_t)from;
  }
  return -1;
}

// Only for two strings and a whole number. Any other call has conversions to make, in the engine's order.
static bool search(JSContext *ctx, JSValue self, JSValue part, JSValue position, int32_t *index) {
  if (!JS_IsString(self) || !JS_IsString(part)) return false;
  if (!JS_IsUndefined(position) && tag_of(position) != TAG_INT) return false;
  JSValue flat_self = JS_ToString(ctx, self), flat_part = JS_ToString(ctx, part);
  Text text = text_of(flat_self);
  size_t from = (int32_t)position < 0 ? 0 : (uint32_t)position;
  *index = find(text, text_of(flat_part), from < text.length ? from : text.length);
  JS_FreeValue(ctx, flat_self);
  JS_FreeValue(ctx, flat_part);
  return true;
}

static JSValue own_index_of, own_includes, own_split;

static JSValue second(int argc, JSValue *argv) { return argc > 1 ? argv[1] : JS_UNDEFINED; }

static JSValue index_of(JSContext *ctx, JSValue self, int argc, JSValue *argv) {
  int32_t index;
  if (search(ctx, self, argv[0], second(argc, argv), &index)) return JS_NewInt32(ctx, index);
  return JS_Call(ctx, own_index_of, self, argc, argv);
}

static JSValue includes(JSContext *ctx, JSValue self, int argc, JSValue *argv) {
  int32_t index;
  if (search(ctx, self, argv[0], second(argc, argv), &index)) return JS_NewBool(ctx, index >= 0);
  return JS_Call(ctx, own_includes, self, argc, argv);
}

static JSValue split(JSContext *ctx, JSValue self, int argc, JSValue *argv) {
  int32_t index;
  bool is_whole = JS_IsUndefined(argv[1]) && search(ctx, self, argv[0], JS_UNDEFINED, &index) && index < 0;
  if (!is_whole) return JS_Call(ctx, own_split, self, argc, argv);
  JSValue parts = JS_NewArray(ctx);
  JS_SetPropertyUint32(ctx, parts, 0, JS_DupValue(ctx, self));
  return parts;
}

static JSValue replace(JSContext *ctx, JSValue prototype, const char *name, JSCFunction *function, int length) {
  JSValue own = JS_GetPropertyStr(ctx, prototype, name);
  JS_SetPropertyStr(ctx, prototype, name, JS_NewCFunction2(ctx, function, name, length, 0, 0));
  return own;
}

FUNCTION(install) {
  own_index_of = replace(ctx, argv[0], "indexOf", index_of, 1);
  own_includes = replace(ctx, argv[0], "includes", includes, 1);
  own_split = replace(ctx, argv[0], "split", split, 2);
  return JS_UNDEFINED;
}

BINDING(search, {"install", install})
