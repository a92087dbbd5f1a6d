import { homedir } from "node:os";
import { once } from "../platform/once.ts";
import { shortPath } from "../platform/paths.ts";
import { plural } from "../platform/text.ts";
import { VERSION } from "../platform/version.ts";
import type { SessionClient, SlashCommand } from "../protocol/client.ts";
import { errorMessage } from "../protocol/errors.ts";
import type { StampedEvent } from "../protocol/event.ts";
import type { PermissionMode } from "../protocol/permission.ts";
import type { SandboxStatus } from "../protocol/shell.ts";
import { type Entry, notice } from "../render/entry.ts";
import { BETWEEN_TURNS, emptyView, reduce, type View } from "../render/reduce.ts";
import type { FlagOptions } from "../runtime/options.ts";
import type { Desk, Task } from "./desk.ts";
import { Outbox } from "./outbox.ts";
import { PromptHistory } from "./prompt-history.ts";
import { ask } from "./questions.ts";
import type { TuiOptions } from "./run-tui.ts";
import { allCommands, runSlashCommand } from "./slash-commands.ts";
import type { Driver, Field, Menu, Surface } from "./surface.ts";
import { activityRows, SPINNER_MS } from "./views/activity.ts";
import { label } from "./views/layout.ts";
import { statusLine } from "./views/status.ts";
import { bold, dim, yellow } from "./views/style.ts";
import { Transcript } from "./views/transcript.ts";

/** How much of a resumed session is printed again. */
const REPLAYED_ENTRIES = 200;
/** Shift+Tab goes through these. The modes that drop a safeguard take /mode. */
const MODE_CYCLE: PermissionMode[] = ["workspaceWrite", "plan", "manual", "acceptEdits"];
/** Work that ends sooner than this never shows a spinner. */
const SPINNER_DELAY_MS = 150;

/** Joins a session to a surface: events become rows, and what the user does becomes inputs. */
export class Conversation implements Driver, Desk {
  readonly transcript = new Transcript();
  view: View = emptyView();
  readonly #opened = Promise.withResolvers<void>();
  readonly #outbox = new Outbox(this);
  readonly #history = once(() => new PromptHistory(this.host.promptsFile?.()));
  readonly #tasks = new Map<AbortController, number>();
  #client: SessionClient | undefined;
  #unsubscribe: (() => void) | undefined;
  #asking: { id: string; withdrawn: AbortController } | undefined;
  #sandbox: SandboxStatus | undefined;
  #openDialogs = 0;
  #hasTurns = false;
  #warmedModel: string | undefined;
  #spinner: Timer | undefined;

  constructor(readonly surface: Surface, readonly host: TuiOptions, readonly exit: (code: number) => void) {}

