// The engine's life: `prepare` runs the runtime's bundle before the snapshot, and `run` starts the program.

#include "runtime.h"

// A program may use this much of the stack in memory, which the host's own 16 MiB must outlast: see
// tools/interpreter/frames.js. The spare part is for the work of throwing the RangeError.
enum { STACK_BYTES = 2560 << 10, SPARE_STACK_BYTES = 256 << 10 };

Binding *bindings;
bool has_started;

static JSContext *context;
static JSValue main_function;

void __wasm_call_ctors(void);
void set_stack_pointer(void *);

static JSValue all_bindings(JSContext *ctx) {
  JSValue all = JS_NewObject(ctx);
  for (const Binding *binding = bindings; binding; binding = binding->next) {
    JSValue object = JS_NewObject(ctx);
    for (const Member *member = binding->members; member->name; member++) {
      JSValue function = JS_NewCFunction2(ctx, member->function, member->name, MAX_ARGUMENTS, 0, 0);
      JS_SetPropertyStr(ctx, object, member->name, function);
    }
    JS_SetPropertyStr(ctx, all, binding->name, object);
  }
  return all;
}

static void print_line(JSContext *ctx, JSValue value) {
  size_t length;
  const char *text = JS_ToCStringLen2(ctx, &length, value, false);
  if (!text) return;
  write_to_stderr(text, length);
  write_to_stderr("\n", 1);
}

// Only a fault of the runtime gets here: it reports a program's errors itself.
static bool has_failed(JSContext *ctx, JSValue result) {
  if (!JS_IsException(result)) return false;
  JSValue error = JS_GetException(ctx);
  print_line(ctx, error);
  print_line(ctx, JS_GetPropertyStr(ctx, error, "stack"));
  return true;
}

// `bytecode` gives a function that takes the bindings and gives the one to run.
EXPORT("prepare") bool prepare(uint8_t *bytecode, size_t length) {
  __wasm_call_ctors();
  JSRuntime *runtime = JS_NewRuntime2(&ENGINE_ALLOCATOR, NULL);
  JSContext *ctx = context = JS_NewContext(runtime);

  JSValue code = JS_ReadObject(ctx, bytecode, length, JS_READ_OBJ_BYTECODE);
  memset(bytecode, 0, length);
  release(bytecode);
  if (has_failed(ctx, code)) return false;
  JSValue bundle = JS_EvalFunction(ctx, code), natives = all_bindings(ctx);
  if (has_failed(ctx, bundle)) return false;
  main_function = JS_Call(ctx, bundle, JS_UNDEFINED, 1, &natives);
  return !has_failed(ctx, main_function);
}

[[gnu::noinline]] static bool start(void) {
  has_started = true;
  JS_UpdateStackTop(JS_GetRuntime(context));
  JS_SetMaxStackSize(JS_GetRuntime(context), STACK_BYTES);
  return has_failed(context, JS_Call(context, main_function, JS_UNDEFINED, 0, NULL));
}

// The engine's own stack is too small for a program. A larger one in the snapshot would be so many zeros to load.
EXPORT("wasi:cli/run@0.2.0#run") bool run(void) {
  char *stack = malloc(SPARE_STACK_BYTES + STACK_BYTES);
  if (!stack) __builtin_trap();
  set_stack_pointer(stack + SPARE_STACK_BYTES + STACK_BYTES);
  return start();
}
