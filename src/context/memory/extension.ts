import { kindOf, reachable } from "../../platform/files.ts";
import { isInside, shortPath } from "../../platform/paths.ts";
import { warningEvent } from "../../protocol/event.ts";
import type { Extension, Turn } from "../../protocol/extension.ts";
import { type Message, type NoteMessage, noteMessage } from "../../protocol/message.ts";
import { describeEnvironment } from "../environment.ts";
import { latestPins, PINS, RULE_PIN } from "../pins.ts";
import type { Prompts } from "../prompts.ts";
import { loadMemory, type Memory, type MemoryFile, type MemorySource } from "./load.ts";
import { NestedMemory } from "./nested.ts";
import { loadNotes, MAX_NOTES_TOKENS } from "./notes.ts";
import { startingCandidates } from "./places.ts";
import { MEMORY_SHARES, type Rendered, renderMemory } from "./render.ts";

const REPLACES = "Memory has changed. This replaces what was given before.";
const WITHDRAWN = "The memory that was given before has been deleted, and no longer applies.";

export interface MemoryOptions {
  source: MemorySource;
  /** Absent if the agent keeps no notes. */
  notesFolder?: string;
  prompts: Prompts;
  window(turn: Turn): number;
  mask(text: string): string;
  /** Lets the model read a file outside the project, as it is told to when that is cut. */
  open(path: string): void;
}

export interface MemoryExtension extends Extension {
  /** The notes that the next prompt would bring with it. */
  pending(turn: Turn): NoteMessage[];
}

/** What a pin should hold now. */
interface Section extends Rendered {
  pin: string;
  files: readonly MemoryFile[];
}

/** Supplies the environment and memory as pinned notes. A change is a further note, so earlier requests stay valid. */
export function memoryExtension(options: MemoryOptions): MemoryExtension {
  const { source, notesFolder, prompts } = options;
  const warned = new Set<string>();
  const touched = new Set<string>();
  let starting = loadMemory([], source);
  let nested: { history: readonly Message[]; finder: NestedMemory } | undefined;

  function section(pin: string, files: readonly MemoryFile[], budget: number): Section {
    const masked = files.map((file) => ({ ...file, text: options.mask(file.text) }));
    return { pin, files, ...renderMemory(masked, budget, source) };
  }

  function startingSections(memory: Memory, turn: Turn): Section[] {
    const window = options.window(turn);
    const sections = [
      { pin: PINS.environment, files: [], cut: [], text: describeEnvironment(source.cwd, source.root) },
      section(PINS.memory, memory.files, window * MEMORY_SHARES.starting),
    ];
    if (!notesFolder) return sections;
    const notes = section(PINS.notes, loadNotes(notesFolder), Math.min(window * MEMORY_SHARES.notes, MAX_NOTES_TOKENS));
    return [...sections, { ...notes, text: `${prompts.fill("notes", { folder: notesFolder })}\n${notes.text}`.trim() }];
  }

  function warn(turn: Turn, text: string): void {
    if (!warned.has(text)) turn.emit(warningEvent(text));
    warned.add(text);
  }

  function supply(turn: Turn, memory: Memory, sections: readonly Section[], reason: string): void {
    const name = (path: string): string => shortPath(path, source);
    for (const { path, reason, quiet } of memory.skipped) {
      if (!quiet) warn(turn, `Memory ${name(path)} was skipped: ${reason}`);
    }
    for (const { path } of memory.files) if (!isInside(path, source.root)) options.open(path);
    for (const [{ files, cut }, message] of news(sections, turn.messages)) {
      for (const { path, importedBy } of files) {
        turn.emit({ type: "instructions", path, reason: importedBy ? "include" : reason });
      }
      const names = cut.slice(0, 3).map(({ path }) => name(path)).join(", ") + (cut.length > 3 ? " and others" : "");
      if (names) warn(turn, `Memory was cut to fit the window: ${names}. To see its size, run: sharpclaw memory`);
      turn.emit({ type: "message", message });
    }
  }

  return {
    name: "memory",
    pending(turn): NoteMessage[] {
      const sections = startingSections(loadMemory(startingCandidates(source), source), turn);
      return news(sections, turn.messages).map(([, message]) => message);
    },
    beforeRun(_prompt, turn): void {
      starting = loadMemory(startingCandidates(source), source);
      nested = undefined;
      supply(turn, starting, startingSections(starting, turn), "session_start");
    },
    afterTool({ access }, { isError }): void {
      for (const item of isError ? [] : access) if ("path" in item) touched.add(item.path);
    },
    beforeModel(turn): void {
      // Compaction makes a new history, and may have dropped rules. They come back with their files.
      if (nested?.history !== turn.messages) {
        nested = { history: turn.messages, finder: new NestedMemory(source, starting) };
      }
      for (const path of touched) {
        if (reachable(() => kindOf(path)) !== "file") continue;
        for (const { origin, memory } of nested.finder.arrivalsFor(path)) {
          const budget = options.window(turn) * MEMORY_SHARES.nested;
          const sections = memory.files.length > 0 ? [section(RULE_PIN + origin, memory.files, budget)] : [];
          supply(turn, memory, sections, kindOf(origin) === "folder" ? "nested_traversal" : "path_glob_match");
        }
      }
      touched.clear();
    },
  };
}

/** The sections that the history lacks or has in another form, each with the note that brings it. */
function news(sections: readonly Section[], history: readonly Message[]): [Section, NoteMessage][] {
  const latest = latestPins(sections.length > 0 ? history : []);
  return sections.flatMap((section): [Section, NoteMessage][] => {
    const { pin, text } = section;
    const given = latest.get(pin);
    if (given?.role !== "note") return text ? [[section, noteMessage(text, pin)]] : [];
    const update = !text ? WITHDRAWN : pin === PINS.memory ? `${REPLACES}\n${text}` : text;
    return given.text === text || given.text === update ? [] : [[section, noteMessage(update, pin)]];
  });
}
