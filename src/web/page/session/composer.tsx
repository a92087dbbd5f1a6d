import type { VNode } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { printable } from "../../../platform/text.ts";
import type { CommandOutput, SlashCommand } from "../../../protocol/client.ts";
import { type ImageBlock, toContent } from "../../../protocol/message.ts";
import { renderDiff } from "../../../render/diff.ts";
import { renderMarkdown } from "../../../render/markdown.ts";
import { Icon, IconButton } from "../parts/icon.tsx";
import { Rendered } from "../parts/rendered.tsx";
import type { Draft } from "../state/draft.ts";
import type { Feed } from "../state/feed.ts";
import { useLoaded } from "../state/loaded.ts";
import { attempt } from "../state/toasts.ts";
import { typedIn } from "../state/transcript.ts";
import { useWatched } from "../state/watched.ts";
import { Gauge, ModelPicker, ModePicker } from "./pickers.tsx";
import { runSlash, slashCommands } from "./slash.ts";

const IMAGE_TYPES = ["image/png", "image/jpeg", "image/gif", "image/webp"];
/** In base64 this makes the 5 MB that providers take. */
const MAX_IMAGE_BYTES = 3_750_000;

export function Composer({ feed, draft }: { feed: Feed; draft: Draft }): VNode {
  useWatched(draft);
  const box = useRef<HTMLTextAreaElement>(null);
  const picker = useRef<HTMLInputElement>(null);
  const [selected, setSelected] = useState(0);
  const [shown, setShown] = useState<{ command: string; output?: CommandOutput }>();
  const isSlash = draft.text.startsWith("/");
  const { data: commands = [] } = useLoaded(async () => isSlash ? slashCommands(feed) : undefined, [isSlash]);
  const matches = isSlash ? commands.filter(({ name }) => name.startsWith(draft.text.slice(1))) : [];
  const isBusy = feed.isRunning || (shown !== undefined && !shown.output);
  const isEmpty = !draft.text.trim() && draft.images.length === 0;
  useLayoutEffect(() => void (feed.info && matchMedia("(hover: hover)").matches && box.current?.focus()), []);

  async function submit(): Promise<void> {
    const [text, images] = [draft.text.trim(), draft.images];
    if (!text && images.length === 0) return;
    write("");
    const isCommand = /^[/!]/.test(text);
    setShown(isCommand ? { command: text } : undefined);
    try {
      const output = await runSlash(text, feed);
      setShown(typeof output === "object" ? { command: text, output } : undefined);
      if (output !== "message") return;
      draft.setImages([]);
      await feed.say([...text ? toContent(text) : [], ...images]);
    } catch (error) {
      setShown(undefined);
      draft.giveBack(text);
      draft.setImages(images);
      throw error;
    }
  }

  /** The box changes at once, since the next key may come before the next frame. */
  function write(text: string): void {
    draft.text = text;
    if (box.current) box.current.value = text;
    setSelected(0);
  }

  function complete({ name }: SlashCommand): void {
    write(`/${name} `);
    box.current?.focus();
  }

  const stop = (): Promise<void> => attempt(() => feed.send({ type: "cancel" }));
  const attach = (files: FileList | null | undefined): Promise<void> =>
    attempt(async () => draft.setImages([...await Promise.all([...files ?? []].map(toImage)), ...draft.images]));

  function onKey(event: KeyboardEvent): void {
    if (event.isComposing || event.shiftKey || event.ctrlKey || event.metaKey) return;
    const match = matches[selected]?.name.startsWith(draft.text.slice(1)) ? matches[selected] : undefined;
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (match && step) setSelected((selected + step + matches.length) % matches.length);
    else if (match && (event.key === "Tab" || (event.key === "Enter" && draft.text !== `/${match.name}`))) {
      complete(match);
    } else if (event.key === "Enter") void attempt(submit);
    else if (event.key === "ArrowUp" && !draft.text) write(feed.transcript.turns.slice(-1).map(typedIn).join());
    else if (event.key !== "Escape") return;
    else if (match) write("");
    else if (shown?.output) setShown(undefined);
    else if (isBusy) void stop();
    else box.current?.blur();
    event.preventDefault();
  }

  function onFiles(event: Event, transfer: DataTransfer | null): void {
    // A copy from a document holds both its text and a picture of it.
    if (!transfer?.files.length || transfer.types.includes("text/plain")) return;
    event.preventDefault();
    void attach(transfer.files);
  }

  return (
    <>
      {shown && matches.length === 0 && <Output {...shown} onClose={() => setShown(undefined)} />}
      <div class="composer" onDrop={(event) => onFiles(event, event.dataTransfer)}>
        {matches.length > 0 && <Completions matches={matches} selected={selected} onPick={complete} />}
        {draft.images.length > 0 && <Attachments draft={draft} />}
        <textarea
          id="message"
          ref={box}
          rows={1}
          aria-label="Message"
          aria-activedescendant={matches.length > 0 ? `completion-${selected}` : undefined}
          placeholder={feed.isRunning ? "Steer the running turn…" : "Describe a task, or type / for commands"}
          value={draft.text}
          onInput={(event) => write(event.currentTarget.value)}
          onFocus={() => feed.info || attempt(() => feed.open())}
          onKeyDown={onKey}
          onPaste={(event) => onFiles(event, event.clipboardData)}
        />
        <div class="controls">
          <input
            type="file"
            hidden
            multiple
            ref={picker}
            accept={IMAGE_TYPES.join()}
            onChange={({ currentTarget: input }) => attach(input.files).then(() => input.value = "")}
          />
          <IconButton name="image" label="Attach images" onClick={() => picker.current?.click()} />
          <ModelPicker feed={feed} />
          <ModePicker feed={feed} />
          <Gauge feed={feed} />
          {isBusy && <IconButton name="stop" label="Stop" onClick={stop} />}
          <button
            type="button"
            class="primary square"
            aria-label="Send"
            disabled={isEmpty}
            onClick={() => attempt(submit)}
          >
            <Icon name="up" />
          </button>
        </div>
      </div>
    </>
  );
}

