import { promised } from "../../fs/later";
import { lookup, members } from "../../net/lookup";

export default {
  lookup: (hostname: unknown, options?: unknown) => promised(() => lookup(hostname, options)),
  ...members((query) => (name: unknown, options?: unknown) => promised(() => query(name, options))),
};
