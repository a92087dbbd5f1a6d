import { userMessage } from "../../src/protocol/message.ts";
import { Router } from "../../src/providers/router.ts";
import { serveModel } from "../support/model-server.ts";

export const READ = {
  name: "Read",
  description: "Read a file.",
  inputSchema: { type: "object", properties: { file_path: { type: "string" } }, required: ["file_path"] },
};

export function routerOf(env, settings = {}, more = {}) {
  const routing = { cwd: "/", userHome: "/", warn() {}, ...more };
  return new Router({ ...routing, env: { OLLAMA_HOST: "127.0.0.1:1", ...env }, settings });
}

/** A real adapter on a scripted server. `ask` makes one request, and `progress` gathers what it reports. */
export async function served(dialect, script, { settings = {}, name = undefined, ...options } = {}) {
  const server = await serveModel(script, { dialect, ...options });
  const router = routerOf(server.env, { ...server.settings, ...settings });
  const { model } = await router.open(router.chosen(name));
  const progress = [];
  const base = { purpose: "step", system: "Be brief.", tools: [READ], messages: [userMessage("Go.")] };
  const ask = (request = {}, signal = new AbortController().signal) =>
    model.complete({ ...base, ...request }, signal, (event) => progress.push(event));
  const shown = () => progress.filter(({ kind }) => kind === "text").map(({ text }) => text).join("");
  return { ...server, model, ask, progress, shown };
}

/** A history that has gone on by a reply and the results of its calls. */
export function after(messages, reply, content = [{ type: "text", text: "It holds one line." }]) {
  const id = `m${messages.length}`;
  const results = reply.content.filter(({ type }) => type === "call")
    .map((call) => ({ role: "tool", id: `${id}-${call.id}`, callId: call.id, name: call.name, content }));
  return [...messages, { role: "assistant", id, model: reply.model, content: reply.content }, ...results];
}
