// Loads bytecode and ES modules. src/loader decides what each specifier means.

#include "runtime.h"

enum { TAG_MODULE = -3 };

typedef struct JSModuleDef JSModuleDef;
typedef char *JSModuleNormalizer(JSContext *, const char *importer, const char *specifier, void *opaque);
typedef JSModuleDef *JSModuleLoader(JSContext *, const char *name, void *opaque);
typedef void JSDynamicImporter(JSContext *, const char *importer, const char *specifier, JSValue token,
                               JSValue attributes, void *opaque);
void JS_SetModuleLoaderFunc(JSRuntime *, JSModuleNormalizer *, JSModuleLoader *, void *opaque);
void JS_SetDynamicImportFunc(JSRuntime *, JSDynamicImporter *, void *opaque);
int JS_FinishDynamicImport(JSContext *, JSValue token, JSValue promise, JSValue exception);
JSModuleDef *JS_NewCModule(JSContext *, const char *name, int (*evaluate)(JSContext *, JSModuleDef *));
int JS_AddModuleExport(JSContext *, JSModuleDef *, const char *name);
int JS_SetModuleExport(JSContext *, JSModuleDef *, const char *name, JSValue consumed);
int JS_SetModulePrivateValue(JSContext *, JSModuleDef *, JSValue consumed);
JSValue JS_GetModulePrivateValue(JSContext *, JSModuleDef *);
JSValue JS_GetModuleNamespace(JSContext *, JSModuleDef *);
JSValue JS_GetImportMeta(JSContext *, JSModuleDef *);
int JS_ResolveModule(JSContext *, JSValue);
char *js_strdup(JSContext *, const char *);

static JSContext *main_context;
static JSValue name_of, load, import_later;

// A module lasts as long as its context, so JavaScript holds its bare address.
static JSModuleDef *module_of(JSValue handle) { return (JSModuleDef *)(uintptr_t)(uint32_t)handle; }
static JSValue handle_of(JSContext *ctx, JSModuleDef *module) { return JS_NewInt32(ctx, (int32_t)(uintptr_t)module); }

static JSValue call_with_texts(JSContext *ctx, JSValue function, const char *first, const char *second) {
  JSValue texts[] = {JS_NewStringLen(ctx, first, strlen(first)), JS_NewStringLen(ctx, second, strlen(second))};
  JSValue result = JS_Call(ctx, function, JS_UNDEFINED, 2, texts);
  JS_FreeValue(ctx, texts[0]);
  JS_FreeValue(ctx, texts[1]);
  return result;
}

static char *normalize(JSContext *ctx, const char *importer, const char *specifier, void *) {
  JSValue name = call_with_texts(ctx, name_of, importer, specifier);
  if (JS_IsException(name)) return NULL;
  const char *text = JS_ToCStringLen2(ctx, NULL, name, false);
  char *copy = text ? js_strdup(ctx, text) : NULL;
  JS_FreeCString(ctx, text);
  JS_FreeValue(ctx, name);
  return copy;
}

static JSModuleDef *load_named(JSContext *ctx, const char *name, void *) {
  JSValue handle = call_with_texts(ctx, load, name, "");
  return JS_IsException(handle) ? NULL : module_of(handle);
}

static void import_dynamically(JSContext *ctx, const char *importer, const char *specifier, JSValue token, JSValue,
                               void *) {
  JSValue promise = ctx == main_context ? call_with_texts(ctx, import_later, importer ? importer : "", specifier)
                                        : JS_ThrowTypeError(ctx, "A dynamic import callback was not specified.");
  JS_FinishDynamicImport(ctx, token, promise, JS_IsException(promise) ? JS_GetException(ctx) : JS_UNDEFINED);
}

FUNCTION(set_hooks) {
  main_context = ctx;
  name_of = JS_DupValue(ctx, argv[0]);
  load = JS_DupValue(ctx, argv[1]);
  import_later = JS_DupValue(ctx, argv[2]);
  JS_SetModuleLoaderFunc(JS_GetRuntime(ctx), normalize, load_named, NULL);
  JS_SetDynamicImportFunc(JS_GetRuntime(ctx), import_dynamically, NULL);
  return JS_UNDEFINED;
}

// A script is run, and gives its value. A module gives its handle.
static JSValue finish(JSContext *ctx, JSValue code) {
  if (JS_IsException(code)) return code;
  if (tag_of(code) != TAG_MODULE) return JS_EvalFunction(ctx, code);
  JS_FreeValue(ctx, code);
  return handle_of(ctx, module_of(code));
}

