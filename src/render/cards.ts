import { oneLine } from "../platform/text.ts";
import { type Call, type Content, textOf, type ToolMessage } from "../protocol/message.ts";
import { renderDiff } from "./diff.ts";
import { escapeHtml } from "./escape.ts";

const IMAGE_TYPE = /^image\/(png|jpeg|gif|webp)$/;
const BASE64 = /^[A-Za-z0-9+/]*={0,2}$/;

/** A tool call that folds open. Without a result it is still running, or never ended. */
export function renderToolCard(call: Pick<Call, "name" | "input">, result?: ToolMessage): string {
  const state = !result ? "pending" : result.isError ? "failed" : "done";
  const patch = result?.display?.kind === "diff" && !result.isError ? result.display.patch : undefined;
  const { command } = call.input;
  const input = typeof command === "string" ? `$ ${command}` : JSON.stringify(call.input, null, 2);
  const output = textOf(result?.content ?? []);
  const body = patch !== undefined ? renderDiff(patch) : `<pre class="input">${escapeHtml(input)}</pre>` +
    (output ? `<pre>${escapeHtml(output)}</pre>` : "") + renderImages(result?.content ?? []);
  return `<details class="card ${state}"${patch === undefined ? "" : " open"}><summary>` +
    `<b>${escapeHtml(result?.name ?? call.name)}</b> ${escapeHtml(oneLine(result?.title ?? "", 160))}` +
    `</summary>${body}</details>\n`;
}

export function renderPrompt(content: readonly Content[]): string {
  return `<div class="prompt"><div class="plain">${escapeHtml(textOf(content))}</div>${renderImages(content)}</div>\n`;
}

export function renderThinking(text: string): string {
  return `<details class="thinking"><summary>Thinking</summary><div class="plain">${
    escapeHtml(text)
  }</div></details>\n`;
}

export function renderRemark(text: string, isProblem: boolean = false): string {
  return `<div class="remark plain${isProblem ? " problem" : ""}">${escapeHtml(text)}</div>\n`;
}

function renderImages(content: readonly Content[]): string {
  return content.map((block) =>
    block.type === "image" && IMAGE_TYPE.test(block.mediaType) && BASE64.test(block.data)
      ? `<img alt="An image in the conversation" src="data:${block.mediaType};base64,${block.data}">`
      : ""
  ).join("");
}
