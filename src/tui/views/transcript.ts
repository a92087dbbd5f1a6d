import { sum } from "../../platform/sum.ts";
import { plural, printable, tail } from "../../platform/text.ts";
import type { CompactionEvent } from "../../protocol/compaction.ts";
import { textOf } from "../../protocol/message.ts";
import type { VerificationEvent } from "../../protocol/workspace.ts";
import type { Entry } from "../../render/entry.ts";
import { duration, shortCount } from "../../render/figures.ts";
import { drawDiff } from "./diff.ts";
import { highlighter } from "./highlight.ts";
import { blankLike, linesOf, wrap } from "./layout.ts";
import { markdown, MarkdownStream } from "./markdown.ts";
import { accent, bold, dim, green, type Paint, red, unpainted, yellow } from "./style.ts";
import { todoRows } from "./todos.ts";
import { type Drawn, drawTool, headline, outputRows } from "./tool.ts";

const EXPANDABLE_KEPT = 50;
const PROMPT_LINES = 12;

const NOTICES: Record<"info" | "warning" | "error", [mark: string, paint: Paint]> = {
  info: ["·", dim],
  warning: ["!", yellow],
  error: ["✗", red],
};

/** Turns entries into rows, in order. It remembers only how the last one ended, and a few that were shortened. */
export class Transcript {
  /** Entries that were printed in short, oldest first, each with its first row. */
  readonly expandable: { entry: Entry; title: string }[] = [];
  #stream: MarkdownStream | undefined;
  #last: { kind: Entry["kind"]; isOneRow: boolean } | undefined;
  #knownPatch: string | undefined;

  add(entry: Entry, width: number, whole: boolean = false): string[] {
    const continues = entry.kind === "text" && this.#continuesText();
    const { rows, shortened } = this.#draw(entry, width, whole);
    if (rows.length === 0) {
      if (entry.kind === "text" && entry.ends) this.#last &&= { ...this.#last, kind: "output" };
      return rows;
    }
    if (shortened && this.expandable.push({ entry, title: Bun.stripANSI(rows[0] ?? "") }) > EXPANDABLE_KEPT) {
      this.expandable.shift();
    }
    const joins = continues || (this.#last?.isOneRow && isStep(this.#last.kind) && isStep(entry.kind) && !whole);
    const kind = entry.kind === "text" && entry.ends ? "output" : entry.kind;
    this.#last = { kind, isOneRow: rows.length === 1 };
    return joins ? rows : ["", ...rows];
  }

  /** The model's unfinished line, as it would follow what has been printed. */
  preview(partial: string, width: number, height: number): string[] {
    const rows = (this.#stream ?? new MarkdownStream()).preview(tail(partial, width * height), width, height);
    return this.#continuesText() || rows.length === 0 ? rows : ["", ...rows];
  }

  #continuesText(): boolean {
    return this.#last?.kind === "text";
  }

  #draw(entry: Entry, width: number, whole: boolean): Drawn {
    switch (entry.kind) {
      case "user":
        return drawPrompt(entry.text, width, whole);
      case "text": {
        const stream = this.#stream ?? new MarkdownStream();
        this.#stream = entry.ends ? undefined : stream;
        return { rows: [...stream.push(entry.text, width), ...entry.ends ? stream.end(width) : []] };
      }
      case "thinking": {
        const top = dim(`∴ Thought${entry.ms && entry.ms >= 1000 ? ` for ${duration(entry.ms)}` : ""}`);
        return whole ? { rows: [top, ...paragraphs(entry.text, width, "  ", dim)] } : { rows: [top], shortened: true };
      }
      case "tool":
        return drawTool(entry.message, width, whole, this.#knownPatch);
      case "todos":
        return { rows: todoRows(entry.todos, width) };
      case "compaction":
        return drawCompaction(entry.event, width, whole);
      case "verification":
        return drawVerification(entry.event, width, whole);
      case "notice": {
        const [mark, paint] = NOTICES[entry.level];
        return { rows: paragraphs(entry.text, width, `${paint(mark)} `, paint) };
      }
      case "output":
        if (entry.format === "diff") this.#knownPatch = entry.text;
        return { rows: drawOutput(entry, width) };
      case "drawn":
        return { rows: entry.lines };
    }
  }
}

/** One-line steps stand together, with no blank line between them. */
function isStep(kind: Entry["kind"]): boolean {
  return kind === "tool" || kind === "thinking" || kind === "compaction" || kind === "verification" ||
    kind === "notice";
}

function paragraphs(text: string, width: number, lead: string, paint: Paint): string[] {
  return linesOf(text.trim()).flatMap((line, index) => {
    const indent = /^ {0,24}/.exec(line)?.[0] ?? "";
    return wrap(paint(line), width, (index === 0 ? lead : "  ") + indent);
  });
}

function drawPrompt(text: string, width: number, whole: boolean): Drawn {
  const rows = paragraphs(text, width, `${accent("❯")} `, bold);
  if (whole || rows.length <= PROMPT_LINES + 1) return { rows };
  return { rows: [...rows.slice(0, PROMPT_LINES), dim("  …")], shortened: true };
}

function drawOutput({ text, format }: Extract<Entry, { kind: "output" }>, width: number): string[] {
  if (!text.trim()) return [];
  if (format === "diff") return drawDiff(text, width).rows;
  if (format === "markdown") return markdown(text, width);
  if (format === "columns") return linesOf(text.trimEnd()).flatMap((line) => wrapLastColumn(line, width));
  const paint = format === "shell" ? highlighter("bash") : unpainted;
  return printable(text.trimEnd()).split("\n").map((line) => paint(line));
}

/** A line of a table, with its last column wrapped under itself. Paths stay whole, and other lines stay as they are. */
function wrapLastColumn(line: string, width: number): string[] {
  const start = line.lastIndexOf("  ") + 2;
  const lead = line.slice(0, start);
  const room = width - Bun.stringWidth(lead);
  if (start < 2 || !lead.trim() || room < width / 3 || Bun.stringWidth(line) <= width) return [line];
  return Bun.wrapAnsi(line.slice(start), room).split("\n").map((row, at) => (at === 0 ? lead : blankLike(lead)) + row);
}

function drawCompaction(event: CompactionEvent, width: number, whole: boolean): Drawn {
  const count = sum(event.rewrites.map(({ ids }) => ids.length));
  const sizes = `${shortCount(event.tokensBefore)} → ${shortCount(event.tokensAfter)} tokens`;
  const top = headline(
    dim("◇"),
    "Compacted",
    sizes,
    width,
    dim(`${event.stage}, ${plural(count, "message")}${whole ? "" : " (ctrl+o)"}`),
  );
  if (!whole) return { rows: [top], shortened: true };
  const kept = event.rewrites.flatMap((rewrite) => rewrite.with)
    .map((message) => message.role === "note" ? message.text : textOf(message.content)).join("\n");
  return { rows: [top, ...paragraphs(kept, width, "  ", unpainted)] };
}

function drawVerification({ command, status, output = "" }: VerificationEvent, width: number, whole: boolean): Drawn {
  const mark = status === "passed" ? green("✓") : status === "failed" ? red("✗") : yellow("!");
  const top = headline(mark, "Check", command, width, dim(status.replace("-", " ")));
  if (status === "passed" && !whole) return { rows: [top], shortened: Boolean(output) };
  const { rows, shortened } = outputRows(output, width, whole ? "all" : "last");
  return { rows: [top, ...rows], shortened };
}