  get client(): SessionClient {
    if (!this.#client) throw new Error("No session is open yet.");
    return this.#client;
  }

  get busy(): boolean {
    return this.view.turn !== undefined || this.#tasks.size > 0;
  }

  get cwd(): string {
    return this.#client?.info.cwd ?? process.cwd();
  }

  get width(): number {
    return this.surface.width;
  }

  async start(): Promise<void> {
    this.surface.connect(this);
    if (this.host.prompt) this.submit(this.host.prompt, "now");
    await this.open(this.host.options);
    this.#opened.resolve();
  }

  /** Goes over to another session. If it cannot be opened, the present one stays. */
  async open(options: FlagOptions): Promise<void> {
    const client = await this.during(() => this.host.open({ ...options, interactive: true }, this));
    const former = this.#client;
    this.#unsubscribe?.();
    this.#client = client;
    const early: StampedEvent[] = [];
    let listener = (event: StampedEvent): void => void early.push(event);
    this.#unsubscribe = client.subscribe((event) => listener(event));
    const history = await client.history();
    this.#replay(history);
    listener = (event) => this.#onEvent(event);
    const replayed = history.at(-1)?.seq ?? 0;
    early.filter(({ seq }) => seq === undefined || seq > replayed).forEach(listener);
    this.#changed();
    this.#inBackground(async () => {
      this.#sandbox = ((await client.run(["status"])).data as { sandbox: SandboxStatus }).sandbox;
      this.surface.refresh();
    });
    await this.#leave(former);
  }

  async close(): Promise<void> {
    this.#unsubscribe?.();
    for (const task of this.#tasks.keys()) task.abort();
    if (this.#hasTurns && this.host.options.sessionPersistence !== false) {
      this.show(notice(`To go on: sharpclaw --resume ${this.client.info.id.slice(0, 8)}`));
    }
    await this.#leave(this.#client);
  }

  show(entry: Entry, whole: boolean = false): void {
    this.surface.print(this.transcript.add(entry, this.width, whole));
  }

  choose(menu: Menu, signal?: AbortSignal): Promise<number[] | undefined> {
    return this.#waitForUser(this.surface.choose(menu, signal));
  }

  enter(field: Field, signal?: AbortSignal): Promise<string | undefined> {
    return this.#waitForUser(this.surface.enter(field, signal));
  }

  async during<Result>(work: (task: Task) => Promise<Result>): Promise<Result> {
    const task = new AbortController();
    const progress = (text: string, fraction?: number): void =>
      this.#onEvent({ type: "progress", text, fraction, at: Date.now() });
    this.#tasks.set(task, Date.now());
    this.#changed();
    try {
      return await work({ signal: task.signal, progress });
    } finally {
      this.#tasks.delete(task);
      progress("");
    }
  }

  submit(text: string, when: "now" | "later"): void {
    this.#inBackground(async () => {
      await this.#opened.promise;
      this.#inBackground(async () => this.#history().add(text));
      try {
        if (!await runSlashCommand(text, this)) await this.#outbox.send(text, when);
      } catch (error) {
        if (!this.surface.echoes) this.surface.giveBack(text);
        throw error;
      }
    });
  }

  cancel(): void {
    for (const task of this.#tasks.keys()) task.abort();
    if (this.busy) this.#inBackground(async () => this.#client?.send({ type: "cancel" }));
  }

  cycleMode(): void {
    this.#inBackground(async () => {
      await this.#opened.promise;
      const mode = MODE_CYCLE[(MODE_CYCLE.indexOf(this.client.info.mode) + 1) % MODE_CYCLE.length];
      await this.client.send({ type: "configure", mode });
    });
  }

  expand(): void {
    const latest = this.transcript.expandable.pop();
    if (latest) this.show(latest.entry, true);
  }

  typing(): void {
    const client = this.#client;
    if (!client || this.busy || this.#warmedModel === client.info.model) return;
    this.#warmedModel = client.info.model;
    // Whatever makes this fail is reported by the turn that follows.
    client.run(["warm"]).catch(() => {});
  }

  activity(width: number, height: number): string[] {
    if (this.#openDialogs > 0) return ["", `${yellow("?")} ${dim("A question waits for a pause in your typing")}`];
    const now = Date.now();
    const since = this.view.turn?.since ?? Math.min(...this.#tasks.values());
    if (!this.view.turn && now - since < SPINNER_DELAY_MS) return [];
    const text = this.transcript.preview(this.view.incoming?.partial ?? "", width, height);
    return [...text, "", ...activityRows(this.view, this.#outbox.waiting, since, now, width)];
  }

  status(width: number): string {
    return this.#client ? statusLine(this.#client.info, this.view, this.#sandbox, width) : "";
  }

  async slashCommands(): Promise<SlashCommand[]> {
    await this.#opened.promise;
    return allCommands(this.client);
  }

  prompts(): string[] {
    return this.#client ? this.#history().all() : [];
  }

  /** Closes a session, and shows what it says on the way out, such as where a worktree's work stays. */
  async #leave(client: SessionClient | undefined): Promise<void> {
    client?.subscribe((event) => event.type === "notice" && this.show(notice(event.text, event.level)));
    await client?.close();
  }

  #replay(history: StampedEvent[]): void {
    const entries: Entry[] = [];
    this.view = emptyView();
    for (const event of history) {
      const { view, finished } = reduce(this.view, event);
      this.view = view;
      entries.push(...finished);
    }
    const { busy, cwd } = this.client.info;
    if (!busy) this.view = { ...this.view, ...BETWEEN_TURNS };
    this.#hasTurns = history.some(({ type }) => type === "turn_start");
    this.#warmedModel = undefined;
    const folder = shortPath(cwd, { cwd, userHome: homedir() });
    this.show({ kind: "drawn", lines: [`${bold("sharpclaw")} ${dim(`${VERSION} · ${label(folder, 200)}`)}`] });
    const skipped = entries.length - REPLAYED_ENTRIES;
    if (skipped > 0) this.show(notice(`${plural(skipped, "earlier item")} not shown. /export has them all.`));
    for (const entry of entries.slice(-REPLAYED_ENTRIES)) this.show(entry);
  }

  #onEvent(event: StampedEvent): void {
    const { view, finished } = reduce(this.view, event);
    this.view = view;
    for (const entry of finished) {
      if (entry.kind === "user") this.#outbox.arrived(entry.text);
      if (entry.kind !== "user" || !this.surface.echoes) this.show(entry);
    }
    if (event.type === "turn_start") this.#hasTurns = true;
    if (event.type === "request") this.#warmedModel = this.client.info.model;
    if (event.type === "turn_end") this.#inBackground(() => this.#outbox.afterTurn(event.halt));
    this.#changed();
  }

  #changed(): void {
    this.#askNext();
    const spins = this.busy && this.#openDialogs === 0 && !this.surface.echoes;
    if (!spins) clearInterval(this.#spinner);
    this.#spinner = spins ? this.#spinner ?? setInterval(() => this.surface.refresh(), SPINNER_MS) : undefined;
    this.surface.refresh();
  }

  /** Questions are put one at a time. One that was answered elsewhere, or withdrawn, goes away. */
  #askNext(): void {
    const [next] = this.view.questions;
    if (next?.id === this.#asking?.id) return;
    this.#asking?.withdrawn.abort();
    const asking = this.#asking = next && { id: next.id, withdrawn: new AbortController() };
    if (!next || !asking) return;
    const { signal } = asking.withdrawn;
    this.#inBackground(async () => {
      const answer = await ask(next.question, this, signal);
      if (signal.aborted) return;
      if (!answer && this.view.turn) await this.client.send({ type: "cancel" });
      await this.client.send({ type: "answer", id: next.id, answer: answer ?? { allow: false } });
    });
  }

  async #waitForUser<Result>(answer: Promise<Result>): Promise<Result> {
    this.#openDialogs++;
    this.#changed();
    try {
      return await answer;
    } finally {
      this.#openDialogs--;
      this.#changed();
    }
  }

  #inBackground(work: () => Promise<void>): void {
    work().catch((error) => this.show(notice(errorMessage(error), "error")));
  }
}
