import { dirname } from "node:path";
import { makePrivateFolder } from "../platform/files.ts";
import { plural } from "../platform/text.ts";
import { shellOperation, slashName, wordsOf } from "../platform/words.ts";
import type { CommandOutput, SessionClient, SlashCommand } from "../protocol/client.ts";
import { UsageError } from "../protocol/errors.ts";
import { modeNamed, PERMISSION_MODES } from "../protocol/permission.ts";
import type { SessionSummary } from "../protocol/store.ts";
import { notice } from "../render/entry.ts";
import { ago, shortCount } from "../render/figures.ts";
import { MODE_SUMMARIES } from "../render/modes.ts";
import type { FlagOptions } from "../runtime/options.ts";
import { copyLocally } from "./clipboard.ts";
import type { Conversation } from "./conversation.ts";
import { pick } from "./desk.ts";
import { openInEditor } from "./external-editor.ts";
import { helpRows } from "./views/help.ts";
import { codeBlocks } from "./views/markdown.ts";

/** A command of the interface itself: it picks, draws or leaves, which the command table cannot. */
interface OwnCommand {
  summary: string;
  usage?: string;
  run(conversation: Conversation, args: string[]): Promise<void> | void;
}

const OWN: Record<string, OwnCommand> = {
  help: {
    summary: "show the keys and commands",
    async run(conversation): Promise<void> {
      conversation.show({ kind: "drawn", lines: helpRows(await allCommands(conversation.client), conversation.width) });
    },
  },
  model: { summary: "choose the model", usage: "[model]", run: chooseModel },
  mode: { summary: "choose what may happen without asking", usage: "[mode]", run: chooseMode },
  clear: { summary: "start a new session", run: (conversation) => conversation.open(nextOptions(conversation)) },
  resume: { summary: "go on with an earlier session", usage: "[session]", run: resume },
  export: { summary: "save this session as a .md, .html or .json file", usage: "[file]", run: exportSession },
  rewind: { summary: "go back to before a turn", usage: "[turn]", run: rewind },
  expand: { summary: "show all of something that was shortened", run: expand },
  copy: { summary: "copy the last answer, or code from it", run: copy },
  exit: { summary: "leave", run: (conversation) => conversation.exit(0) },
};

const REWINDS = [
  { label: "The files and the conversation", flags: [] },
  { label: "Only the conversation", flags: ["--conversation"] },
  { label: "Only the files", flags: ["--files"] },
];
const ALIASES: Record<string, string> = { quit: "exit", new: "clear" };
/** Operations that the interface calls by itself. */
const INTERNAL = new Set(["shell", "warm"]);

export async function allCommands(client: SessionClient): Promise<SlashCommand[]> {
  const own = Object.entries(OWN).map(([name, { summary, usage }]): SlashCommand => (
    { name, summary, usage, kind: "operation" }
  ));
  const others = (await client.slashCommands())
    .filter(({ name, kind }) => !Object.hasOwn(OWN, name) && !(kind === "operation" && INTERNAL.has(name)));
  return [...own, ...others];
}

/** Runs a `/command` or a `!command`. Returns false for a message to the model, which a skill is too. */
export async function runSlashCommand(text: string, conversation: Conversation): Promise<boolean> {
  const echo = (): void => void (conversation.surface.echoes || conversation.show({ kind: "user", text }));
  const shell = shellOperation(text);
  if (shell) {
    echo();
    await runAndShow(conversation, shell);
    return true;
  }
  const typed = slashName(text);
  if (!typed) return false;
  const name = Object.hasOwn(ALIASES, typed) ? ALIASES[typed] ?? typed : typed;
  const own = Object.hasOwn(OWN, name) ? OWN[name] : undefined;
  if (!own) {
    const found = (await conversation.client.slashCommands()).find((command) => command.name.split(" ")[0] === name);
    if (!found) throw new UsageError(`There is no command /${name}. /help lists them.`);
    if (found.kind === "skill") return false;
  }
  echo();
  const args = wordsOf(text).slice(1);
  await (own ? own.run(conversation, args) : runAndShow(conversation, [name, ...args]));
  return true;
}

function run<Data>(conversation: Conversation, words: string[]): Promise<CommandOutput<Data>> {
  return conversation.during(() => conversation.client.run(words) as Promise<CommandOutput<Data>>);
}

async function runAndShow(conversation: Conversation, words: string[]): Promise<void> {
  const { data, text, format } = await run(conversation, words);
  const { path } = data as { path?: string } ?? {};
  if (words[0] === "memory" && words[1] === "edit" && path) return editMemory(path, conversation);
  if (words.includes("--json")) conversation.show({ kind: "output", text: JSON.stringify(data ?? null, null, 2) });
  else conversation.show({ kind: "output", text, format: format ?? (words[0] === "shell" ? undefined : "columns") });
}

async function chooseModel(conversation: Conversation, [named]: string[]): Promise<void> {
  const { client } = conversation;
  const model = named ?? await pickModel(conversation);
  if (!model) return;
  await conversation.during(() => client.send({ type: "configure", model }));
  conversation.show(notice(`The model is now ${client.info.model}.`));
}

