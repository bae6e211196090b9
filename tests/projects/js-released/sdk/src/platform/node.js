// The SDK under Node.js, for debuggers and tests. wasi.js has the same exports.

import { Buffer } from "node:buffer";
import process from "node:process";

/** @import * as wasi from "./wasi.js" */

/** @type {typeof wasi.start} */
export const start = (serving) => serving;

/** @type {typeof wasi.input} */
export const input = () => process.stdin;

/** @type {typeof wasi.write} */
export const write = (text) => void process.stdout.write(text);

/** @type {typeof wasi.fetcher} */
export const fetcher = () => fetch;

/** @type {typeof wasi.toBase64} */
export const toBase64 = (bytes) => Buffer.from(bytes).toString("base64");
