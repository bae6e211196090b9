declare module "readable-stream/lib/stream.js" {
  import Stream from "node:stream";
  export default Stream;
}

declare module "readable-stream/lib/ours/errors.js" {
  const errors: { codes: Record<string, new (...args: unknown[]) => Error>; AbortError: unknown };
  export default errors;
}