async function pickModel(conversation: Conversation): Promise<string | undefined> {
  const { data } = await run<{ id: string; window?: number; local?: boolean }[]>(conversation, ["models", "list"]);
  const { model: id, window } = conversation.client.info;
  const options = [{ id, window, local: false }, ...data.filter((other) => other.id !== id)].map((model) => ({
    label: model.id,
    detail: [model.window && shortCount(model.window), model.local && "local", model.id === id && "in use"].filter(
      Boolean,
    ).join(" · "),
  }));
  return (await pick(conversation, { title: "Model", options, searchable: true }))?.label;
}

async function chooseMode(conversation: Conversation, [named]: string[]): Promise<void> {
  const { client } = conversation;
  const options = PERMISSION_MODES.map((label) => ({ label, detail: MODE_SUMMARIES[label] }));
  const initial = PERMISSION_MODES.indexOf(client.info.mode);
  const name = named ?? (await pick(conversation, { title: "Mode", options, initial }))?.label;
  if (!name) return;
  const mode = modeNamed(name);
  await client.send({ type: "configure", mode });
  conversation.show(notice(`The mode is now ${mode}: ${MODE_SUMMARIES[mode]}.`));
}

/** The options for another session: the same place, model and mode, and none that names the first session. */
function nextOptions({ host, client, view }: Conversation): FlagOptions {
  if (view.turn) throw new UsageError("A turn is running. Esc stops it.");
  const { cwd, worktree, model, mode } = client.info;
  const { continue: _c, resume: _r, forkSession: _f, sessionId: _s, name: _n, ...kept } = host.options;
  // A worktree is entered from the folder that has the settings and the trust.
  return { ...kept, cwd: worktree ? kept.cwd : cwd, worktree, model, permissionMode: mode };
}

async function resume(conversation: Conversation, args: string[]): Promise<void> {
  const options = { ...nextOptions(conversation), worktree: undefined };
  const session = args.join(" ") || await pickSession(conversation);
  if (session) await conversation.open({ ...options, model: conversation.host.options.model, resume: session });
}

async function pickSession(conversation: Conversation): Promise<string | undefined> {
  const { data } = await run<SessionSummary[]>(conversation, ["sessions", "list", "--limit", "0"]);
  const options = data.filter(({ id }) => id !== conversation.client.info.id).map((session) => ({
    id: session.id,
    label: [session.name, session.prompt].filter(Boolean).join(": "),
    detail: `${ago(Date.now() - session.updatedAt)} · ${plural(session.turns, "turn")} · ${session.id.slice(0, 8)}`,
  }));
  if (options.length === 0) return void conversation.show(notice("This project has no other session."));
  return (await pick(conversation, { title: "Resume a session", options, searchable: true }))?.id;
}

function exportSession(conversation: Conversation, args: string[]): Promise<void> {
  const { id } = conversation.client.info;
  const [first = `sharpclaw-${id.slice(0, 8)}.md`, ...others] = args;
  return runAndShow(conversation, ["sessions", "export", id, ...first.startsWith("-") ? [] : ["-o"], first, ...others]);
}

async function rewind(conversation: Conversation, args: string[]): Promise<void> {
  if (args.length > 0) return runAndShow(conversation, ["rewind", ...args]);
  const { data } = await run<{ turn: number; prompt: string; files: number }[]>(conversation, ["rewind"]);
  const turns = data.toReversed().map((turn) => (
    { ...turn, label: turn.prompt, detail: `turn ${turn.turn}${turn.files ? ` · ${plural(turn.files, "file")}` : ""}` }
  ));
  if (turns.length === 0) return conversation.show(notice("There is no turn to go back to."));
  const chosen = await pick(conversation, { title: "Go back to before", options: turns, searchable: true });
  const what = chosen && await pick(conversation, { title: "What should go back?", options: REWINDS });
  if (!chosen || !what) return;
  const { data: { prompt }, text } = await run<{ prompt?: string }>(conversation, [
    "rewind",
    `${chosen.turn}`,
    ...what.flags,
  ]);
  conversation.show({ kind: "output", text });
  if (prompt) conversation.surface.giveBack(prompt);
}

/** The operation only names the file, since it may run in a daemon that has no terminal. */
async function editMemory(path: string, { surface }: Conversation): Promise<void> {
  makePrivateFolder(dirname(path));
  await openInEditor(path, surface);
}

async function expand(conversation: Conversation): Promise<void> {
  const options = conversation.transcript.expandable.toReversed().map(({ entry, title }) => ({ entry, label: title }));
  if (options.length === 0) return conversation.show(notice("Nothing has been shortened."));
  const chosen = await pick(conversation, { title: "Show all of", options, searchable: true });
  if (chosen) conversation.show(chosen.entry, true);
}

async function copy(conversation: Conversation): Promise<void> {
  const answer = conversation.view.lastAnswer;
  if (!answer) return conversation.show(notice("There is no answer to copy yet."));
  const whole = { label: "The whole answer", text: answer };
  const blocks = codeBlocks(answer).map((text) => ({
    label: text,
    detail: plural(text.split("\n").length, "line"),
    text,
  }));
  const chosen = blocks.length === 0 ? whole : await pick(conversation, { title: "Copy", options: [whole, ...blocks] });
  if (!chosen) return;
  if (await copyLocally(chosen.text)) return conversation.show(notice("Copied."));
  if (conversation.surface.echoes) throw new Error("No clipboard program was found: pbcopy, wl-copy, xclip or xsel.");
  conversation.surface.copy(chosen.text);
  conversation.show(notice("Sent to the terminal's clipboard."));
}
