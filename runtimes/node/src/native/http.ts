import { binding } from "./binding";

/** The stream is dropped before the body. */
export interface BodyHandles {
  body: number;
  stream: number;
}

export interface ErrorCode {
  /** The index of the case in `error-code` of wit/http.wit. */
  kind: number;
  text?: string;
}

/** A character of a request's or a response's strings is one byte. */
export const http = binding<{
  /** Null if any part is not valid. `fields` alternates names and values. */
  newRequest(method: string, isTls: boolean, authority: string, target: string, fields: string[]): number | null;
  /** Null if the request's Content-Length is not valid. */
  openUpload(request: number): BodyHandles | null;
  /** Takes over the body. */
  finishUpload(body: number): void;
  /** Takes over the request, and gives its future. */
  send(request: number): number | ErrorCode;
  subscribe(future: number): number;
  /** Once, when the future's pollable is ready. */
  takeResponse(future: number): (BodyHandles & { status: number; fields: [string, string][] }) | ErrorCode;
  dropRequest(request: number): void;
  dropUpload(body: number): void;
  dropFuture(future: number): void;
  dropDownload(body: number): void;
}>("http");
