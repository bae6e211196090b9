import { Buffer } from "node:buffer";

import { Blob } from "../../web/blob";
import { TextDecoder } from "../../web/text";

type Source = AsyncIterable<unknown>;

async function blob(source: Source): Promise<Blob> {
  const chunks = [];
  for await (const chunk of source) chunks.push(chunk);
  return new Blob(chunks);
}

async function arrayBuffer(source: Source): Promise<ArrayBuffer> {
  return (await blob(source)).arrayBuffer();
}

async function text(source: Source): Promise<string> {
  const decoder = new TextDecoder();
  const pieces = [];
  for await (const chunk of source)
    pieces.push(typeof chunk === "string" ? chunk : decoder.decode(chunk, { stream: true }));
  return pieces.join("") + decoder.decode();
}

export default {
  arrayBuffer,
  blob,
  buffer: async (source: Source) => Buffer.from(await arrayBuffer(source)),
  text,
  json: async (source: Source): Promise<unknown> => JSON.parse(await text(source)),
};
