import type { VNode } from "preact";
import { useMemo, useState } from "preact/hooks";
import { oneLine, plural, printable } from "../../../platform/text.ts";
import { nextRedo, nextUndo } from "../../../protocol/state.ts";
import { renderDiff } from "../../../render/diff.ts";
import type { FilePatch } from "../../../workspace/checkpoints/patch.ts";
import { Await, Empty, Pill } from "../parts/blocks.tsx";
import { Dialog } from "../parts/dialog.tsx";
import { Icon } from "../parts/icon.tsx";
import { Rendered } from "../parts/rendered.tsx";
import { command } from "../state/api.ts";
import { draftOf } from "../state/draft.ts";
import type { Feed } from "../state/feed.ts";
import { useLoaded } from "../state/loaded.ts";
import { go, sessionLink } from "../state/route.ts";
import { attempt, toasts } from "../state/toasts.ts";
import { type Turn, typedIn } from "../state/transcript.ts";

/** Files past these start folded. */
const FILES_UNFOLDED = 25;
const LINES_UNFOLDED = 600;

const REWINDS: [label: string, flags: string[]][] = [
  ["Only the files", ["--files"]],
  ["Only the conversation", ["--conversation"]],
  ["Both", []],
];

export function Changes({ feed, chosen }: { feed: Feed; chosen?: number }): VNode {
  const { transcript } = feed;
  const [isRewinding, setRewinding] = useState(false);
  const [isWorking, setWorking] = useState(false);
  const kept = new Set(transcript.turns);
  const turns = [...transcript.everyTurn.values()].filter((turn) =>
    kept.has(turn) || (turn.changes && !transcript.isUndone(turn))
  );
  const turn = turns.find(({ number }) => number === chosen);
  const undoable = nextUndo(transcript.state)?.turn;
  const isRedoable = nextRedo(transcript.state).length > 0;
  const isBusy = feed.isRunning || feed.runsElsewhere || isWorking;
  const words = ["diff", turn ? String(turn.number) : "--all"];
  const diff = useLoaded(
    () => command<{ files: FilePatch[] }>(words, { resume: feed.id }),
    [turn, undoable, feed.view.turn?.since],
  );

  async function run(words: string[]): Promise<void> {
    setWorking(true);
    const { text, data } = await feed.run<{ prompt?: string }>(words).finally(() => setWorking(false));
    toasts.show(text);
    if (data.prompt === undefined) return;
    draftOf(feed.id).giveBack(turn ? typedIn(turn) : data.prompt);
    go(sessionLink(feed.id));
  }

  return (
    <div class="split">
      <nav class="turns" aria-label="Turns">
        <a href={sessionLink(feed.id, "changes")} aria-current={!turn}>
          <b>All changes</b>
          <span>{plural(turns.length, "turn")}</span>
        </a>
        {turns.toReversed().map((one) => <TurnLink key={one.number} turn={one} feed={feed} isChosen={one === turn} />)}
      </nav>
      <div class="scroller">
        <div class="toolbar">
          <h2>{turn ? `Turn ${turn.number}` : "All changes"}</h2>
          {diff.data && <Counts of={diff.data.data.files} />}
          {turn && transcript.isUndone(turn) && <Pill tone="plain">undone</Pill>}
          <div class="actions">
            {turn && (
              <button type="button" disabled={isBusy} onClick={() => setRewinding(true)}>
                <Icon name="rewind" /> Rewind…
              </button>
            )}
            {isRedoable && (
              <button type="button" disabled={isBusy} onClick={() => attempt(() => run(["redo"]))}>
                <Icon name="redo" /> Redo
              </button>
            )}
            {undoable && (!turn || turn.number === undoable) && (
              <button
                type="button"
                disabled={isBusy}
                onClick={() => attempt(() => run(["undo"]))}
              >
                <Icon name="undo" /> Undo turn {undoable}
              </button>
            )}
          </div>
        </div>
        <Await loaded={diff}>
          {({ data: { files } }) =>
            files.length === 0
              ? <Empty title="No changes">When a turn changes files, by edits or by commands, they show here.</Empty>
              : files.map((file, at) => <FileDiff key={file.path} file={file} isEarly={at < FILES_UNFOLDED} />)}
        </Await>
      </div>
      {isRewinding && turn && (
        <Dialog
          title={`Go back to before turn ${turn.number}`}
          onClose={() => setRewinding(false)}
        >
          <blockquote>{oneLine(turn.prompt, 200)}</blockquote>
          <p>That takes back this turn and all later ones.</p>
          <form method="dialog" class="actions">
            {REWINDS.map(([label, flags]) => (
              <button
                key={label}
                type="submit"
                class={flags.length === 0 ? "primary" : undefined}
                onClick={() => attempt(() => run(["rewind", String(turn.number), ...flags]))}
              >
                {label}
              </button>
            ))}
          </form>
        </Dialog>
      )}
    </div>
  );
}

function TurnLink({ turn, feed, isChosen }: { turn: Turn; feed: Feed; isChosen: boolean }): VNode {
  const files = turn.changes ? plural(turn.changes.count, "file") : "no changes";
  return (
    <a href={sessionLink(feed.id, "changes", turn.number)} aria-current={isChosen}>
      <b>{oneLine(turn.prompt)}</b>
      <span>Turn {turn.number} · {feed.transcript.isUndone(turn) ? "undone" : files}</span>
    </a>
  );
}

function Counts({ of }: { of: FilePatch[] }): VNode | null {
  const sum = (field: "added" | "removed"): number => of.reduce((all, file) => all + file[field], 0);
  if (of.length === 0) return null;
  return (
    <span class="counts">
      <ins>+{sum("added")}</ins> <del>−{sum("removed")}</del>
    </span>
  );
}

function FileDiff({ file, isEarly }: { file: FilePatch; isEarly: boolean }): VNode {
  const [isOpen, setOpen] = useState(isEarly && file.added + file.removed <= LINES_UNFOLDED);
  const html = useMemo(() => isOpen && renderDiff(file.patch), [isOpen, file.patch]);
  return (
    <details class="file" open={isOpen} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>
        <code>{printable(file.path)}</code>
        {file.status !== "modified" && <Pill tone={file.status === "added" ? "good" : "bad"}>{file.status}</Pill>}
        <Counts of={[file]} />
      </summary>
      {html && <Rendered html={html} path={file.path} />}
    </details>
  );
}
