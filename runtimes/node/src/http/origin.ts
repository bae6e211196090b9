export interface Origin {
  isTls: boolean;
  /** An IPv6 address has no brackets here. */
  host: string;
  port: number;
}

const defaultPort = (isTls: boolean) => (isTls ? 443 : 80);

export function originOf(url: URL): Origin {
  const isTls = url.protocol === "https:";
  return { isTls, host: url.hostname.replace(/^\[|\]$/g, ""), port: Number(url.port || defaultPort(isTls)) };
}

export function authorityOf({ isTls, host, port }: Origin): string {
  return (host.includes(":") ? `[${host}]` : host) + (port === defaultPort(isTls) ? "" : `:${port}`);
}

/** As the config's `http` takes it. */
export const formatOrigin = (origin: Origin): string => `${origin.isTls ? "https" : "http"}://${authorityOf(origin)}`;
