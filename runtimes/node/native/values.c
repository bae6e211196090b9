// What the engine knows about a value and the language hides.

#include "runtime.h"

JSClassID JS_GetClassID(JSValue);
JSValue JS_GetProxyTarget(JSContext *, JSValue proxy);
JSValue JS_GetProxyHandler(JSContext *, JSValue proxy);

// The engine's own layout of an iterator over a Map or a Set. tests/node/probes/inspect.js notices a change.
typedef struct {
  JSValue collection;
  int kind;
  void *position;
} CollectionIterator;

// Consumes the items.
static JSValue tuple(JSContext *ctx, const JSValue *items, uint32_t count) {
  JSValue array = JS_NewArray(ctx);
  for (uint32_t i = 0; i < count; i++) JS_SetPropertyUint32(ctx, array, i, items[i]);
  return array;
}

FUNCTION(class_id) { return JS_NewInt32(ctx, JS_GetClassID(argv[0])); }

FUNCTION(promise_details) {
  return tuple(ctx, (JSValue[]){JS_NewInt32(ctx, JS_PromiseState(ctx, argv[0])), JS_PromiseResult(ctx, argv[0])}, 2);
}

FUNCTION(proxy_details) {
  JSValue target = JS_GetProxyTarget(ctx, argv[0]);
  return JS_IsException(target) ? target : tuple(ctx, (JSValue[]){target, JS_GetProxyHandler(ctx, argv[0])}, 2);
}

FUNCTION(iterator_details) {
  const CollectionIterator *iterator = JS_GetOpaque(argv[0], JS_GetClassID(argv[0]));
  JSValue details[] = {JS_DupValue(ctx, iterator->collection), JS_NewInt32(ctx, iterator->kind),
                       JS_NewBool(ctx, iterator->position)};
  return tuple(ctx, details, 3);
}

BINDING(values, {"classId", class_id}, {"promiseDetails", promise_details}, {"proxyDetails", proxy_details},
        {"iteratorDetails", iterator_details})
