// Sampling, embeddings and images.

import { ToolError } from "./errors.js";
import { fromWire, toWire } from "./wire.js";

/**
 * @import { Completion, Context, Prompt, SamplingOptions } from "./services.js"
 * @import { Call, Json } from "./wire.js"
 */

const DEFAULT_MAX_TOKENS = 1024;

/** @param {Call} call @returns {Pick<Context, "sample" | "sampleJson" | "embed">} */
export function models(call) {
  return {
    async sample(prompt, options) {
      return completion(await call("sampling/createMessage", samplingParams(prompt, options)));
    },
    async sampleJson(prompt, schema, options) {
      const params = samplingParams(prompt, options);
      params.responseFormat = {
        type: "json_schema",
        json_schema: { name: "result", strict: true, schema },
      };
      const { text } = completion(await call("sampling/createMessage", params));
      try {
        return JSON.parse(text);
      } catch (error) {
        throw new ToolError(`the model's answer is not JSON: ${error}`);
      }
    },
    async embed(texts, options) {
      /** @type {{data: {index: number, embedding: number[]}[]}} */
      const { data } = await call("embeddings/create", toWire({ ...options, input: texts }));
      return data.sort((a, b) => a.index - b.index).map((row) => row.embedding);
    },
  };
}

/** @param {Call} call @returns {Context["images"]} */
export function images(call) {
  /** @param {string} method @param {Json} params */
  const draw = async (method, params) =>
    ((await call(method, toWire(params))).images ?? []).map(fromWire);
  return {
    generate: (prompt, options) => draw("image/generate", { ...options, prompt }),
    edit: (imageUrl, prompt, options) => draw("image/edit", { ...options, imageUrl, prompt }),
  };
}

/** @param {Prompt} prompt @param {SamplingOptions} [options] @returns {Json} */
export function samplingParams(prompt, { system, stop, maxTokens, ...others } = {}) {
  const messages = typeof prompt === "string" ? [{ role: "user", text: prompt }] : prompt;
  return {
    ...others,
    messages: messages.map(({ role, text }) => ({ role, content: { type: "text", text } })),
    maxTokens: maxTokens ?? DEFAULT_MAX_TOKENS,
    systemPrompt: system,
    stopSequences: stop,
  };
}

/** @param {Json} reply @returns {Completion} */
export function completion({ content, model, stopReason, usage, _meta }) {
  return {
    ...fromWire({ model, stopReason, reasoning: _meta?.thinking?.reasoning }),
    text: content?.text ?? "",
    usage: { inputTokens: 0, outputTokens: 0, totalTokens: 0, ...fromWire(usage ?? {}) },
  };
}
