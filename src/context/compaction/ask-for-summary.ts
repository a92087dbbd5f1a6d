import { sum } from "../../platform/sum.ts";
import { estimateTokens } from "../../platform/tokens.ts";
import { callsOf, type Message, textOf, userMessage } from "../../protocol/message.ts";
import { meteredCall } from "../../protocol/metered-call.ts";
import { OverflowError } from "../../protocol/model.ts";
import { fairShare } from "../../platform/fair-share.ts";
import { elide } from "./cut.ts";
import { isRecord } from "./digest.ts";
import { SAFE_OUTPUT_TOKENS } from "./gauge.ts";
import type { Pass } from "./pass.ts";
import { transcribe } from "./transcript.ts";

/** The part of the window that a piece of transcript takes. The rest is for the summary so far, thought and the reply. */
const PIECE_SHARE = 0.55;
const MAX_PIECES = 8;
const MAX_OVERFLOWS = 3;
const LEAST_ENTRY_TOKENS = 80;
const WORDS_PER_TOKEN = 0.55;

export interface SummaryRequest {
  /** The messages that go, as the earlier stages left them. */
  messages: readonly Message[];
  tokens: number;
  focus?: string;
}

/** The model's summary, made in pieces if need be. Throws if there is none that can be used. */
export async function askForSummary(request: SummaryRequest, pass: Pass): Promise<string> {
  let window = pass.gauge.window(pass.turn);
  for (let overflows = 0;; overflows++) {
    const size = pass.gauge.toEstimate(window * PIECE_SHARE);
    // The earlier stages of this pass took out details that are worth having, if they cost no further request.
    const detailed = piecesOf(pass.original, size);
    const pieces = detailed.length === 1 ? detailed : piecesOf(request.messages, size);
    try {
      let summary = "";
      for (const piece of pieces) summary = await summarisePiece(piece, summary, window, request, pass);
      return summary;
    } catch (error) {
      if (!(error instanceof OverflowError) || overflows >= MAX_OVERFLOWS) throw error;
      window = error.window && error.window < window ? error.window : window / 2;
    }
  }
}

/** Long entries are cut so as to need few pieces. Past a limit, those after the first give way to the latest. */
function piecesOf(messages: readonly Message[], size: number): string[] {
  const entries = messages.map((message) => ({ text: transcribe(message), isWhole: isRecord(message) }));
  const sizesOf = (whole: boolean): number[] =>
    entries.filter(({ isWhole }) => isWhole === whole).map(({ text }) => estimateTokens(text) + 1);
  const share = Math.max(LEAST_ENTRY_TOKENS, fairShare(sizesOf(false), size - sum(sizesOf(true))) - 1);
  const pieces: string[][] = [];
  let left = 0;
  for (const { text, isWhole } of entries) {
    const entry = elide(text, isWhole ? size : Math.min(share, size));
    const tokens = estimateTokens(entry) + 1;
    if (tokens > left) {
      pieces.push([]);
      left = size;
    }
    pieces.at(-1)?.push(entry);
    left -= tokens;
  }
  return pieces.toSpliced(1, Math.max(0, pieces.length - MAX_PIECES)).map((piece) => piece.join("\n"));
}

async function summarisePiece(
  piece: string,
  soFar: string,
  window: number,
  { tokens, focus }: SummaryRequest,
  { turn, gauge, prompts }: Pass,
): Promise<string> {
  const limit = turn.limitReached();
  if (limit) throw new Error(limit.message);
  const system = prompts.fill("summarise", { words: Math.floor(tokens * WORDS_PER_TOKEN) });
  const text = [
    soFar && `<summary>\n${soFar}\n</summary>`,
    `<transcript>\n${piece}\n</transcript>`,
    focus && `The user wants the summary to dwell on this: ${elide(focus, tokens)}`,
    "Write the summary now.",
  ].filter(Boolean).join("\n\n").toWellFormed();
  const left = (window - gauge.toReal(estimateTokens(system + text))) * 0.75;
  const maxOutputTokens = Math.floor(Math.max(tokens, Math.min(left, SAFE_OUTPUT_TOKENS)));
  const messages = [userMessage(text)];
  const reply = await meteredCall(
    turn.model,
    { purpose: "summary", system, tools: [], messages, maxOutputTokens },
    turn,
  );
  const summary = textOf(reply.content, "").trim();
  if (callsOf(reply).length > 0) throw new Error("It called a tool instead.");
  if (reply.stop !== "end") throw new Error("Its reply was cut off or refused.");
  if (!summary) throw new Error("Its reply was empty.");
  return elide(summary, tokens);
}
