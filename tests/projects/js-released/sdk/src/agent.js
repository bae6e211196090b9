// Anna's agent: single turns, and sessions that remember.

import { completion, samplingParams } from "./models.js";
import { fromWire, toWire } from "./wire.js";

/**
 * @import { Agent, Session, SessionInfo } from "./services.js"
 * @import { Call, Json } from "./wire.js"
 */

/** The events whose `text` is a piece of the answer. */
const PIECES = ["delta", "token", "message"];

/** @param {Call} call @returns {Agent} */
export function agent(call) {
  return {
    async complete(prompt, options) {
      return completion(await call("agent/complete", samplingParams(prompt, options)));
    },
    async createSession({ system, ...options } = {}) {
      const kind = options.fixedClientId
        ? { kind: "fixed" }
        : { kind: "agent", agentSubmode: "auto" };
      const params = toWire({ ...options, ...kind, systemPrompt: system });
      return session(call, (await call("agent/session.create", params)).app_session_uuid);
    },
    session: (id) => session(call, id),
    async listSessions(options) {
      return ((await call("agent/session.list", toWire(options))).sessions ?? []).map(sessionInfo);
    },
  };
}

/** @param {Call} call @param {string} id @returns {Session} */
function session(call, id) {
  /** @param {string} action @param {Json} [params] */
  const ask = (action, params) =>
    call(`agent/session.${action}`, { app_session_uuid: id, ...params });
  return {
    id,
    async run(content, { system, runId } = {}) {
      const reply = await ask("run", { content, systemPrompt: system, run_id: runId });
      /** @type {Json[]} */
      const frames = reply.frames ?? [];
      const pieces = frames.filter(({ event }) => PIECES.includes(event)).map(({ text }) => text);
      const final = frames.findLast(({ event, text }) => event === "final" && text);
      const text = reply.final?.text || final?.text || pieces.join("");
      return { id: reply.run_id ?? runId, text, frames };
    },
    async cancel(runId) {
      await ask("cancel", { run_id: runId });
    },
    async history(options) {
      return { messages: [], ...fromWire(await ask("history", toWire(options))) };
    },
    async refresh(options) {
      return { ...sessionInfo(await ask("refresh", toWire(options))), id };
    },
    async delete() {
      await ask("delete");
    },
  };
}

/** @param {Json} reply @returns {SessionInfo} */
function sessionInfo({ app_session_uuid: id, ...others }) {
  return fromWire({ id, ...others });
}
