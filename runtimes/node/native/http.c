// Outgoing requests of wasi:http. Their streams and pollables are those of io.c.

#include "runtime.h"

typedef int32_t Handle;

enum { SCHEME_HTTP, SCHEME_HTTPS };
enum { METHOD_OTHER = 9, INTERNAL_ERROR = 38 };

typedef struct {
  uint8_t kind;
  union {
    struct {
      bool has_text;
      List text;
    } internal;
    uint64_t largest_payload[3];
  };
} ErrorCode;

typedef struct {
  bool has_failed;
  Handle handle;
} HandleResult;

typedef struct {
  bool has_failed;
  union {
    Handle handle;
    ErrorCode code;
  };
} Outcome;

typedef struct {
  bool has_come;
  struct {
    bool was_taken;
    Outcome outcome;
  } once;
} Arrival;

typedef struct {
  List name, value;
} Field;

#define TYPES(name) WASI("http/types", name)
TYPES("[constructor]fields") Handle wasi_new_fields(void);
TYPES("[method]fields.append") void wasi_append_field(Handle, const void *, size_t, const void *, size_t, uint8_t result[2]);
TYPES("[method]fields.entries") void wasi_field_entries(Handle, List *);
TYPES("[resource-drop]fields") void wasi_drop_fields(Handle);
TYPES("[constructor]outgoing-request") Handle wasi_new_request(Handle fields);
TYPES("[method]outgoing-request.set-method") int wasi_set_method(Handle, int kind, const void *, size_t);
TYPES("[method]outgoing-request.set-scheme") int wasi_set_scheme(Handle, int is_some, int kind, const void *, size_t);
TYPES("[method]outgoing-request.set-authority") int wasi_set_authority(Handle, int is_some, const void *, size_t);
TYPES("[method]outgoing-request.set-path-with-query") int wasi_set_target(Handle, int is_some, const void *, size_t);
TYPES("[method]outgoing-request.body") void wasi_request_body(Handle, HandleResult *);
TYPES("[resource-drop]outgoing-request") void wasi_drop_request(Handle);
TYPES("[method]outgoing-body.write") void wasi_upload_stream(Handle, HandleResult *);
TYPES("[static]outgoing-body.finish") void wasi_finish_upload(Handle, int has_trailers, Handle trailers, Outcome *);
TYPES("[resource-drop]outgoing-body") void wasi_drop_upload(Handle);
TYPES("[method]future-incoming-response.subscribe") Handle wasi_subscribe_future(Handle);
TYPES("[method]future-incoming-response.get") void wasi_get_response(Handle, Arrival *);
TYPES("[resource-drop]future-incoming-response") void wasi_drop_future(Handle);
TYPES("[method]incoming-response.status") int wasi_status(Handle);
TYPES("[method]incoming-response.headers") Handle wasi_response_fields(Handle);
TYPES("[method]incoming-response.consume") void wasi_response_body(Handle, HandleResult *);
TYPES("[resource-drop]incoming-response") void wasi_drop_response(Handle);
TYPES("[method]incoming-body.stream") void wasi_download_stream(Handle, HandleResult *);
TYPES("[resource-drop]incoming-body") void wasi_drop_download(Handle);
WASI("http/outgoing-handler", "handle") void wasi_send(Handle request, int has_options, Handle options, Outcome *);

// Of a string whose characters are all below 256.
static List latin1_of(JSContext *ctx, JSValue string) {
  size_t size = 0, length = 0;
  const uint8_t *utf8 = (const uint8_t *)JS_ToCStringLen2(ctx, &size, string, false);
  uint8_t *bytes = size ? allocate(size) : NULL;
  for (size_t i = 0; i < size; i++) {
    uint8_t lead = utf8[i];
    bytes[length++] = lead < 0x80 ? lead : (uint8_t)(lead << 6 | (utf8[++i] & 0x3f));
  }
  JS_FreeCString(ctx, (const char *)utf8);
  return (List){bytes, length};
}

static List latin1_at(JSContext *ctx, JSValue array, uint32_t index) {
  JSValue string = JS_GetPropertyUint32(ctx, array, index);
  List bytes = latin1_of(ctx, string);
  JS_FreeValue(ctx, string);
  return bytes;
}

static JSValue take_latin1(JSContext *ctx, List bytes) {
  if (!bytes.length) return take_string(ctx, bytes);
  uint8_t *utf8 = allocate(2 * bytes.length);
  size_t size = 0;
  for (size_t i = 0; i < bytes.length; i++) {
    uint8_t byte = ((uint8_t *)bytes.items)[i];
    if (byte >= 0x80) utf8[size++] = 0xc0 | byte >> 6;
    utf8[size++] = byte < 0x80 ? byte : byte & 0xbf;
  }
  release_list(bytes);
  return take_string(ctx, (List){utf8, size});
}

static void set_int(JSContext *ctx, JSValue object, const char *name, int32_t number) {
  JS_SetPropertyStr(ctx, object, name, JS_NewInt32(ctx, number));
}

static JSValue take_error(JSContext *ctx, ErrorCode code) {
  JSValue error = JS_NewObject(ctx);
  set_int(ctx, error, "kind", code.kind);
  if (code.kind == INTERNAL_ERROR && code.internal.has_text) {
    JS_SetPropertyStr(ctx, error, "text", take_string(ctx, code.internal.text));
  }
  return error;
}

