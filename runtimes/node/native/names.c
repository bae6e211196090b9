// Looks up a name. The host answers for those that requests may go to, and has every address by then.

#include "runtime.h"

typedef int32_t Handle;

typedef struct {
  bool has_failed;
  union { Handle addresses; uint8_t code; };
} Lookup;

typedef struct {
  bool has_failed;
  struct {
    bool is_some;
    struct { bool is_v6; union { uint8_t bytes[4]; uint16_t groups[8]; }; } address;
  };
} Next;

WASI("sockets/instance-network", "instance-network") Handle wasi_network(void);
WASI("sockets/network", "[resource-drop]network") void wasi_drop_network(Handle);
WASI("sockets/ip-name-lookup", "resolve-addresses") void wasi_look_up(Handle, const char *, size_t, Lookup *);
WASI("sockets/ip-name-lookup", "[method]resolve-address-stream.resolve-next-address") void wasi_next_address(Handle, Next *);
WASI("sockets/ip-name-lookup", "[resource-drop]resolve-address-stream") void wasi_drop_addresses(Handle);

enum { NAME_UNRESOLVABLE = 18 };

FUNCTION(look_up) {
  size_t length;
  const char *name = JS_ToCStringLen2(ctx, &length, argv[0], false);
  if (!name) return JS_EXCEPTION;
  Handle network = wasi_network();
  Lookup lookup;
  wasi_look_up(network, name, length, &lookup);
  wasi_drop_network(network);
  JS_FreeCString(ctx, name);
  if (lookup.has_failed) return lookup.code == NAME_UNRESOLVABLE ? JS_NewArray(ctx) : JS_NULL;

  JSValue found = JS_NewArray(ctx);
  Next next;
  for (uint32_t count = 0; wasi_next_address(lookup.addresses, &next), !next.has_failed && next.is_some; count++) {
    JSValue parts = JS_NewArray(ctx);
    for (uint32_t i = 0; i < (next.address.is_v6 ? 8 : 4); i++) {
      JS_SetPropertyUint32(ctx, parts, i, JS_NewInt32(ctx, next.address.is_v6 ? next.address.groups[i] : next.address.bytes[i]));
    }
    JS_SetPropertyUint32(ctx, found, count, parts);
  }
  wasi_drop_addresses(lookup.addresses);
  return found;
}

BINDING(names, {"lookUp", look_up})