function Completions(
  { matches, selected, onPick }: { matches: SlashCommand[]; selected: number; onPick(command: SlashCommand): void },
): VNode {
  useLayoutEffect(() => void document.getElementById(`completion-${selected}`)?.scrollIntoView({ block: "nearest" }));
  return (
    <ul class="completions" role="listbox" aria-label="Commands">
      {matches.map((command, at) => (
        <li
          key={at}
          id={`completion-${at}`}
          role="option"
          aria-selected={at === selected}
          onClick={() => onPick(command)}
        >
          <code>
            /{command.name} <i>{command.usage}</i>
          </code>
          <span>{command.summary}</span>
        </li>
      ))}
    </ul>
  );
}

function Attachments({ draft }: { draft: Draft }): VNode {
  return (
    <ul class="attachments">
      {draft.images.map((image, at) => (
        <li key={at}>
          <img alt="An attached image" src={`data:${image.mediaType};base64,${image.data}`} />
          <IconButton name="close" label="Remove" onClick={() => draft.setImages(draft.images.toSpliced(at, 1))} />
        </li>
      ))}
    </ul>
  );
}

function Output({ command, output, onClose }: { command: string; output?: CommandOutput; onClose(): void }): VNode {
  const render = output?.format && { diff: renderDiff, markdown: renderMarkdown }[output.format];
  return (
    <section class="output" aria-live="polite">
      <header>
        <span class={`dot ${!output ? "running" : output.failed ? "failed" : "finished"}`} />
        <code>{command}</code>
        <IconButton name="close" label="Dismiss" onClick={onClose} />
      </header>
      {output && (render ? <Rendered class="text" html={render(output.text)} /> : <pre>{printable(output.text)}</pre>)}
    </section>
  );
}

async function toImage(file: File): Promise<ImageBlock> {
  if (!IMAGE_TYPES.includes(file.type)) throw new Error(`${file.name} is not a PNG, JPEG, GIF or WebP image.`);
  if (file.size > MAX_IMAGE_BYTES) throw new Error(`${file.name} is larger than ${MAX_IMAGE_BYTES / 1e6} MB.`);
  return { type: "image", mediaType: file.type, data: new Uint8Array(await file.arrayBuffer()).toBase64() };
}
