// Allocation, and when cycles are collected. Everything else is freed as its last reference goes.

#include "runtime.h"

// Between two turns of the loop, cycles are collected once the heap has grown by this share of its
// lowest size, and by at least the slack.
enum { GROWTH_DIVISOR = 4, SLACK_BYTES = 1 << 20, PAGE_BYTES = 1 << 16 };
// The engine's allocator keeps a block's size, with itself and some flags, in the word before it.
enum { SIZE_FLAGS = 7 };

static size_t allocated, lowest;

// Without `volatile`, the compiler drops a read from before a block that it knows to be new.
static size_t usable_size(const void *block) {
  return block ? (((const volatile size_t *)block)[-1] & ~(size_t)SIZE_FLAGS) - sizeof(size_t) : 0;
}

// No program recovers well from this, and the host tells the author about `memory` when an instance traps.
static void *counted(void *block) {
  if (!block) __builtin_trap();
  allocated += usable_size(block);
  return block;
}

void *allocate(size_t bytes) { return counted(malloc(bytes)); }

void release(void *block) {
  allocated -= usable_size(block);
  free(block);
}

static void *reallocate(void *, void *block, size_t bytes) {
  if (bytes == 0) return release(block), NULL;
  allocated -= usable_size(block);
  return counted(realloc(block, bytes));
}

static void *allocate_zeroed(void *, size_t count, size_t size) { return counted(calloc(count, size)); }
static void *allocate_for_engine(void *, size_t bytes) { return allocate(bytes); }
static void release_for_engine(void *, void *block) { release(block); }

const JSMallocFunctions ENGINE_ALLOCATOR = {allocate_zeroed, allocate_for_engine, release_for_engine, reallocate,
                                            usable_size};

EXPORT("cabi_realloc") void *allocate_for_host(void *block, size_t old_bytes, size_t alignment, size_t bytes) {
  return bytes == 0 ? (void *)alignment : reallocate(NULL, old_bytes ? block : NULL, bytes);
}

void release_list(List list) {
  if (list.length) release(list.items);
}

static void *resize_bytes(JSRuntime *, void *, void *block, size_t bytes) { return reallocate(NULL, block, bytes); }

JSValue take_bytes(JSContext *ctx, List list) {
  return JS_NewUint8Array(ctx, list.length ? list.items : allocate(1), list.length, resize_bytes, NULL, false);
}

JSValue take_string(JSContext *ctx, List list) {
  JSValue text = JS_NewStringLen(ctx, list.items, list.length);
  release_list(list);
  return text;
}

static size_t room(size_t size) { return size / GROWTH_DIVISOR + SLACK_BYTES; }

FUNCTION(collect) {
  JSRuntime *runtime = JS_GetRuntime(ctx);
  JS_RunGC(runtime);
  lowest = allocated;
  JS_SetGCThreshold(runtime, lowest + 2 * room(lowest));
  return JS_UNDEFINED;
}

// The engine's own threshold stays high after a large buffer is freed, and lets cycles pile up to it.
FUNCTION(collect_if_grown) {
  if (allocated < lowest) lowest = allocated;
  return allocated - lowest > room(lowest) ? collect(ctx, JS_UNDEFINED, 0, argv) : JS_UNDEFINED;
}

FUNCTION(used_bytes) { return JS_NewNumber(ctx, allocated); }
FUNCTION(total_bytes) { return JS_NewNumber(ctx, (double)((uint64_t)__builtin_wasm_memory_size(0) * PAGE_BYTES)); }

BINDING(memory, {"collect", collect}, {"collectIfGrown", collect_if_grown}, {"usedBytes", used_bytes},
        {"totalBytes", total_bytes})
