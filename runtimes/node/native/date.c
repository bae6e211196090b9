// The parts of `Date` that involve local time. The engine's own round offsets to minutes, are an hour out near a change
// of the clocks, and read other strings than V8's. These move the time by the offset, and let the engine's UTC methods
// do the rest.

#include "text.h"
#include "zone.h"

static JSValue engine_date, engine_utc, get_time, set_time, to_primitive;

// Takes over the number. False if it is an exception.
static bool take_double(JSContext *ctx, JSValue value, double *number) {
  bool is_number = !JS_IsException(value) && JS_ToFloat64(ctx, number, value) == 0;
  JS_FreeValue(ctx, value);
  return is_number;
}

static bool time_of(JSContext *ctx, JSValue date, double *time) {
  if (!JS_IsDate(date)) return JS_ThrowTypeError(ctx, "this is not a Date object."), false;
  return take_double(ctx, JS_Call(ctx, get_time, date, 0, NULL), time);
}

// A new date whose UTC fields are this one's local fields.
static JSValue wall_of(JSContext *ctx, JSValue date) {
  double time;
  if (!time_of(ctx, date, &time)) return JS_EXCEPTION;
  return JS_NewDate(ctx, time == time ? time + local_offset(time) : time);
}

static JSValue call_on_wall(JSContext *ctx, JSValue date, int argc, JSValue *argv, int, JSValue *utc_method) {
  JSValue wall = wall_of(ctx, date);
  if (JS_IsException(wall)) return wall;
  JSValue result = JS_Call(ctx, *utc_method, wall, argc, argv);
  JS_FreeValue(ctx, wall);
  return result;
}

static JSValue set_on_wall(JSContext *ctx, JSValue date, int argc, JSValue *argv, int, JSValue *utc_method) {
  double wall;
  if (!take_double(ctx, call_on_wall(ctx, date, argc, argv, 0, utc_method), &wall)) return JS_EXCEPTION;
  JSValue time = JS_NewNumber(ctx, time_from_wall(wall));
  return JS_Call(ctx, set_time, date, 1, &time);
}

static JSValue get_timezone_offset(JSContext *ctx, JSValue date, int, JSValue *) {
  double time;
  if (!time_of(ctx, date, &time)) return JS_EXCEPTION;
  return JS_NewNumber(ctx, time == time ? (int32_t)(-local_offset(time) / (60 * SECOND_MS)) : time);
}

FUNCTION(parse) {
  size_t length;
  const uint16_t *text = JS_ToCStringLenUTF16(ctx, &length, argv[0]);
  if (!text) return JS_EXCEPTION;
  double time = parse_date(text, length);
  JS_FreeCStringUTF16(ctx, text);
  return JS_NewNumber(ctx, time);
}

// What the engine's constructor should get in place of this one argument.
static JSValue time_from_value(JSContext *ctx, JSValue value) {
  bool is_ready = !JS_IsObject(value) || JS_IsDate(value);
  JSValue primitive = is_ready ? JS_DupValue(ctx, value) : JS_Call(ctx, to_primitive, JS_UNDEFINED, 1, &value);
  if (!JS_IsString(primitive)) return primitive;
  JSValue time = parse(ctx, JS_UNDEFINED, 1, &primitive);
  JS_FreeValue(ctx, primitive);
  return time;
}

static JSValue time_from_fields(JSContext *ctx, int argc, JSValue *argv) {
  double wall;
  if (!take_double(ctx, JS_Call(ctx, engine_utc, JS_UNDEFINED, argc, argv), &wall)) return JS_EXCEPTION;
  return JS_NewNumber(ctx, time_from_wall(wall));
}

static JSValue now_as_text(JSContext *ctx) {
  JSValue now = JS_CallConstructor2(ctx, engine_date, engine_date, 0, NULL);
  JSValue text = JS_ToString(ctx, now);
  JS_FreeValue(ctx, now);
  return text;
}

static JSValue construct(JSContext *ctx, JSValue target, int argc, JSValue *argv) {
  if (JS_IsUndefined(target)) return now_as_text(ctx);
  if (argc == 0) return JS_CallConstructor2(ctx, engine_date, target, 0, NULL);
  JSValue time = argc == 1 ? time_from_value(ctx, argv[0]) : time_from_fields(ctx, argc, argv);
  if (JS_IsException(time)) return time;
  JSValue date = JS_CallConstructor2(ctx, engine_date, target, 1, &time);
  JS_FreeValue(ctx, time);
  return date;
}

FUNCTION(js_make) {
  engine_date = JS_DupValue(ctx, argv[0]);
  to_primitive = JS_DupValue(ctx, argv[1]);
  engine_utc = JS_GetPropertyStr(ctx, engine_date, "UTC");
  JSValue prototype = JS_GetPropertyStr(ctx, engine_date, "prototype");
  get_time = JS_GetPropertyStr(ctx, prototype, "getTime");
  set_time = JS_GetPropertyStr(ctx, prototype, "setTime");
  JS_FreeValue(ctx, prototype);

  JSValue made = JS_NewObject(ctx);
  JS_SetPropertyStr(ctx, made, "Date", JS_NewCFunction2(ctx, construct, "Date", 7, JS_CFUNC_constructor_or_func, 0));
  JS_SetPropertyStr(ctx, made, "parse", JS_NewCFunction2(ctx, parse, "parse", 1, 0, 0));
  const char *name = "getTimezoneOffset";
  JS_SetPropertyStr(ctx, made, name, JS_NewCFunction2(ctx, get_timezone_offset, name, 0, 0, 0));
  return made;
}

FUNCTION(js_local_getter) { return JS_NewCFunctionData(ctx, call_on_wall, 0, 0, 1, argv); }

FUNCTION(js_local_setter) { return JS_NewCFunctionData(ctx, set_on_wall, 1, 0, 1, argv); }

BINDING(date, {"make", js_make}, {"localGetter", js_local_getter}, {"localSetter", js_local_setter})
