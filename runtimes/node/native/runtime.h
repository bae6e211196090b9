// What the files of this folder share.
#pragma once

#include "engine.h"

// The engine's C library serves these headers, as far as it exports their functions.
#include <stdlib.h>
#include <string.h>

// Declares a function of a WASI interface, as the canonical ABI flattens it.
#define WASI(interface, name) __attribute__((import_module("wasi:" interface "@0.2.0"), import_name(name)))
// Defines a function that the engine, the host or the snapshot's maker calls.
#define EXPORT(name) __attribute__((export_name(name)))

// A string or a list from WASI. Its items are in a block from `allocate`, unless it is empty.
typedef struct {
  void *items;
  size_t length;
} List;

// Like `malloc` and `free`, but the block counts towards the next collection, and a lack of memory ends the instance.
void *allocate(size_t bytes);
void release(void *block);
void release_list(List);
// Each of these takes over the list's block.
JSValue take_bytes(JSContext *, List);
JSValue take_string(JSContext *, List);

extern const JSMallocFunctions ENGINE_ALLOCATOR;

void fill_random(uint8_t *bytes, size_t length);
void write_to_stderr(const char *text, size_t length);
// False while the snapshot is made, when nothing of WASI can be called.
extern bool has_started;

// Defines a function for JavaScript. `argv` has at least this many values, the missing ones undefined.
enum { MAX_ARGUMENTS = 8 };
#define FUNCTION(name) \
  static JSValue name([[maybe_unused]] JSContext *ctx, JSValue, int, [[maybe_unused]] JSValue *argv)

// For an argument that the runtime's own code has checked to be a number.
static inline int32_t int_of(JSContext *ctx, JSValue value) {
  int32_t number = (int32_t)value;
  if (tag_of(value) != TAG_INT) JS_ToInt32(ctx, &number, value);
  return number;
}

static inline double double_of(JSContext *ctx, JSValue value) {
  double number = 0;
  JS_ToFloat64(ctx, &number, value);
  return number;
}

// An object that owns `block`. The first one defines their class, and sets `id`.
static inline JSValue new_owner(JSContext *ctx, JSClassID *id, JSClassDef definition, void *block) {
  JSRuntime *runtime = JS_GetRuntime(ctx);
  if (!*id) JS_NewClass(runtime, JS_NewClassID(runtime, id), &definition);
  JSValue object = JS_NewObjectClass(ctx, *id);
  JS_SetOpaque(object, block);
  return object;
}

typedef struct {
  const char *name;
  JSCFunction *function;
} Member;

typedef struct Binding {
  const char *name;
  const Member *members;
  struct Binding *next;
} Binding;

extern Binding *bindings;

// Makes these `{"name", function}` pairs what `binding("NAME")` gives in src/native.
#define BINDING(NAME, ...)                                        \
  [[gnu::constructor]] static void register_##NAME(void) {        \
    static const Member members[] = {__VA_ARGS__, {NULL, NULL}};  \
    static Binding binding = {#NAME, members, NULL};              \
    binding.next = bindings;                                      \
    bindings = &binding;                                          \
  }
