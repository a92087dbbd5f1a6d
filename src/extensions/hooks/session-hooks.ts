import { rmSync } from "node:fs";
import { join } from "node:path";
import { readText, writeAtomically } from "../../platform/files.ts";
import { runProcess } from "../../platform/processes.ts";
import type { Event } from "../../protocol/event.ts";
import { type JsonObject, shortId } from "../../protocol/message.ts";
import type { Dispatcher } from "./dispatcher.ts";
import type { HookEvent } from "./events.ts";
import type { HookPlace } from "./handlers.ts";

export type StartSource = "startup" | "resume" | "fork" | "compact";

export interface SessionPlace extends Pick<HookPlace, "cwd" | "env" | "emit"> {
  /** A private folder, for the file that SessionStart hooks write their variables to. */
  scratch: string;
  /** Whether someone may be away and waiting to be told. */
  canAsk: boolean;
  modelId(): string;
}

const IDLE_MS = 60_000;
const ENV_FILE_MS = 10_000;

/** The hooks of a session's start and end, and those that only watch its events. */
export class SessionHooks {
  /** What SessionStart hooks have exported. */
  exported: Record<string, string> = {};
  #started = false;
  #model: string;
  #idleTimer: Timer | undefined;

  constructor(private readonly dispatcher: Dispatcher, private readonly place: SessionPlace) {
    this.#model = place.modelId();
  }

  async start(source: StartSource, signal?: AbortSignal): Promise<void> {
    this.#started = true;
    if (!this.dispatcher.has("SessionStart")) return;
    const file = join(this.place.scratch, `hook-env-${shortId()}.sh`);
    writeAtomically(file, "");
    try {
      const fields = { source, model: this.#model };
      const { title } = await this.dispatcher.fire("SessionStart", fields, { signal, env: { CLAUDE_ENV_FILE: file } });
      if (title) this.place.emit({ type: "renamed", name: title });
      if (readText(file)?.trim()) this.exported = { ...this.exported, ...await this.#exportsOf(file) };
    } finally {
      rmSync(file, { force: true });
    }
  }

  async end(): Promise<void> {
    clearTimeout(this.#idleTimer);
    if (this.#started) await this.dispatcher.fire("SessionEnd", { reason: "other" });
  }

  watch(event: Event): void {
    const tell = (name: HookEvent, fields: JsonObject): void => {
      if (this.dispatcher.has(name)) this.dispatcher.inBackground(this.dispatcher.fire(name, fields));
    };
    switch (event.type) {
      case "instructions":
        return tell("InstructionsLoaded", { file_path: event.path, load_reason: event.reason });
      case "decision": {
        const { allowed, tool, input, callId, reason } = event;
        if (allowed) return;
        return tell("PermissionDenied", { tool_name: tool, tool_input: input, tool_use_id: callId, reason });
      }
      case "question": {
        const { question } = event;
        const need = question.kind === "approval" ? `your permission to use ${question.tool}` : "your answer";
        const type = question.kind === "choices" ? "elicitation_dialog" : "permission_prompt";
        return tell("Notification", { notification_type: type, message: `sharpclaw needs ${need}` });
      }
      case "configured":
        if (event.model !== this.#model) tell("PostModelSwitch", { from_model: this.#model, to_model: event.model });
        this.#model = event.model;
        return;
      case "turn_start":
        return clearTimeout(this.#idleTimer);
      case "turn_end": {
        const { halt, answer } = event;
        if (halt?.reason === "cancelled") tell("Interrupt", { source: "user", reason: halt.message });
        if (halt?.reason === "failed" || halt?.reason === "context") {
          tell("StopFailure", { error: "unknown", error_details: halt.message, last_assistant_message: answer });
        }
        if (!this.place.canAsk) return;
        const idle = { notification_type: "idle_prompt", message: "sharpclaw is waiting for your input" };
        this.#idleTimer = setTimeout(() => tell("Notification", idle), IDLE_MS).unref();
      }
    }
  }

  /** The file is a shell script, so only a shell can say what it sets. */
  async #exportsOf(file: string): Promise<Record<string, string>> {
    const { cwd, env } = this.place;
    const script = 'env -0; printf "\\0"; set -a; . "$0" >&2; env -0';
    const options = { cwd: cwd(), env: { ...env, ...this.exported }, timeoutMs: ENV_FILE_MS };
    const { stdout } = await runProcess(["bash", "-c", script, file], options);
    const [before = [], after = []] = stdout.split("\0\0").map((list) => list.split("\0"));
    const changed = after.filter((entry) => entry && !before.includes(entry));
    return Object.fromEntries(changed.map((entry) => entry.split(/=(.*)/s, 2)));
  }
}