FUNCTION(from_bytecode) {
  size_t length;
  const uint8_t *bytes = JS_GetUint8Array(ctx, &length, argv[0]);
  return bytes ? finish(ctx, JS_ReadObject(ctx, bytes, length, JS_READ_OBJ_BYTECODE)) : JS_EXCEPTION;
}

FUNCTION(from_text) {
  size_t length;
  const char *text = JS_ToCStringLen2(ctx, &length, argv[0], false);
  const char *name = JS_ToCStringLen2(ctx, NULL, argv[1], false);
  int type = JS_ToBool(ctx, argv[2]) ? JS_EVAL_TYPE_MODULE : JS_EVAL_TYPE_GLOBAL;
  JSValue code = text && name ? JS_Eval(ctx, text, length, name, type | JS_EVAL_FLAG_COMPILE_ONLY) : JS_EXCEPTION;
  JS_FreeCString(ctx, text);
  JS_FreeCString(ctx, name);
  return finish(ctx, code);
}

// Declares each name, or sets it if there are values.
static int each_export(JSContext *ctx, JSModuleDef *module, JSValue names, JSValue values) {
  int64_t count = 0;
  int status = JS_GetLength(ctx, names, &count);
  for (uint32_t index = 0; status == 0 && index < count; index++) {
    JSValue item = JS_GetPropertyUint32(ctx, names, index);
    const char *name = JS_ToCStringLen2(ctx, NULL, item, false);
    if (!name) status = -1;
    else if (JS_IsUndefined(values)) status = JS_AddModuleExport(ctx, module, name);
    else status = JS_SetModuleExport(ctx, module, name, JS_GetPropertyUint32(ctx, values, index));
    JS_FreeCString(ctx, name);
    JS_FreeValue(ctx, item);
  }
  return status;
}

static int fill_exports(JSContext *ctx, JSModuleDef *module) {
  JSValue maker = JS_GetModulePrivateValue(ctx, module);
  JSValue names = JS_GetPropertyStr(ctx, maker, "names"), make = JS_GetPropertyStr(ctx, maker, "values");
  JSValue values = JS_Call(ctx, make, JS_UNDEFINED, 0, NULL);
  int status = JS_IsException(values) ? -1 : each_export(ctx, module, names, values);
  JSValue used[] = {maker, names, make, values};
  for (int index = 0; index < 4; index++) JS_FreeValue(ctx, used[index]);
  return status;
}

FUNCTION(from_values) {
  const char *name = JS_ToCStringLen2(ctx, NULL, argv[0], false);
  JSModuleDef *module = name ? JS_NewCModule(ctx, name, fill_exports) : NULL;
  JS_FreeCString(ctx, name);
  if (!module) return JS_EXCEPTION;
  JS_SetModulePrivateValue(ctx, module, JS_DupValue(ctx, argv[1]));
  JSValue names = JS_GetPropertyStr(ctx, argv[1], "names");
  int status = each_export(ctx, module, names, JS_UNDEFINED);
  JS_FreeValue(ctx, names);
  return status < 0 ? JS_EXCEPTION : handle_of(ctx, module);
}

FUNCTION(set_export) {
  return each_export(ctx, module_of(argv[0]), argv[1], argv[2]) < 0 ? JS_EXCEPTION : JS_UNDEFINED;
}

FUNCTION(load_imports) { return JS_ResolveModule(ctx, TAGGED(TAG_MODULE, argv[0])) < 0 ? JS_EXCEPTION : JS_UNDEFINED; }
FUNCTION(evaluate) { return JS_EvalFunction(ctx, JS_DupValue(ctx, TAGGED(TAG_MODULE, argv[0]))); }
FUNCTION(namespace_of) { return JS_GetModuleNamespace(ctx, module_of(argv[0])); }
FUNCTION(meta_of) { return JS_GetImportMeta(ctx, module_of(argv[0])); }

FUNCTION(state_of) { return JS_NewInt32(ctx, JS_PromiseState(ctx, argv[0])); }
FUNCTION(result_of) { return JS_PromiseResult(ctx, argv[0]); }

BINDING(modules, {"setHooks", set_hooks}, {"fromBytecode", from_bytecode}, {"fromText", from_text},
        {"fromValues", from_values}, {"setExports", set_export}, {"loadImports", load_imports}, {"evaluate", evaluate},
        {"namespaceOf", namespace_of}, {"metaOf", meta_of}, {"stateOf", state_of}, {"resultOf", result_of})
