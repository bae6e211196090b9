// The parts of the engine's API that only dates and sorting use.
#pragma once

#include "runtime.h"

enum { JS_CFUNC_constructor_or_func = 4 };
typedef JSValue JSCFunctionData(JSContext *, JSValue self, int argc, JSValue *argv, int magic, JSValue *bound);
JSValue JS_NewCFunctionData(JSContext *, JSCFunctionData *, int length, int magic, int count, JSValue *bound);
JSValue JS_CallConstructor2(JSContext *, JSValue function, JSValue target, int argc, JSValue *argv);

bool JS_IsDate(JSValue);
JSValue JS_NewDate(JSContext *, double time);

const uint16_t *JS_ToCStringLenUTF16(JSContext *, size_t *length, JSValue);
void JS_FreeCStringUTF16(JSContext *, const uint16_t *);
