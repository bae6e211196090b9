// Scripts and further global objects, for `vm`.

#include "runtime.h"

typedef int JSInterruptHandler(JSContext *, void *opaque);
void JS_SetInterruptHandler(JSRuntime *, JSInterruptHandler *, void *opaque);
void JS_FreeContext(JSContext *);
bool JS_IsUncatchableError(JSValue);

// Runs in the context that it was made in. With a third argument it only checks the syntax.
FUNCTION(run_script) {
  size_t length;
  const char *text = JS_ToCStringLen2(ctx, &length, argv[0], false);
  const char *name = JS_ToCStringLen2(ctx, NULL, argv[1], false);
  int flags = JS_ToBool(ctx, argv[2]) ? JS_EVAL_FLAG_COMPILE_ONLY : 0;
  JSValue result = text && name ? JS_Eval(ctx, text, length, name, flags) : JS_EXCEPTION;
  JS_FreeCString(ctx, text);
  JS_FreeCString(ctx, name);
  if (!flags || JS_IsException(result)) return result;
  JS_FreeValue(ctx, result);
  return JS_UNDEFINED;
}

// Gives the new context's `run_script`. The collector frees the context with the last of its functions.
FUNCTION(new_context) {
  JSContext *made = JS_NewContext(JS_GetRuntime(ctx));
  JSValue run = JS_NewCFunction2(made, run_script, "", MAX_ARGUMENTS, 0, 0);
  JS_FreeContext(made);
  return run;
}

static JSValue is_late = JS_UNDEFINED;
static JSContext *limiter;

static int should_stop(JSContext *, void *) {
  static bool is_asking;
  if (is_asking) return false;
  is_asking = true;
  JSValue answer = JS_Call(limiter, is_late, JS_UNDEFINED, 0, NULL);
  is_asking = false;
  if (JS_IsException(answer)) JS_FreeValue(limiter, JS_GetException(limiter));
  return answer == JS_NewBool(limiter, true);
}

// Calls the first function until the second gives true. Gives whether it was stopped.
FUNCTION(run_until) {
  JSValue outer = is_late;
  is_late = argv[1];
  limiter = ctx;
  JS_SetInterruptHandler(JS_GetRuntime(ctx), should_stop, NULL);
  JSValue result = JS_Call(ctx, argv[0], JS_UNDEFINED, 0, NULL);
  is_late = outer;
  if (JS_IsUndefined(outer)) JS_SetInterruptHandler(JS_GetRuntime(ctx), NULL, NULL);
  if (!JS_IsException(result)) return JS_FreeValue(ctx, result), JS_NewBool(ctx, false);
  JSValue error = JS_GetException(ctx);
  if (!JS_IsUncatchableError(error)) return JS_Throw(ctx, error);
  JS_FreeValue(ctx, error);
  return JS_NewBool(ctx, true);
}

BINDING(vm, {"runScript", run_script}, {"newContext", new_context}, {"runUntil", run_until})
