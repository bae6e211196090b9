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
