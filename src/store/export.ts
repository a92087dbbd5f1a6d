import { oneLine, plural } from "../platform/text.ts";
import { LOG_VERSION, type LoggedEvent } from "../protocol/event.ts";
import { textOf } from "../protocol/message.ts";
import type { SessionSummary } from "../protocol/store.ts";
import { renderRemark } from "../render/cards.ts";
import { escapeHtml } from "../render/escape.ts";
import { dateAndTime, dollars } from "../render/figures.ts";
import { type Passage, renderPassage } from "../render/passages.ts";
import { STYLE } from "../render/style.ts";

export const EVENTS_START = ',"events":[';
export const EVENTS_END = "]}";
const FORMAT = "sharpclaw-session";
const POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; base-uri 'none'; form-action 'none'";

/** One event to a line. */
export async function* toJson(session: SessionSummary, events: AsyncIterable<LoggedEvent>): AsyncGenerator<string> {
  yield `{"format":"${FORMAT}","version":${LOG_VERSION},"session":${JSON.stringify(session)}${EVENTS_START}`;
  let separator = "\n";
  for await (const event of events) {
    yield separator + JSON.stringify(event);
    separator = ",\n";
  }
  yield `\n${EVENTS_END}\n`;
}

/** With `brief`, a tool call takes one line. */
export async function* toMarkdown(
  session: SessionSummary,
  passages: AsyncIterable<Passage> | Iterable<Passage>,
  brief: boolean = false,
): AsyncGenerator<string> {
  yield `# ${titleOf(session)}\n\n${factsOf(session)}\n`;
  for await (const passage of passages) {
    const text = markdownOf(passage, brief);
    if (text) yield `\n${text}\n`;
  }
}

function markdownOf(passage: Passage, brief: boolean): string {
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
}

/** One page that runs no script and loads nothing. */
export async function* toHtml(session: SessionSummary, passages: AsyncIterable<Passage>): AsyncGenerator<string> {
  const title = escapeHtml(titleOf(session));
  yield `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${POLICY}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${title}</title>
<style>${STYLE}main { max-width: 52rem; margin: 0 auto; padding: 16px 16px 64px; } h1 { font-size: 1.4em; }</style>
<main>
<h1>${title}</h1>
${renderRemark(factsOf(session))}`;
  for await (const passage of passages) yield renderPassage(passage);
  yield "</main>\n</html>\n";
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
