import { isLocalHost } from "../../platform/addresses.ts";
import type { Env } from "../../platform/env.ts";
import { makePrivateFolder } from "../../platform/files.ts";
import { runProcess } from "../../platform/processes.ts";
import { proxySetting } from "../../platform/proxies.ts";
import { oneLine } from "../../platform/text.ts";
import { MAX_TIMER_MS } from "../../platform/timers.ts";
import { headWithin } from "../../platform/tokens.ts";
import { errorMessage } from "../../protocol/errors.ts";
import type { Emit } from "../../protocol/event.ts";
import { isObject, tryParseJson } from "../../protocol/json.ts";
import { type JsonObject, textOf, userMessage } from "../../protocol/message.ts";
import { meteredCall } from "../../protocol/metered-call.ts";
import type { Model } from "../../protocol/model.ts";
import { fillCommand } from "../fill-command.ts";
import { withVariables } from "../origin.ts";
import { EVENTS } from "./events.ts";
import judge from "./judge.md" with { type: "text" };
import { type Handler, type Hook, hookLabel } from "./read-hooks.ts";
import { type HandlerResult, toVerdict, type Verdict } from "./verdict.ts";

/** What handlers need of the place where they run. */
export interface HookPlace {
  /** Asked each time, since a session can move into a worktree. */
  cwd(): string;
  root: string;
  env: Env;
  offline?: boolean;
  model(name: string): Promise<Model>;
  emit: Emit;
}

type Of<Type extends Handler["type"]> = Extract<Handler, { type: Type }>;

const DEFAULT_SECONDS = { command: 600, http: 600, prompt: 30 };

/** Runs one hook. Whatever goes wrong is part of the verdict; it throws only once `signal` has aborted. */
export async function runHook(hook: Hook, input: JsonObject, place: HookPlace, signal: AbortSignal): Promise<Verdict> {
  const { handler, event } = hook;
  const seconds = handler.timeout ?? EVENTS[event].seconds ?? DEFAULT_SECONDS[handler.type];
  const deadline = AbortSignal.timeout(Math.min(Math.ceil(seconds * 1000), MAX_TIMER_MS));
  let verdict: Verdict;
  try {
    const limited = AbortSignal.any([signal, deadline]);
    verdict = toVerdict(event, await runHandler(hook, input, place, limited));
  } catch (error) {
    signal.throwIfAborted();
    verdict = { failure: deadline.aborted ? `no answer within ${seconds} s` : errorMessage(error) };
  }
  if (!verdict.failure) return verdict;
  const failure = `${hookLabel(hook)} failed: ${verdict.failure}`;
  // Without the folder that this hook should have made, there is nothing to go on with.
  if (handler.onFailure !== "block" && event !== "WorktreeCreate") return { ...verdict, failure };
  return { failure, blocked: failure, answer: { allow: false, reason: failure } };
}

function runHandler(hook: Hook, input: JsonObject, place: HookPlace, signal: AbortSignal): Promise<HandlerResult> {
  const { handler } = hook;
  switch (handler.type) {
    case "command":
      return runCommand(handler, hook, input, place, signal);
    case "http":
      return post(handler, input, place, signal);
    case "prompt":
      return askModel(handler, input, place, signal);
  }
}

async function runCommand(
  { command, args, shell = "bash" }: Of<"command">,
  { plugin }: Hook,
  input: JsonObject,
  { cwd, root, env }: HookPlace,
  signal: AbortSignal,
): Promise<HandlerResult> {
  const variables: Record<string, string> = { CLAUDE_PROJECT_DIR: root, ...plugin?.variables };
  const exported = Object.entries(variables).map(([name, value]) => [
    name.replace(/^user_config\.(.*)/, (_whole, key) => `CLAUDE_PLUGIN_OPTION_${key.toUpperCase()}`),
    value,
  ]);
  if (variables.CLAUDE_PLUGIN_DATA) makePrivateFolder(variables.CLAUDE_PLUGIN_DATA);
  const line = (): string =>
    fillCommand(command, /\$\{(CLAUDE_\w+|user_config\.\w+)\}/g, ([, name = ""]) => {
      const value = variables[name];
      return value === undefined ? undefined : [value];
    });
  const words = args
    ? [command, ...args].map((word) => withVariables(word, variables))
    : [Bun.which(shell ?? "bash", { PATH: env.PATH }) ?? "/bin/sh", "-c", line()];
  const result = await runProcess(words, {
    cwd: cwd(),
    env: { ...env, CLAUDECODE: "1", SHARPCLAW: "1", ...Object.fromEntries(exported) },
    input: `${JSON.stringify(input)}\n`,
    signal,
  });
  signal.throwIfAborted();
  return result;
}

async function post(
  { url, headers, allowedEnvVars }: Of<"http">,
  input: JsonObject,
  { env, offline }: HookPlace,
  signal: AbortSignal,
): Promise<HandlerResult> {
  if (offline && !isLocalHost(new URL(url).hostname)) {
    throw new Error("it would leave this network, and --offline is on");
  }
  const expand = (value: string): string =>
    value.replace(/\$\{(\w+)\}|\$(\w+)/g, (_whole, braced, bare) => {
      const name = braced ?? bare;
      return allowedEnvVars?.includes(name) ? env[name] ?? "" : "";
    });
  const sent = new Headers({ "content-type": "application/json" });
  for (const [name, value] of Object.entries(headers ?? {})) {
    // The error that Headers throws would show the value, which may be a secret.
    if (/[\r\n\0]/.test(expand(value))) throw new Error(`its header ${name} holds a line break`);
    sent.set(name, expand(value));
  }
  const body = JSON.stringify(input);
  const proxy = proxySetting(new URL(url));
  const response = await fetch(url, { method: "POST", headers: sent, body, redirect: "manual", signal, proxy });
  const stdout = await response.text();
  if (!response.ok) throw new Error(`HTTP ${response.status} ${oneLine(stdout)}`.trim());
  return { code: 0, stdout, stderr: "" };
}

async function askModel(
  { prompt, model: name }: Of<"prompt">,
  input: JsonObject,
  place: HookPlace,
  signal: AbortSignal,
): Promise<HandlerResult> {
  const model = await place.model(name ?? "haiku");
  const moment = JSON.stringify(input);
  // Judging a part could pass what the rest holds.
  if (headWithin(moment, model.window * 0.8) !== moment) throw new Error("its input does not fit the model's window");
  const question = prompt.includes("$ARGUMENTS")
    ? prompt.replaceAll("$ARGUMENTS", () => moment)
    : `${prompt}\n\n${moment}`;
  const reply = await meteredCall(
    model,
    { purpose: "classify", system: judge, tools: [], messages: [userMessage(question)] },
    { emit: place.emit, signal },
  );
  const text = textOf(reply.content, "");
  const { ok, decision, reason } = jsonIn(text);
  if (ok === true || decision === "approve") return { code: 0, stdout: "", stderr: "" };
  if (ok === false || decision === "block") return { code: 2, stdout: "", stderr: String(reason ?? "") };
  throw new Error(`the model answered "${oneLine(text)}" and not {"ok": …}`);
}

/** Models like to put a fence or a sentence around their JSON. */
function jsonIn(text: string): JsonObject {
  const value = tryParseJson(text.slice(text.indexOf("{"), text.lastIndexOf("}") + 1));
  return isObject(value) ? value : {};
}
