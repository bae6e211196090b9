// The URLs that `fetch` answers without a server.

import { Buffer, resolveObjectURL } from "node:buffer";

import { Body } from "./body";
import type { Part } from "./chunks";
import { HeaderList } from "./header-list";
import { formatMediaType, parseMediaType } from "./media-type";

const BASE64_MARK = /; *base64$/i;
const DEFAULT_DATA_TYPE = "text/plain;charset=US-ASCII";

/** Throws the cause of a failed `fetch`. The URL has no fragment. */
export function fetchLocally(url: string, method: string): { headers: HeaderList; body: Body } {
  if (url.startsWith("data:")) return readData(url);
  if (url.startsWith("about:")) throw new Error("about scheme is not supported");
  if (url.startsWith("file:")) throw new Error("not implemented... yet...");
  if (!url.startsWith("blob:")) throw new Error("unknown scheme");
  const blob = resolveObjectURL(url) as Blob | undefined;
  if (!blob || method !== "GET") throw new Error("invalid method");
  const headers = HeaderList.of([
    ["content-length", String(blob.size)],
    ["content-type", blob.type],
  ]);
  return { headers, body: new Body([blob]) };
}

function readData(url: string): { headers: HeaderList; body: Body } {
  const comma = url.indexOf(",");
  const label = url.slice("data:".length, comma).trim();
  const content = comma < 0 ? null : decodeData(url.slice(comma + 1), BASE64_MARK.test(label));
  if (!content) throw new Error("failed to fetch the data URL");
  const type = parseMediaType(label.replace(BASE64_MARK, "").replace(/^;/, "text/plain;"));
  const headers = HeaderList.of([["Content-Type", type ? formatMediaType(type) : DEFAULT_DATA_TYPE]]);
  return { headers, body: new Body([content]) };
}

function decodeData(text: string, isBase64: boolean): Part | null {
  const toByte = (escape: string) => String.fromCharCode(parseInt(escape.slice(1), 16));
  const bytes = text.includes("%") ? text.replace(/%[\da-f]{2}/gi, toByte) : text;
  try {
    return Buffer.from(isBase64 ? atob(bytes) : bytes, "latin1");
  } catch {
    return null;
  }
}
