// The queue of promise jobs, and the hooks that the loop and AsyncLocalStorage need.

#include "runtime.h"

static JSValue on_rejection = JS_UNDEFINED, bind_handler = JS_UNDEFINED;

static void replace(JSContext *ctx, JSValue *kept, JSValue value) {
  JS_FreeValue(ctx, *kept);
  *kept = JS_DupValue(ctx, value);
}

FUNCTION(run_jobs) {
  JSRuntime *runtime = JS_GetRuntime(ctx);
  int status;
  while ((status = JS_ExecutePendingJob(runtime, &ctx)) > 0) {}
  return status < 0 ? JS_EXCEPTION : JS_UNDEFINED;
}

static void track(JSContext *ctx, JSValue promise, JSValue reason, bool is_handled, void *) {
  JSValue arguments[] = {promise, reason, JS_NewBool(ctx, is_handled)};
  // It only fails with the stack full, and then the rejection goes untracked.
  if (JS_IsException(JS_Call(ctx, on_rejection, JS_UNDEFINED, 3, arguments))) JS_FreeValue(ctx, JS_GetException(ctx));
}

FUNCTION(track_rejections) {
  replace(ctx, &on_rejection, argv[0]);
  JS_SetHostPromiseRejectionTracker(JS_GetRuntime(ctx), track, NULL);
  return JS_UNDEFINED;
}

int perform_promise_then(JSContext *, JSValue promise, JSValue handlers[2], JSValue resolvers[2]);

// Every `then` and `await` of the engine comes here: see tools/interpreter/link.js.
EXPORT("promise_then") int promise_then(JSContext *ctx, JSValue promise, JSValue handlers[2], JSValue resolvers[2]) {
  if (JS_IsUndefined(bind_handler)) return perform_promise_then(ctx, promise, handlers, resolvers);
  JSValue bound[2];
  for (int i = 0; i < 2; i++) bound[i] = JS_Call(ctx, bind_handler, JS_UNDEFINED, 1, &handlers[i]);
  bool has_failed = JS_IsException(bound[0]) || JS_IsException(bound[1]);
  int status = has_failed ? -1 : perform_promise_then(ctx, promise, bound, resolvers);
  for (int i = 0; i < 2; i++) JS_FreeValue(ctx, bound[i]);
  return status;
}

FUNCTION(bind_handlers) {
  replace(ctx, &bind_handler, argv[0]);
  return JS_UNDEFINED;
}

BINDING(promises, {"runJobs", run_jobs}, {"trackRejections", track_rejections}, {"bindHandlers", bind_handlers})
