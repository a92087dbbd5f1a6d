import { parseJsonObject } from "../config/jsonc.ts";
import { matchingHooks } from "../extensions/hooks/dispatcher.ts";
import { EVENTS, type HookEvent, toEvent, UNSUPPORTED_EVENTS } from "../extensions/hooks/events.ts";
import { type HookPlace, runHook } from "../extensions/hooks/handlers.ts";
import { describeHandler, type ReadHooks, readHooks } from "../extensions/hooks/read-hooks.ts";
import { configuredTables, disabledBy } from "../extensions/hooks/tables.ts";
import type { Verdict } from "../extensions/hooks/verdict.ts";
import { originLabel } from "../extensions/origin.ts";
import { once } from "../platform/once.ts";
import { shortPath } from "../platform/paths.ts";
import { oneLine } from "../platform/text.ts";
import type { CommandOutput } from "../protocol/client.ts";
import { UsageError } from "../protocol/errors.ts";
import type { JsonObject } from "../protocol/message.ts";
import { readCatalog } from "../runtime/catalog.ts";
import { hookEnv } from "../runtime/running-hooks.ts";
import type { CommandContext, Flags } from "./command.ts";
import { extensionTable } from "./extension-table.ts";

/** What an event's matcher is tried on in a test, unless the user names it. */
const SAMPLE_SUBJECTS: Record<string, string> = {
  tool_name: "Bash",
  source: "startup",
  reason: "other",
  trigger: "manual",
  agent_type: "general-purpose",
  notification_type: "permission_prompt",
};

const FINDINGS: Record<Exclude<keyof Verdict, "stdout">, string> = {
  failure: "error",
  blocked: "objects",
  stop: "ends the turn",
  advice: "decides",
  answer: "answers",
  input: "rewrites the input",
  output: "rewrites the output",
  context: "tells the model",
  message: "tells the user",
  title: "names the session",
};

function hooksOf({ site, current }: CommandContext): ReadHooks {
  const { config, options } = site;
  const configured = configuredTables(config, readCatalog(site).plugins, options.bare);
  const read = readHooks(current?.parts.hooks.tables ?? configured.filter((table) => !disabledBy(config, table)));
  for (const table of configured) {
    const setting = disabledBy(config, table);
    if (setting) read.skipped.push({ name: "hooks", file: table.file, reason: `turned off by ${setting}` });
  }
  for (const { what, file } of config.trust.waiting()) {
    if (what === "hooks") read.skipped.push({ name: "hooks", file, reason: "waiting for sharpclaw trust" });
  }
  return read;
}

export async function listHooks(context: CommandContext): Promise<CommandOutput> {
  const { items, skipped } = hooksOf(context);
  const hooks = items.map((hook) => {
    const { event, matcher, file, handler } = hook;
    const { type, timeout, onFailure } = handler;
    const runs = describeHandler(handler);
    return { event, matcher, type, runs, if: handler.if, timeout, onFailure, source: originLabel(hook), file };
  });
  const rows = hooks.map((
    { event, matcher, source, file, runs },
  ) => [event, matcher, source.startsWith("plugin") ? source : shortPath(file, context.site), oneLine(runs, 200)]);
  const text = extensionTable(context.site, [["EVENT", "MATCHER", "SOURCE", "RUNS"], ...rows], [], skipped);
  return { data: { hooks, skipped, events: Object.keys(EVENTS), unsupportedEvents: UNSUPPORTED_EVENTS }, text };
}

export async function testHooks(
  context: CommandContext,
  [name = "", subject]: string[],
  flags: Flags,
): Promise<CommandOutput> {
  const { site, current, runtime, signal } = context;
  const event = toEvent(name);
  if (!event) throw new UsageError(`"${name}" is not a supported event. These are: ${Object.keys(EVENTS).join(", ")}.`);
  const given = typeof flags.input === "string" ? parseJsonObject(flags.input, "--input") : {};
  const input = { ...sampleInput(event, subject), cwd: site.cwd, ...given };
  const session = once(async () => current ?? await runtime.open({ sessionPersistence: false, bare: true }));
  const place: HookPlace = {
    ...{
      cwd: (): string => site.cwd,
      root: site.config.places.root,
      offline: site.options.offline,
      emit: current?.scope.emit ?? (() => {}),
    },
    env: { ...hookEnv(site), CLAUDE_ENV_FILE: "/dev/null" },
    model: async (model) => (await session()).parts.models.resolve(model),
  };
  const { items, skipped } = hooksOf(context);
  const results = await Promise.all(
    matchingHooks(items, event, input).map(async (hook) => {
      const startedAt = performance.now();
      const verdict = await runHook(hook, input, place, signal);
      return {
        runs: describeHandler(hook.handler),
        if: hook.handler.if,
        ms: Math.round(performance.now() - startedAt),
        verdict,
      };
    }),
  );
  const reports = results.map(({ runs, if: rule, ms, verdict }) =>
    [`${oneLine(runs, 100)} (${ms} ms${rule ? `; in a session only for ${rule}` : ""})`, ...findings(event, verdict)]
      .join("\n  ")
  );
  const reasons = skipped.map(({ name, file, reason }) => `Skipped ${name} in ${shortPath(file, site)}: ${reason}`);
  return {
    data: { input, results },
    text: results.length > 0 ? reports.join("\n") : [`No ${event} hook matches.`, ...reasons].join("\n"),
    failed: results.length === 0 || results.some(({ verdict }) => verdict.failure),
  };
}

function sampleInput(event: HookEvent, subject: string | undefined): JsonObject {
  const { matches: field } = EVENTS[event];
  return {
    session_id: "test",
    transcript_path: "/dev/null",
    hook_event_name: event,
    ...field && { [field]: subject ?? SAMPLE_SUBJECTS[field] ?? "" },
    ...field === "tool_name" &&
      { tool_use_id: "test", tool_input: (subject ?? "Bash") === "Bash" ? { command: "true" } : {} },
    ...event.endsWith("Stop") && { stop_hook_active: false, last_assistant_message: "Done." },
    ...event.startsWith("UserPrompt") && { prompt: subject ?? "Hello." },
  };
}

function findings(event: HookEvent, verdict: Verdict): string[] {
  const lines = Object.entries(FINDINGS).flatMap(([key, label]) => {
    const value = verdict[key as keyof Verdict];
    const idle = key === "blocked" && !EVENTS[event].blocks ? " (to no effect at this event)" : "";
    return value === undefined ? [] : [`${label}${idle}: ${typeof value === "string" ? value : JSON.stringify(value)}`];
  });
  return lines.length > 0
    ? lines
    : [`no objection${verdict.stdout ? `; printed: ${oneLine(verdict.stdout, 200)}` : ""}`];
}
