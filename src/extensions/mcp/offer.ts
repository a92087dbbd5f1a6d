import * as v from "valibot";
import { head, oneLine } from "../../platform/text.ts";
import { describeIssue } from "../../protocol/define-tool.ts";
import { isObject } from "../../protocol/json.ts";
import type { JsonObject } from "../../protocol/message.ts";
import type { ToolSpec } from "../../protocol/model.ts";
import type { Connection } from "./connection.ts";
import { type ServerEntry, toolPrefix } from "./sources.ts";
import { adaptSchema } from "./tool-schema.ts";

const MAX_DESCRIPTION = 2000;

export interface OfferedTool extends ToolSpec {
  /** The server's own name for it. */
  remoteName: string;
  needsTask: boolean;
}

export interface OfferedPrompt {
  name: string;
  remoteName: string;
  description: string;
  arguments: { name: string; required?: boolean | null }[];
}

/** What a server has, under the names that it goes by here. */
export interface Offer {
  tools: OfferedTool[];
  prompts: OfferedPrompt[];
  /** The name of the tool that reads its resources, if it has any. */
  resourceTool?: string;
  instructions?: string;
  /** What was left out, and why. */
  dropped: string[];
}

export async function readOffer(connection: Connection, entry: ServerEntry, signal: AbortSignal): Promise<Offer> {
  const dropped: string[] = [];
  const [tools, prompts] = await Promise.all([
    connection.list("tools", signal),
    connection.list("prompts", signal).catch((error: Error) => {
      dropped.push(`Its prompts could not be listed. ${error.message}`);
      return [];
    }),
  ]);
  const prefix = toolPrefix(entry.name);
  const { includeTools, excludeTools } = entry.settings;
  const isWanted = (name: string): boolean => (includeTools?.includes(name) ?? true) && !excludeTools?.includes(name);
  const offered = offeredTools(tools, prefix, dropped).filter(({ remoteName }) => isWanted(remoteName));
  const resourceTool = ["resources", "read_resources"].map((name) => prefix + name)
    .find((name) => !offered.some((tool) => tool.name === name));
  return {
    tools: offered,
    prompts: offeredPrompts(prompts, prefix, dropped),
    resourceTool: connection.hasResources && isWanted("resources") ? resourceTool : undefined,
    instructions: connection.instructions,
    dropped,
  };
}

function offeredTools(listed: unknown[], prefix: string, dropped: string[]): OfferedTool[] {
  const schema = v.object({
    name: v.string(),
    description: v.nullish(v.string()),
    inputSchema: v.nullish(v.pipe(
      v.custom<JsonObject>(isObject, "it is not an object"),
      v.check(({ type = "object" }) => [type].flat().includes("object"), "it does not describe an object"),
    )),
    execution: v.nullish(v.object({ taskSupport: v.optional(v.unknown()) })),
  });
  return named(valid(listed, schema, dropped), prefix).map(([name, tool]) => ({
    name,
    remoteName: tool.name,
    description: head(tool.description || tool.name, MAX_DESCRIPTION),
    inputSchema: adaptSchema(tool.inputSchema ?? {}),
    needsTask: tool.execution?.taskSupport === "required",
  }));
}

function offeredPrompts(listed: unknown[], prefix: string, dropped: string[]): OfferedPrompt[] {
  const schema = v.object({
    name: v.string(),
    description: v.nullish(v.string()),
    arguments: v.nullish(v.array(v.object({ name: v.string(), required: v.nullish(v.boolean()) }))),
  });
  return named(valid(listed, schema, dropped), prefix).map(([name, prompt]) => (
    {
      name,
      remoteName: prompt.name,
      description: oneLine(prompt.description ?? "", 200),
      arguments: prompt.arguments ?? [],
    }
  ));
}

function valid<Item>(listed: unknown[], schema: v.GenericSchema<unknown, Item>, dropped: string[]): Item[] {
  return listed.flatMap((item) => {
    const parsed = v.safeParse(schema, item);
    if (parsed.success) return [parsed.output];
    const name = oneLine(String(isObject(item) ? item.name : item));
    dropped.push(`Left out ${name}: ${oneLine(describeIssue(parsed.issues[0]), 200)}.`);
    return [];
  });
}

/**
 * Gives each item a name that providers accept, and takes an item that is listed twice once. Names that would then be
 * the same get a hash, which does not depend on the order of the list.
 */
export function named<Item extends { name: string }>(items: Item[], prefix: string): [string, Item][] {
  const unique = [...new Map(items.map((item) => [item.name, item])).values()];
  const alike = Map.groupBy(unique, ({ name }) => name.replace(/[^\w-]/g, "_"));
  return [...alike].flatMap(([plain, group]) =>
    group.map((item): [string, Item] => {
      const isClear = group.length === 1 || item.name === plain;
      return [prefix + plain + (isClear ? "" : `_${Bun.hash.crc32(item.name).toString(36)}`), item];
    })
  );
}
