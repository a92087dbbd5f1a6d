import { oneLine, plural } from "../platform/text.ts";
import { errorMessage, UsageError } from "../protocol/errors.ts";
import { LOG_VERSION, type LoggedEvent } from "../protocol/event.ts";
import { textOf } from "../protocol/message.ts";
import type { SessionSummary } from "../protocol/store.ts";
import { renderRemark } from "../render/cards.ts";
import { escapeHtml } from "../render/escape.ts";
import { dateAndTime, dollars } from "../render/figures.ts";
import { type Passage, renderPassage } from "../render/passages.ts";
import { STYLE } from "../render/style.ts";
import { isEvent, parseEvent } from "./parse-event.ts";

const FORMAT = "sharpclaw-session";
const POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; base-uri 'none'; form-action 'none'";

export function toJson(session: SessionSummary, events: readonly LoggedEvent[]): string {
  return `${JSON.stringify({ format: FORMAT, version: LOG_VERSION, session, events }, null, 2)}\n`;
}

/** The events of a JSON export, or of a log's own file. */
export function fromJson(text: string, source: string): LoggedEvent[] {
  let values: unknown;
  try {
    const isLog = parseEvent(text.split("\n", 1)[0] ?? "") !== undefined;
    values = isLog
      ? text.split("\n").filter((line) => line.trim()).map((line) => JSON.parse(line))
      : JSON.parse(text)?.events;
  } catch (error) {
    throw new UsageError(`${source} is not a session in JSON: ${errorMessage(error)}`);
  }
  if (!Array.isArray(values) || values[0]?.type !== "session") {
    throw new UsageError(`${source} holds no session. Make one with: sharpclaw sessions export --format json`);
  }
  if (values[0].version > LOG_VERSION) throw new UsageError(`${source} was written by a newer sharpclaw.`);
  if (values.every(isEvent)) return values;
  throw new UsageError(`Event ${values.findIndex((value) => !isEvent(value)) + 1} of ${source} is damaged.`);
}

/** With `brief`, a tool call takes one line. */
export function toMarkdown(session: SessionSummary, passages: readonly Passage[], brief: boolean = false): string {
  const parts = passages.map((passage): string => {
    switch (passage.kind) {
      case "prompt":
        return `## Prompt\n\n${(textOf(passage.content) || "(an image)").replace(/^/gm, "> ")}`;
      case "text":
        return passage.text;
      case "thinking":
        return "";
      case "remark":
        return `*${oneLine(passage.text, 300).replace(/[\\`*_<[]/g, "\\$&")}*`;
      case "tool": {
        const { call, result } = passage;
        const title = inlineCode(oneLine(`${result?.name ?? call.name} ${result?.title ?? ""}`, 160));
        const heading = `${title}${!result ? " (no result)" : result.isError ? " (failed)" : ""}`;
        if (brief || !result) return heading;
        const { display, content, isError } = result;
        return `${heading}\n\n${
          display?.kind === "diff" && !isError ? fenced(display.patch, "diff") : fenced(textOf(content), "text")
        }`;
      }
    }
  });
  return `${[`# ${titleOf(session)}`, factsOf(session), ...parts].filter(Boolean).join("\n\n")}\n`;
}

/** One page that runs no script and loads nothing. */
export function toHtml(session: SessionSummary, passages: readonly Passage[]): string {
  const parts = passages.map(renderPassage);
  const title = escapeHtml(titleOf(session));
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${POLICY}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${title}</title>
<style>${STYLE}main { max-width: 52rem; margin: 0 auto; padding: 16px 16px 64px; } h1 { font-size: 1.4em; }</style>
<main>
<h1>${title}</h1>
${renderRemark(factsOf(session))}${parts.join("")}</main>
</html>
`;
}

function titleOf({ name, prompt }: SessionSummary): string {
  return oneLine(name || prompt || "Session");
}

function factsOf({ id, createdAt, model, turns, costUsd, costKnown, status }: SessionSummary): string {
  const cost = (costKnown || costUsd > 0) && dollars(costUsd, costKnown);
  return [dateAndTime(createdAt), model, plural(turns, "turn"), cost, status, id].filter(Boolean).join(" · ");
}

/** More backticks than the text holds in a row. */
function ticksFor(text: string, least: number): string {
  return "`".repeat((text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length + 1), least));
}

function fenced(text: string, language: string): string {
  const fence = ticksFor(text, 3);
  return `${fence}${language}\n${text.replace(/\n$/, "")}\n${fence}`;
}

function inlineCode(text: string): string {
  const ticks = ticksFor(text, 1);
  return ticks.length > 1 ? `${ticks} ${text} ${ticks}` : `\`${text}\``;
}
