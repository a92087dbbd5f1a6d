import { appendFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { type Inventory, takeInventory } from "../context/memory/inventory.ts";
import { notesIndex } from "../context/memory/notes.ts";
import { candidatesIn } from "../context/memory/places.ts";
import { MEMORY_SHARES } from "../context/memory/render.ts";
import { PROMPT_NAMES } from "../context/prompts.ts";
import { Policy } from "../permissions/policy.ts";
import { editFile } from "../platform/editor.ts";
import { makePrivateFolder, readText } from "../platform/files.ts";
import { isInside, realPath, shortPath } from "../platform/paths.ts";
import { sum } from "../platform/sum.ts";
import { isatty } from "../platform/terminal.ts";
import { oneLine } from "../platform/text.ts";
import { estimateTokens } from "../platform/tokens.ts";
import type { CommandOutput } from "../protocol/client.ts";
import { UsageError } from "../protocol/errors.ts";
import { memorySource, notesFolderOf, promptsOf } from "../runtime/memory.ts";
import type { Site } from "../runtime/site.ts";
import { columns } from "./columns.ts";
import type { Command, CommandContext } from "./command.ts";

const LAYERS = "project, local, user or auto";

export const memoryCommands: Command[] = [
  {
    name: "memory list",
    summary: "list the memory files, when they load and what they cost",
    isDefault: true,
    async run(context): Promise<CommandOutput> {
      const name = (path: string): string => shortPath(path, context.site);
      const { files: found, skipped } = await inventoryOf(context);
      const files = found.map(({ text, ...file }) => ({ ...file, tokens: estimateTokens(text) }));
      const always = files.filter(({ loads }) => loads === "always");
      const tokens = sum(always.map((file) => file.tokens));
      const leastWindow = Math.ceil(
        sum(always.map((file) => file.layer === "auto" ? 0 : file.tokens)) / MEMORY_SHARES.starting / 1000,
      );
      const rows = files.map(({ layer, tokens, path, importedBy, loads, paths }) => [
        layer,
        tokens,
        name(path) + (importedBy ? ` (from ${name(importedBy)})` : ""),
        paths ? `with ${paths.map(name).join(", ")}` : loads,
      ]);
      const table =
        `${
          columns([["LAYER", "TOKENS", "FILE", "LOADS"], ...rows])
        }\n\nEach session starts with ${tokens} tokens of memory.` +
        (leastWindow > 4 ? ` In a window under about ${leastWindow}k it is cut.` : "");
      const lines = [
        files.length > 0
          ? table
          : "No memory yet. Write a CLAUDE.md or an AGENTS.md, or run: sharpclaw memory add TEXT",
        ...skipped.map(({ path, reason }) => `Skipped ${name(path)}: ${reason}`),
      ];
      return { data: { files, tokens, skipped, notesFolder: notesFolderOf(context.site) }, text: lines.join("\n") };
    },
  },
  {
    name: "memory search",
    summary: "find the lines of memory that hold all these words",
    usage: "<words...>",
    async run(context, args): Promise<CommandOutput> {
      const words = args.join(" ").toLowerCase().split(/\s+/);
      const data = (await inventoryOf(context)).files.flatMap(({ path }) =>
        (readText(path) ?? "").split(/\r\n?|\n/).flatMap((text, index) =>
          words.every((word) => text.toLowerCase().includes(word)) ? [{ path, line: index + 1, text }] : []
        )
      );
      const lines = data.map(({ path, line, text }) =>
        `${shortPath(path, context.site)}:${line}: ${oneLine(text, 200)}`
      );
      return { data, text: lines.join("\n") || "No line of memory holds those words." };
    },
  },
  {
    name: "memory add",
    summary: "add a line to memory",
    usage: "<text...>",
    flags: { "--to <layer>": `${LAYERS} (default: project)` },
    ownerOnly: true,
    async run({ site }, words, flags): Promise<CommandOutput> {
      const path = fileOf(String(flags.to ?? "project"), site);
      const line = words.join(" ").trim().replace(/\s*\n\s*/g, " ");
      if (!line) throw new UsageError("There is no text to add.");
      const before = readText(path) ?? "";
      const lineEnd = before.includes("\r\n") ? "\r\n" : "\n";
      makePrivateFolder(dirname(path));
      appendFileSync(path, `${before === "" || before.endsWith("\n") ? "" : lineEnd}- ${line}${lineEnd}`);
      return { data: { path }, text: `Added to ${shortPath(path, site)}.` };
    },
  },
  {
    name: "memory edit",
    summary: `open a layer's file in $EDITOR: ${LAYERS}`,
    usage: "[layer]",
    ownerOnly: true,
    async run({ site, current }, [layer = "project"]): Promise<CommandOutput> {
      const path = fileOf(layer, site);
      // A session's terminal belongs to its front end, or is somewhere else altogether.
      if (current || !isatty(0)) return { data: { path }, text: `Edit ${path}. Changes apply from the next prompt.` };
      makePrivateFolder(dirname(path));
      await editFile(path, site.env);
      return { data: { path }, text: "" };
    },
  },
  {
    name: "memory prompt",
    summary: `print a prompt's template, to start your own from: ${PROMPT_NAMES.join(", ")}`,
    usage: "[name]",
    async run({ site }, [wanted = "system"]): Promise<CommandOutput> {
      const name = PROMPT_NAMES.find((known) => known === wanted);
      if (!name) throw new UsageError(`There is no prompt "${wanted}". The prompts are: ${PROMPT_NAMES.join(", ")}.`);
      const text = promptsOf(site).template(name);
      return { data: { name, text }, text };
    },
  },
];

function inventoryOf({ site, current }: CommandContext): Promise<Inventory> {
  const policy = current?.parts.guard.policy ?? new Policy(site, async () => ({ backend: "none" }));
  return takeInventory(memorySource(site, (path) => policy.mayShow(path)), notesFolderOf(site), site.env);
}

/** The file that a layer already has at the project's root, or else the one that it would get. */
function fileOf(layer: string, site: Site): string {
  if (layer === "user") return join(site.home, "CLAUDE.md");
  if (layer === "auto") {
    const folder = notesFolderOf(site);
    if (!folder) throw new UsageError("Auto memory is turned off.");
    return notesIndex(folder);
  }
  if (layer !== "project" && layer !== "local") throw new UsageError(`There is no layer "${layer}". Use ${LAYERS}.`);
  const existing = candidatesIn(site.root, { ...memorySource(site), layers: [layer] });
  const path = existing.find(({ path }) => dirname(path) === site.root)?.path ??
    join(site.root, layer === "local" ? "CLAUDE.local.md" : "CLAUDE.md");
  if (isInside(realPath(path), site.root)) return path;
  throw new UsageError(`${path} is a link to ${realPath(path)}, outside the project. Edit that file yourself.`);
}
