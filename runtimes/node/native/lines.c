// Cuts text at its line endings, many times faster than the engine's own searches do.

#include "runtime.h"

// Like `text.split(/\r\n?|\n/)`.
FUNCTION(split) {
  size_t length;
  const char *text = JS_ToCStringLen2(ctx, &length, argv[0], false);
  if (!text) return JS_EXCEPTION;
  JSValue lines = JS_NewArray(ctx);
  for (size_t start = 0, count = 0; start <= length;) {
    size_t end = start;
    while (end < length && text[end] != '\n' && text[end] != '\r') end++;
    JSValue line = end - start == length ? JS_DupValue(ctx, argv[0]) : JS_NewStringLen(ctx, text + start, end - start);
    JS_SetPropertyUint32(ctx, lines, count++, line);
    // The text ends in a zero, so both can be read.
    start = end + (text[end] == '\r' && text[end + 1] == '\n' ? 2 : 1);
  }
  JS_FreeCString(ctx, text);
  return lines;
}

BINDING(lines, {"split", split})
