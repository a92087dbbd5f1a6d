import { basename, join } from "node:path";
import type { Compactor } from "../context/compaction/compactor.ts";
import { saveIn } from "../context/compaction/cut.ts";
import { compactionExtension } from "../context/compaction/extension.ts";
import { Gauge } from "../context/compaction/gauge.ts";
import { type MemoryExtension, memoryExtension } from "../context/memory/extension.ts";
import { once } from "../platform/once.ts";
import { isOwnStep } from "../protocol/event.ts";
import type { Extension, Turn } from "../protocol/extension.ts";
import { promptTokens } from "../protocol/model.ts";
import { windowOf } from "../protocol/state.ts";
import type { Guard } from "./guard.ts";
import type { Hooks } from "./hooks.ts";
import { memorySource, notesFolderOf, promptsOf } from "./memory.ts";
import type { Scope } from "./scope.ts";
import { libraryOf } from "./storage.ts";

export interface Context {
  /** Fixed for a session: a resumed one keeps its own, unless the options give another. */
  system(): string;
  /** Environment facts and memory, before each prompt and as files are read. */
  memory: MemoryExtension;
  compaction: Extension;
  /** For commands that measure or compact the history between turns. */
  compactor: Compactor;
}

export function wireContext(scope: Scope, { guard, hooks }: { guard: Guard; hooks: Hooks }): Context {
  const { options, state } = scope;
  const prompts = promptsOf(scope, (file) => scope.warn(`${file} was skipped. To allow it, run: sharpclaw trust`));
  const window = ({ model }: Turn): number => windowOf(model, state);
  const notesFolder = scope.subagent ? undefined : notesFolderOf(scope);
  if (notesFolder) guard.openFolder(notesFolder, "write");

  const compactor: Compactor = {
    gauge: new Gauge(window),
    prompts,
    save: saveIn(scope.outputFolder),
    fire: (event, input, signal) => hooks.fire(event, input, signal),
  };
  scope.subscribe((event) => {
    if (event.type === "step" && isOwnStep(event)) compactor.gauge.count(promptTokens(event.usage));
  });

  const compaction = compactionExtension(compactor);
  const openOrigins = once(() => openOutputsOfOrigins(scope, guard));

  function system(): string {
    const { systemPrompt, appendSystemPrompt } = options;
    if (state.setup && systemPrompt === undefined && appendSystemPrompt === undefined) return state.setup.system;
    return [systemPrompt ?? prompts.fill("system"), appendSystemPrompt].filter(Boolean).join("\n\n");
  }

  return {
    system: once(system),
    memory: memoryExtension({
      source: memorySource(scope, (path) => guard.mayShow(path)),
      notesFolder,
      prompts,
      window,
      mask: (text) => guard.mask(text),
      open: (path) => guard.openFolder(path, "read"),
    }),
    compaction: {
      ...compaction,
      beforeRun: async (prompt, turn) => (await openOrigins(), compaction.beforeRun?.(prompt, turn)),
    },
    compactor,
  };
}

/** A fork's history points into the saved output of each session that it descends from. */
async function openOutputsOfOrigins(scope: Scope, guard: Guard): Promise<void> {
  // A Set's iteration reaches what is added on the way.
  const origins = new Set([scope.state.header?.forkedFrom]);
  for (const origin of origins) {
    if (!origin) return;
    const library = libraryOf(scope);
    if (!await library.has(origin)) return;
    guard.openFolder(join(library.folder(origin), basename(scope.outputFolder)), "read");
    for await (const header of library.read(origin)) {
      if (header.type === "session") origins.add(header.forkedFrom);
      break;
    }
  }
}