static JSValue body_with(JSContext *ctx, Handle body, void (*open_stream)(Handle, HandleResult *)) {
  HandleResult stream;
  open_stream(body, &stream);
  JSValue handles = JS_NewObject(ctx);
  set_int(ctx, handles, "body", body);
  set_int(ctx, handles, "stream", stream.handle);
  return handles;
}

static bool append_fields(JSContext *ctx, Handle fields, JSValue names_and_values) {
  int64_t count = 0;
  JS_GetLength(ctx, names_and_values, &count);
  uint8_t result[2] = {};
  for (uint32_t i = 0; i < count && !result[0]; i += 2) {
    List name = latin1_at(ctx, names_and_values, i), value = latin1_at(ctx, names_and_values, i + 1);
    wasi_append_field(fields, name.items, name.length, value.items, value.length, result);
    release_list(name);
    release_list(value);
  }
  return !result[0];
}

FUNCTION(new_request) {
  Handle fields = wasi_new_fields();
  if (!append_fields(ctx, fields, argv[4])) return wasi_drop_fields(fields), JS_NULL;
  Handle request = wasi_new_request(fields);
  List method = latin1_of(ctx, argv[0]), authority = latin1_of(ctx, argv[2]), target = latin1_of(ctx, argv[3]);
  bool has_failed = wasi_set_method(request, METHOD_OTHER, method.items, method.length) ||
                    wasi_set_scheme(request, true, JS_ToBool(ctx, argv[1]) ? SCHEME_HTTPS : SCHEME_HTTP, NULL, 0) ||
                    wasi_set_authority(request, true, authority.items, authority.length) ||
                    wasi_set_target(request, true, target.items, target.length);
  release_list(method);
  release_list(authority);
  release_list(target);
  return has_failed ? (wasi_drop_request(request), JS_NULL) : JS_NewInt32(ctx, request);
}

FUNCTION(open_upload) {
  HandleResult body;
  wasi_request_body(int_of(ctx, argv[0]), &body);
  return body.has_failed ? JS_NULL : body_with(ctx, body.handle, wasi_upload_stream);
}

// If it fails, the host breaks the request off, and the response says so.
FUNCTION(finish_upload) {
  Outcome outcome;
  wasi_finish_upload(int_of(ctx, argv[0]), false, 0, &outcome);
  return JS_UNDEFINED;
}

FUNCTION(send_request) {
  Outcome outcome;
  wasi_send(int_of(ctx, argv[0]), false, 0, &outcome);
  return outcome.has_failed ? take_error(ctx, outcome.code) : JS_NewInt32(ctx, outcome.handle);
}

static JSValue fields_of(JSContext *ctx, Handle response) {
  Handle fields = wasi_response_fields(response);
  List entries;
  wasi_field_entries(fields, &entries);
  wasi_drop_fields(fields);
  JSValue pairs = JS_NewArray(ctx);
  for (uint32_t i = 0; i < entries.length; i++) {
    Field field = ((Field *)entries.items)[i];
    JSValue pair = JS_NewArray(ctx);
    JS_SetPropertyUint32(ctx, pair, 0, take_string(ctx, field.name));
    JS_SetPropertyUint32(ctx, pair, 1, take_latin1(ctx, field.value));
    JS_SetPropertyUint32(ctx, pairs, i, pair);
  }
  release_list(entries);
  return pairs;
}

FUNCTION(take_response) {
  Arrival arrival;
  wasi_get_response(int_of(ctx, argv[0]), &arrival);
  if (!arrival.has_come || arrival.once.was_taken) return JS_ThrowPlainError(ctx, "no response is waiting");
  Outcome outcome = arrival.once.outcome;
  if (outcome.has_failed) return take_error(ctx, outcome.code);
  HandleResult body;
  wasi_response_body(outcome.handle, &body);
  JSValue response = body_with(ctx, body.handle, wasi_download_stream);
  set_int(ctx, response, "status", wasi_status(outcome.handle));
  JS_SetPropertyStr(ctx, response, "fields", fields_of(ctx, outcome.handle));
  wasi_drop_response(outcome.handle);
  return response;
}

FUNCTION(subscribe) { return JS_NewInt32(ctx, wasi_subscribe_future(int_of(ctx, argv[0]))); }
FUNCTION(drop_request) { return wasi_drop_request(int_of(ctx, argv[0])), JS_UNDEFINED; }
FUNCTION(drop_upload) { return wasi_drop_upload(int_of(ctx, argv[0])), JS_UNDEFINED; }
FUNCTION(drop_future) { return wasi_drop_future(int_of(ctx, argv[0])), JS_UNDEFINED; }
FUNCTION(drop_download) { return wasi_drop_download(int_of(ctx, argv[0])), JS_UNDEFINED; }

BINDING(http, {"newRequest", new_request}, {"openUpload", open_upload}, {"finishUpload", finish_upload},
        {"send", send_request}, {"subscribe", subscribe}, {"takeResponse", take_response},
        {"dropRequest", drop_request}, {"dropUpload", drop_upload}, {"dropFuture", drop_future},
        {"dropDownload", drop_download})
