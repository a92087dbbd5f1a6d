import { oneLine, plural } from "../platform/text.ts";
import type { CommandOutput } from "../protocol/client.ts";
import { UsageError } from "../protocol/errors.ts";
import { noteEvent } from "../protocol/event.ts";
import { nextRedo, nextUndo } from "../protocol/state.ts";
import type { ChangedTurn } from "../protocol/workspace.ts";
import { groundOf } from "../runtime/turn-work.ts";
import { historyBefore, standingTurns } from "../store/turns.ts";
import type { FilePatch } from "../workspace/checkpoints/patch.ts";
import { diffOf, Refusal, reverse, type Reversed } from "../workspace/checkpoints/undo.ts";
import { changedPaths, listed } from "../workspace/checkpoints/version.ts";
import { columns } from "./columns.ts";
import type { CommandContext, Flags } from "./command.ts";
import { type HeldLog, holdLog, impliedSession, seeLog, sessionOf } from "./held-log.ts";

export interface Restored {
  session: string;
  turns: number[];
  files: { path: string; action: "restored" | "removed" | "moved" }[];
  /** What the turns changed that no checkpoint covered. */
  lost: string[];
}

export async function diff(
  context: CommandContext,
  [given]: string[],
  flags: Flags,
): Promise<CommandOutput<{ session?: string; turns: number[]; files: FilePatch[] }>> {
  const session = await impliedSession(context, given || flags.all ? "updatedAt" : "undoableAt");
  const { changed = [], turns: count = 0 } = session ? (await seeLog(context, session)).state : {};
  const standing = changed.filter(({ undone }) => !undone);
  const wanted = given === undefined ? undefined : turnNumber(given, count);
  const turns = wanted ? changed.filter(({ turn }) => turn === wanted) : flags.all ? standing : standing.slice(-1);
  const files: FilePatch[] = [];
  for (const [root, there] of Map.groupBy(turns, ({ root }) => root)) {
    files.push(...await diffOf(groundOf(context.site, root), there));
  }
  const data = { session, turns: turns.map(({ turn }) => turn), files };
  if (files.length === 0) return { data, text: "No changes." };
  if (flags.stat) {
    return { data, text: columns(files.map((file) => [`+${file.added}`, `-${file.removed}`, file.path])) };
  }
  return { data, text: files.map(({ patch }) => patch).join(""), format: "diff" };
}

export async function undo(context: CommandContext, flags: Flags): Promise<CommandOutput<Restored>> {
  const session = await impliedSession(context, "undoableAt");
  const nothing = new Error("There is nothing to undo.");
  if (!session) throw nothing;
  return holdLog(context, session, async (log) => {
    const last = nextUndo(log.state);
    if (!last) throw nothing;
    return restore(context, log, "undo", [last], flags);
  });
}

export async function redo(context: CommandContext, flags: Flags): Promise<CommandOutput<Restored>> {
  const session = await impliedSession(context, "redoableAt");
  const nothing = new Error("There is nothing to redo.");
  if (!session) throw nothing;
  return holdLog(context, session, async (log) => {
    const turns = nextRedo(log.state);
    if (turns.length === 0) throw nothing;
    return restore(context, log, "redo", turns, flags);
  });
}

