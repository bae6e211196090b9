// multipart/form-data, both ways.

import { Buffer } from "node:buffer";

import type { Part } from "./chunks";
import type { FormEntry } from "./form-data";
import { parseParameters } from "./media-type";

const BOUNDARY_DIGITS = 12;
const UNESCAPED: Record<string, string> = { "%0A": "\n", "%0D": "\r", "%22": '"' };

const escapeName = (name: string) => name.replace(/[\n\r"]/g, encodeURIComponent);
const unescapeName = (name: string) => name.replace(/%0A|%0D|%22/g, (escape) => UNESCAPED[escape] as string);
const withCrLf = (text: string) => text.replace(/\r?\n|\r/g, "\r\n");
const malformed = () => new TypeError("Failed to parse body as FormData.");

export function encodeMultipart(entries: Iterable<FormEntry>): { parts: Part[]; type: string } {
  const digits = String(Math.floor(Math.random() * 10 ** BOUNDARY_DIGITS)).padStart(BOUNDARY_DIGITS, "0");
  const boundary = `----formdata-undici-${digits}`;
  const parts: Part[] = [];
  let text = "";
  for (const [name, value] of entries) {
    text += `--${boundary}\r\nContent-Disposition: form-data; name="${escapeName(withCrLf(name))}"`;
    if (typeof value === "string") {
      text += `\r\n\r\n${withCrLf(value)}\r\n`;
      continue;
    }
    if (value.name) text += `; filename="${escapeName(value.name)}"`;
    parts.push(Buffer.from(`${text}\r\nContent-Type: ${value.type || "application/octet-stream"}\r\n\r\n`), value);
    text = "\r\n";
  }
  parts.push(Buffer.from(`${text}--${boundary}--\r\n`));
  return { parts, type: `multipart/form-data; boundary=${boundary}` };
}

export function decodeMultipart(body: Buffer, boundary: string | undefined): FormEntry[] {
  const delimiter = `\r\n--${boundary}`;
  const first = boundary === undefined ? -1 : body.indexOf(delimiter.slice(2));
  if (first < 0) throw malformed();
  const entries: FormEntry[] = [];
  let position = first + delimiter.length - 2;
  while (body.toString("latin1", position, position + 2) !== "--") {
    const headEnd = body.indexOf("\r\n\r\n", position);
    const end = headEnd < 0 ? -1 : body.indexOf(delimiter, headEnd + 2);
    if (end < 0) throw malformed();
    entries.push(decodeEntry(body.toString("utf8", position, headEnd), body.subarray(headEnd + 4, end)));
    position = end + delimiter.length;
  }
  return entries;
}

function decodeEntry(head: string, raw: Buffer): FormEntry {
  const field = (name: string) => new RegExp(`^${name}\\s*:(.*)$`, "im").exec(head)?.[1]?.trim();
  // A backslash in a file's name escapes nothing here.
  const disposition = parseParameters(field("content-disposition")?.replaceAll("\\", "\\\\") ?? "");
  const name = disposition.get("name");
  if (name === undefined) throw malformed();
  const content = field("content-transfer-encoding") === "base64" ? Buffer.from(raw.toString(), "base64") : raw;
  const fileName = disposition.get("filename");
  if (fileName === undefined) return [unescapeName(name), content.toString()];
  const type = field("content-type") ?? "text/plain";
  return [unescapeName(name), new File([content as Uint8Array<ArrayBuffer>], unescapeName(fileName), { type })];
}
