import type * as Dispatcher from "../fetch/dispatcher";
import { GLOBAL_DISPATCHERS } from "../fetch/undici";
import type * as Fetch from "../fetch/fetch";
import type * as Forms from "../fetch/form-data";
import type * as Fields from "../fetch/headers";
import type * as Requests from "../fetch/request";
import type * as Responses from "../fetch/response";
import { lazyGlobals } from "../globals";

lazyGlobals({
  FormData: () => (require("../fetch/form-data") as typeof Forms).FormData,
  Headers: () => (require("../fetch/headers") as typeof Fields).Headers,
  Request: () => (require("../fetch/request") as typeof Requests).Request,
  Response: () => (require("../fetch/response") as typeof Responses).Response,
});

// A plain property, as many programs look for it or keep it and never call it.
Object.assign(globalThis, {
  fetch(input: unknown, init: Requests.RequestInit | undefined = undefined) {
    return (require("../fetch/fetch") as typeof Fetch).fetch(input, init);
  },
});

// The package undici takes a dispatcher that it finds here, in place of one that opens sockets.
const dispatcher = {
  dispatch(...given: Parameters<typeof Dispatcher.dispatch>) {
    return (require("../fetch/dispatcher") as typeof Dispatcher).dispatch(...given);
  },
  close: () => Promise.resolve(),
  destroy: () => Promise.resolve(),
};
for (const key of GLOBAL_DISPATCHERS) {
  Object.defineProperty(globalThis, key, { value: dispatcher, writable: true, configurable: true });
}
