import { unlessAborted } from "../../platform/abort.ts";
import { within } from "../../platform/timers.ts";
import { headWithin } from "../../platform/tokens.ts";
import { errorMessage } from "../../protocol/errors.ts";
import { noteEvent } from "../../protocol/event.ts";
import type { Extension, Turn } from "../../protocol/extension.ts";
import { latestNote, sinceLastReply } from "../../protocol/message.ts";
import type { Tool } from "../../protocol/tool.ts";
import type { McpHost } from "./launch.ts";
import type { Offer } from "./offer.ts";
import { expandPrompt } from "./prompts.ts";
import { Server } from "./server.ts";
import { type ServerEntry, toolPrefix } from "./sources.ts";
import { toolsOf } from "./tools.ts";

const DEFAULT_DEADLINE_MS = 30_000;
const SILENT_WAIT_MS = 2000;
const INSTRUCTIONS = { tokens: 1000, shareOfWindow: 0.05 };

type OnMissing = (server: Server) => void;

/** The servers of one session, and how they meet its turns. */
export class Servers {
  readonly all: readonly Server[];
  readonly #tools = new WeakMap<Offer, Tool[]>();
  /** Those that were not there when the first turn began. */
  #late: Server[] | undefined;
  readonly #announced = new WeakMap<Turn, Set<Server>>();

  constructor(entries: ServerEntry[], private readonly host: McpHost, private readonly outputFolder: string) {
    this.all = entries.map((entry) => new Server(entry, host));
  }

  tools(): Tool[] {
    return this.all.flatMap((server) => {
      if (!server.offer) return [];
      return this.#tools.getOrInsertComputed(server.offer, () => toolsOf(server, this.outputFolder));
    });
  }

  /** Starts those that have not been tried. `onMissing` hears of each that fails. */
  async start(onMissing?: OnMissing, servers: readonly Server[] = this.all): Promise<void> {
    await Promise.all(
      servers.filter(({ status }) => status === "pending").map(async (server) => {
        await server.start();
        if (server.problem) onMissing?.(server);
      }),
    );
  }

  /** Starts them, and waits for them to a deadline. Those that miss it go on trying. */
  async settle(signal: AbortSignal, servers: readonly Server[] = this.all, onMissing?: OnMissing): Promise<void> {
    const deadline = Number(this.host.env.MCP_TIMEOUT) || DEFAULT_DEADLINE_MS;
    await within(deadline, unlessAborted(signal, this.start(onMissing, servers)));
    for (const server of servers.filter(({ status }) => status === "pending")) {
      server.problem = `It was not ready in ${deadline / 1000} s. MCP_TIMEOUT sets that, in milliseconds.`;
      onMissing?.(server);
    }
  }

  /** A required server is not warned of, because it fails the turn. */
  readonly warnOf: OnMissing = ({ name, problem, entry }) => {
    if (!entry.settings.required) this.host.warn(`Going on without MCP server ${name}. ${problem}`);
  };

  /** Before a turn. Servers that are not required are waited for only before the first, and only if `waitsForAll`. */
  async ready(signal: AbortSignal, waitsForAll: boolean): Promise<void> {
    const required = this.all.filter(({ entry }) => entry.settings.required && !entry.skipped);
    await Promise.all(
      required.filter(({ offer, status }) => !offer && status !== "pending").map((each) => each.reset()),
    );
    const awaited = waitsForAll && !this.#late ? this.all : required;
    const notice = setTimeout(() => {
      const names = awaited.filter(({ status }) => status === "pending").map(({ name }) => name);
      this.host.warn(`Waiting for MCP servers: ${names.join(", ")}.`);
    }, SILENT_WAIT_MS);
    await this.settle(signal, awaited, this.warnOf).finally(() => clearTimeout(notice));
    const missing = required.find(({ offer }) => !offer);
    if (missing) throw new Error(`The required MCP server ${missing.name} is not available. ${missing.problem}`);
    this.#late ??= this.all.filter(({ offer }) => !offer);
  }

  async close(): Promise<void> {
    await Promise.all(this.all.map((server) => server.close()));
  }

  readonly extension: Extension = {
    name: "mcp",
    beforeRun: async ({ content: written }, { signal }) => {
      try {
        return { content: await expandPrompt(written, this.all, this.outputFolder, signal) };
      } catch (error) {
        signal.throwIfAborted();
        return { halt: { reason: "failed", message: errorMessage(error) } };
      }
    },
    beforeModel: (turn) => {
      this.#announceLate(turn);
      this.#instruct(turn);
    },
  };

  #announceLate(turn: Turn): void {
    const announced = this.#announced.getOrInsert(turn, new Set());
    for (const server of this.#late ?? []) {
      if (!server.offer || announced.has(server)) continue;
      announced.add(server);
      const prefix = toolPrefix(server.name);
      if (turn.tools.some(({ name }) => name.startsWith(prefix))) continue;
      addOnce(
        turn,
        `mcp-late:${server.name}`,
        `MCP server ${server.name} has connected. ToolSearch finds its tools, ${prefix}*.`,
      );
    }
  }

  /** A server's instructions cost nothing until one of its tools has been used. */
  #instruct(turn: Turn): void {
    const results = sinceLastReply(turn.messages);
    for (const { name, offer } of this.all) {
      if (!offer?.instructions) continue;
      if (!results.some((result) => result.role === "tool" && result.name.startsWith(toolPrefix(name)))) continue;
      const tokens = Math.min(INSTRUCTIONS.tokens, turn.model.window * INSTRUCTIONS.shareOfWindow);
      addOnce(
        turn,
        `mcp:${name}`,
        `MCP server ${name} says this of its tools:\n${headWithin(offer.instructions, tokens)}`,
      );
    }
  }
}

function addOnce(turn: Turn, pin: string, text: string): void {
  if (!latestNote(turn.messages, pin)) turn.emit(noteEvent(text, pin));
}
