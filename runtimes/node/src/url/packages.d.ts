declare module "whatwg-url/lib/url-state-machine.js" {
  type UrlRecord = import("./record").UrlRecord;
  export function basicURLParse(
    input: string,
    options: { baseURL?: UrlRecord; url?: UrlRecord; stateOverride?: string },
  ): UrlRecord | null;
  export function serializeHost(host: unknown): string;
  export function setTheUsername(url: UrlRecord, username: string): void;
  export function setThePassword(url: UrlRecord, password: string): void;
}

declare module "punycode/punycode.js" {
  const punycode: typeof import("node:punycode");
  export default punycode;
}