export async function rewind(context: CommandContext, [given]: string[], flags: Flags): Promise<CommandOutput> {
  const session = await sessionOf(context, undefined);
  if (given === undefined) {
    const data = await standingTurns((await seeLog(context, session)).events());
    const rows = data.map(({ turn, files, prompt }) => [turn, files ? plural(files, "file") : "", oneLine(prompt)]);
    return { data, text: data.length > 0 ? `${columns(rows)}\n\nTo go back to before one: rewind TURN` : "No turns." };
  }
  return holdLog(context, session, async (log) => {
    const turn = turnNumber(given, log.state.turns);
    const withFiles = Boolean(flags.files || !flags.conversation);
    const history = flags.conversation || !flags.files ? await historyBefore(log.events(), turn) : undefined;
    if (!history && (flags.conversation || !flags.files)) {
      throw new Error(`The start of turn ${turn} is damaged in the log.`);
    }
    const turns = withFiles ? log.state.changed.filter((changed) => changed.turn >= turn && !changed.undone) : [];
    const files = turns.length > 0 ? await restore(context, log, "undo", turns, flags) : undefined;
    const lines = withFiles ? [files?.text ?? "No files had changed."] : [];
    if (history) {
      const text = `The conversation ${flags.dryRun ? "would go" : "is"} back to before turn ${turn}.`;
      lines.push(text);
      if (!flags.dryRun) {
        log.emit({ type: "rewind", turn, messages: history.messages });
        const kept = log.state.changed.some((changed) => changed.turn >= turn && !changed.undone);
        const note = kept
          ? "Files have changed since. Read a file before you rely on it."
          : "The user went back to here.";
        log.emit(noteEvent(note));
      }
    }
    const data = { session, turns: [], files: [], lost: [], ...files?.data, turn, prompt: history?.prompt };
    return { data, text: lines.join("\n") };
  });
}

function turnNumber(text: string, turns: number): number {
  if (/^\d+$/.test(text) && Number(text) >= 1 && Number(text) <= turns) return Number(text);
  throw new UsageError(`There is no turn "${text}": the session has ${plural(turns, "turn")}. To list them: rewind`);
}

async function restore(
  context: CommandContext,
  log: HeldLog,
  type: "undo" | "redo",
  changed: ChangedTurn[],
  flags: Flags,
): Promise<CommandOutput<Restored>> {
  const [root = "", other] = new Set(changed.map(({ root }) => root));
  if (other) throw new Error(`These turns ran in both ${root} and ${other}. Take them back one at a time with undo.`);
  const records = [...new Set(changed.map(({ id, undone }) => undone?.id ?? id))].reverse();
  const returned = type === "redo" ? changed.map(({ id }) => id) : [];
  const dryRun = Boolean(flags.dryRun);
  const attempt = (force: boolean): Promise<Reversed> =>
    reverse(groundOf(context.site, root), { records, returned, session: log.id, force, dryRun });
  const outcome = await attempt(Boolean(flags.force)).catch(async (error) => {
    if (!(error instanceof Refusal) || dryRun) throw error;
    const title = `${error.reason} Replace these files all the same? What they hold now is kept.`;
    if (!(await context.ask({ kind: "confirm", title, details: error.paths }, context.signal))?.allow) throw error;
    return attempt(true);
  });

  const { id, lost, movedHead } = outcome;
  const turns = changed.map(({ turn }) => turn);
  const paths = changedPaths(outcome);
  const which = `${turns.length > 1 ? "turns" : "turn"} ${turns.join(", ")}`;
  if (!dryRun) {
    log.emit({ type, turns, paths: paths.slice(0, 200), id });
    const note = `The user ${type === "undo" ? "undid" : "redid"} your changes to these files:${listed(paths)}`;
    if (paths.length > 0) log.emit(noteEvent(note));
  }
  const files = describe(outcome);
  const verb = dryRun ? `Would ${type}` : type === "undo" ? "Undid" : "Redid";
  const text = `${verb} ${which}${root === context.site.root ? "" : ` in ${root}`}: ${plural(files.length, "file")}.` +
    listed(files.map(({ path, action }) => `${action.padEnd(8)}  ${path}`)) +
    (lost.length > 0 ? `\nLeft as they are, since no checkpoint covered them:${listed(lost)}` : "") +
    (movedHead ? "\nGit's HEAD moved meanwhile, and stays where it is. See: git reflog" : "");
  return { data: { session: log.id, turns, files, lost }, text };
}

function describe({ changes, moves }: Reversed): Restored["files"] {
  const shown = new Set(changedPaths({ changes, moves }));
  return [
    ...changes.filter(({ path }) => shown.has(path)).map((
      { path, after },
    ) => ({ path, action: after ? "restored" : "removed" } as const)),
    ...moves.map(({ to }) => ({ path: to, action: "moved" } as const)),
  ];
}
