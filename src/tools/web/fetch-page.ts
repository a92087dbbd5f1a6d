import { join } from "node:path";
import { writeAtomically } from "../../platform/files.ts";
import { toImageBlock } from "../../platform/images.ts";
import { head } from "../../platform/text.ts";
import { estimateTokens, headWithin } from "../../platform/tokens.ts";
import { shortId } from "../../protocol/message.ts";
import { textOutput, type ToolOutput } from "../../protocol/tool.ts";
import { isBinary } from "../files/encoding.ts";
import { withRemarks } from "../files/target.ts";
import { likeness, wordsOf } from "../likeness.ts";
import { type WebScope, webUrl } from "./address.ts";
import { bodyOf, get, inTime } from "./download.ts";
import { htmlToMarkdown } from "./html-to-markdown.ts";

const MAX_REDIRECTS = 10;
const ERROR_PAGE_LENGTH = 1000;
const MIN_PART_TOKENS = 20;
const PARTS_TO_A_RESULT = 8;

export function fetchPage(
  start: URL,
  prompt: string | undefined,
  scope: WebScope,
  cancelled: AbortSignal,
): Promise<ToolOutput> {
  return inTime(cancelled, async (signal) => {
    let url = start;
    for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
      const response = await get(url, scope, signal);
      const location = response.status >= 300 && response.status < 400 && response.headers.get("location");
      if (!location) return present(url, response, prompt, scope, signal);
      await response.body?.cancel();
      const next = webUrl(new URL(location, url).href);
      // As a call of its own, the new address meets the rules and the hooks.
      if (!isSameSite(url, next)) return textOutput(`The page has moved to ${next.href}\nFetch that address to go on.`);
      url = next;
    }
    throw new Error(`${start.href} redirects more than ${MAX_REDIRECTS} times.`);
  });
}

function isSameSite(from: URL, to: URL): boolean {
  return from.host === to.host && (from.protocol === to.protocol || to.protocol === "https:");
}

async function present(
  url: URL,
  response: Response,
  prompt: string | undefined,
  scope: WebScope,
  signal: AbortSignal,
): Promise<ToolOutput> {
  const type = response.headers.get("content-type")?.toLowerCase() ?? "";
  const bytes = await bodyOf(response);
  const data = { url: url.href, code: response.status, bytes: bytes.length };
  if (response.ok && /^image\/(?!svg)/.test(type)) return { content: [await toImageBlock(bytes, url.href)], data };
  if (isBinary(bytes) || type.includes("pdf")) {
    throw new Error(`${url.href} answered ${response.status} with ${type || "binary data"}, which is not text.`);
  }
  const source = decodeAsDeclared(bytes, type);
  const text = scope.mask(type.includes("html") ? await htmlToMarkdown(source, url, signal) : source);
  if (!response.ok) {
    throw new Error(`${url.href} answered ${response.status}.\n${head(text, ERROR_PAGE_LENGTH)}`.trim());
  }
  if (estimateTokens(text) <= scope.room()) {
    return textOutput(text || "The page has no text. It may need JavaScript.", { data });
  }
  const file = join(scope.outputFolder, `page-${shortId()}.md`);
  writeAtomically(file, text);
  const remark = `Only part of the page. Read or Grep all of it in ${file}`;
  return textOutput(withRemarks(excerpt(text, prompt ?? "", scope.room()), remark), { data });
}

function decodeAsDeclared(bytes: Buffer, type: string): string {
  const meta = type.includes("html") ? bytes.toString("latin1", 0, 2048).match(/<meta[^>]+>/gi)?.join() : "";
  const [, charset = "utf-8"] = /charset=["']?([\w-]+)/i.exec(`${type} ${meta}`) ?? [];
  try {
    return new TextDecoder(charset as Bun.Encoding).decode(bytes);
  } catch {
    // Browsers, too, ignore a charset that they do not know.
    return new TextDecoder().decode(bytes);
  }
}

/** The start of a text and the sections that have most in common with the prompt, in their own order. */
function excerpt(text: string, prompt: string, room: number): string {
  const longest = Math.max(room / PARTS_TO_A_RESULT, MIN_PART_TOKENS);
  const parts = text.split(/^(?=#{1,6} )/m).flatMap((section) => cutUp(section, longest));
  const wanted = wordsOf(prompt);
  const ranked = parts
    .map((part, index) => ({ part, index, score: index === 0 ? Infinity : likeness(wanted, wordsOf(part)) }))
    .sort((a, b) => b.score - a.score);
  const gap = "\n[…]\n\n";
  const chosen = ranked.filter(({ part }) => (room -= estimateTokens(gap + part)) >= 0).sort((a, b) =>
    a.index - b.index
  );
  return chosen.map(({ part, index }, at) => index > (chosen[at - 1]?.index ?? 0) + 1 ? gap + part : part).join("");
}

/** Pieces of at most so many tokens, which end with a line where they can. */
function cutUp(text: string, tokens: number): string[] {
  const pieces: string[] = [];
  while (text) {
    const most = headWithin(text, tokens);
    const length = most === text ? most.length : most.lastIndexOf("\n") + 1 || most.length;
    pieces.push(text.slice(0, length));
    text = text.slice(length);
  }
  return pieces;
}
