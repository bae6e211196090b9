// The parts of QuickJS-ng's API that the runtime's files share. The package has no header, and the link fails
// where a signature differs from the engine's.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct JSRuntime JSRuntime;
typedef struct JSContext JSContext;
typedef uint32_t JSAtom;
typedef uint32_t JSClassID;

// A tag in the upper half, and a number or a pointer in the lower. Any other tag is part of a double.
typedef uint64_t JSValue;
enum { TAG_STRING = -7, TAG_ROPE = -6, TAG_OBJECT = -1, TAG_INT, TAG_BOOL, TAG_NULL, TAG_UNDEFINED, TAG_EXCEPTION = 6 };

#define TAGGED(tag, payload) ((JSValue)(uint32_t)(tag) << 32 | (uint32_t)(payload))
#define JS_NULL TAGGED(TAG_NULL, 0)
#define JS_UNDEFINED TAGGED(TAG_UNDEFINED, 0)
#define JS_EXCEPTION TAGGED(TAG_EXCEPTION, 0)

static inline int32_t tag_of(JSValue value) { return (int32_t)(value >> 32); }
static inline bool JS_IsException(JSValue value) { return tag_of(value) == TAG_EXCEPTION; }
static inline bool JS_IsUndefined(JSValue value) { return tag_of(value) == TAG_UNDEFINED; }
static inline bool JS_IsNull(JSValue value) { return tag_of(value) == TAG_NULL; }
static inline bool JS_IsObject(JSValue value) { return tag_of(value) == TAG_OBJECT; }
static inline bool JS_IsString(JSValue value) { return tag_of(value) == TAG_STRING || tag_of(value) == TAG_ROPE; }
static inline JSValue JS_NewBool(JSContext *, bool value) { return TAGGED(TAG_BOOL, value); }
static inline JSValue JS_NewInt32(JSContext *, int32_t value) { return TAGGED(TAG_INT, value); }

// Runtime
typedef struct {
  void *(*calloc)(void *opaque, size_t count, size_t size);
  void *(*malloc)(void *opaque, size_t size);
  void (*free)(void *opaque, void *block);
  void *(*realloc)(void *opaque, void *block, size_t size);
  size_t (*usable_size)(const void *block);
} JSMallocFunctions;
JSRuntime *JS_NewRuntime2(const JSMallocFunctions *, void *opaque);
JSContext *JS_NewContext(JSRuntime *);
JSRuntime *JS_GetRuntime(JSContext *);
void JS_SetMaxStackSize(JSRuntime *, size_t bytes);
void JS_UpdateStackTop(JSRuntime *);
void JS_SetGCThreshold(JSRuntime *, size_t bytes);
void JS_RunGC(JSRuntime *);
int JS_ExecutePendingJob(JSRuntime *, JSContext **);
typedef void JSRejectionTracker(JSContext *, JSValue promise, JSValue reason, bool is_handled, void *opaque);
void JS_SetHostPromiseRejectionTracker(JSRuntime *, JSRejectionTracker *, void *opaque);

// Code
enum { JS_EVAL_TYPE_GLOBAL = 0, JS_EVAL_TYPE_MODULE = 1, JS_EVAL_FLAG_COMPILE_ONLY = 1 << 5 };
enum { JS_READ_OBJ_BYTECODE = 1 };
JSValue JS_Eval(JSContext *, const char *source, size_t length, const char *file, int flags);
JSValue JS_EvalFunction(JSContext *, JSValue consumed);
JSValue JS_ReadObject(JSContext *, const uint8_t *, size_t length, int flags);
typedef JSValue JSCFunction(JSContext *, JSValue self, int argc, JSValue *argv);
JSValue JS_NewCFunction2(JSContext *, JSCFunction *, const char *name, int length, int kind, int magic);
JSValue JS_Call(JSContext *, JSValue function, JSValue self, int argc, JSValue *argv);
bool JS_IsFunction(JSContext *, JSValue);

// Errors
JSValue JS_Throw(JSContext *, JSValue consumed);
bool JS_HasException(JSContext *);
JSValue JS_GetException(JSContext *);
JSValue JS_ThrowPlainError(JSContext *, const char *format, ...);
JSValue JS_ThrowRangeError(JSContext *, const char *format, ...);
JSValue JS_ThrowTypeError(JSContext *, const char *format, ...);

// Values
JSValue JS_DupValue(JSContext *, JSValue);
void JS_FreeValue(JSContext *, JSValue);
JSValue JS_NewNumber(JSContext *, double);
JSValue JS_NewBigUint64(JSContext *, uint64_t);
int JS_ToBool(JSContext *, JSValue);
int JS_ToInt32(JSContext *, int32_t *, JSValue);
int JS_ToInt64(JSContext *, int64_t *, JSValue);
int JS_ToFloat64(JSContext *, double *, JSValue);

// Promises
int JS_PromiseState(JSContext *, JSValue promise);
JSValue JS_PromiseResult(JSContext *, JSValue promise);

// Strings
JSValue JS_ToString(JSContext *, JSValue);
JSValue JS_NewStringLen(JSContext *, const char *utf8, size_t length);
const char *JS_ToCStringLen2(JSContext *, size_t *length, JSValue, bool cesu8);
void JS_FreeCString(JSContext *, const char *);

// Objects. A setter consumes its value.
JSValue JS_GetGlobalObject(JSContext *);
JSValue JS_NewObject(JSContext *);
JSValue JS_NewArray(JSContext *);
int JS_GetLength(JSContext *, JSValue, int64_t *);
JSValue JS_GetPropertyStr(JSContext *, JSValue, const char *name);
JSValue JS_GetPropertyUint32(JSContext *, JSValue, uint32_t index);
int JS_SetPropertyStr(JSContext *, JSValue, const char *name, JSValue);
int JS_SetPropertyUint32(JSContext *, JSValue, uint32_t index, JSValue);

// Classes
typedef struct {
  const char *class_name;
  void (*finalizer)(JSRuntime *, JSValue);
  void *gc_mark, *call, *exotic;
} JSClassDef;
JSClassID JS_NewClassID(JSRuntime *, JSClassID *);
int JS_NewClass(JSRuntime *, JSClassID, const JSClassDef *);
JSValue JS_NewObjectClass(JSContext *, JSClassID);
int JS_SetOpaque(JSValue, void *);
void *JS_GetOpaque(JSValue, JSClassID);
void *JS_GetOpaque2(JSContext *, JSValue, JSClassID);

// Bytes
typedef void *JSReallocBytes(JSRuntime *, void *opaque, void *bytes, size_t size);
JSValue JS_NewUint8Array(JSContext *, uint8_t *, size_t length, JSReallocBytes *, void *opaque, bool is_shared);
JSValue JS_NewUint8ArrayCopy(JSContext *, const uint8_t *, size_t length);
uint8_t *JS_GetUint8Array(JSContext *, size_t *length, JSValue);
