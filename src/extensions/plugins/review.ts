import { relative } from "node:path";
import { listFolder } from "../../platform/files.ts";
import { plural } from "../../platform/text.ts";
import { findAgents } from "../agents/definitions.ts";
import type { Project } from "../documents.ts";
import { describeHandler, readHooks } from "../hooks/read-hooks.ts";
import type { HookTable } from "../hooks/tables.ts";
import { locationsOf, type Skipped } from "../origin.ts";
import { demandsOf } from "../skills/demands.ts";
import { findSkills, type Skill } from "../skills/discover.ts";
import { findStyles } from "../styles/styles.ts";
import type { Plugin } from "./manifest.ts";

export interface Review {
  /** What it has, counted: `2 skills`. */
  contents: string[];
  /** Each thing that it would run or allow, in full. */
  effects: string[];
  /** What will not work. */
  problems: string[];
  /** The names and descriptions that it adds to requests. */
  described: string;
}

export function reviewPlugin(plugin: Plugin, project: Project): Review {
  const skills = findSkills([], [plugin], project);
  const agents = findAgents(locationsOf("agents", [], [plugin]), project);
  const styles = findStyles([], [plugin], project);
  const hooks = readHooks(plugin.hooks.map((table) => ({ ...table, scope: "plugin" })));
  const ownAgents = agents.items.filter((agent) => agent.plugin);
  const servers = Object.entries(plugin.mcpServers);
  const counts = {
    skill: skills.items.filter(({ kind }) => kind === "skill").length,
    command: skills.items.filter(({ kind }) => kind === "command").length,
    agent: ownAgents.length,
    hook: hooks.items.length,
    "MCP server": servers.length,
    "output style": styles.items.filter((style) => style.plugin).length,
  };
  const problem = ({ name, file, reason }: Skipped): string => `${name} in ${relative(plugin.root, file)}: ${reason}`;
  return {
    contents: Object.entries(counts).flatMap(([noun, count]) => count > 0 ? [plural(count, noun)] : []),
    effects: [
      ...plugin.hooks.flatMap((table) => hookEffects({ ...table, scope: "plugin" })),
      ...servers.map(([name, server]) => `MCP server ${name}: ${JSON.stringify(server)}`),
      ...skills.items.flatMap((skill) => skillEffects(skill, project)),
      ...ownAgents.flatMap(({ name, model }) => model ? modelEffect(name, model) : []),
      ...plugin.bin ? [`adds to PATH: ${listFolder(plugin.bin).join(", ")}`] : [],
    ],
    problems: [...plugin.remarks, ...[skills, agents, styles, hooks].flatMap(({ skipped }) => skipped.map(problem))],
    described: [...skills.items.filter(({ forModel }) => forModel), ...ownAgents]
      .map(({ name, description }) => `${name}: ${description}`).join("\n"),
  };
}

function hookEffects(table: HookTable): string[] {
  return readHooks([table]).items.map(({ event, matcher, handler }) =>
    `${event} hook${matcher === "*" ? "" : ` on ${matcher}`}: ${describeHandler(handler)}`
  );
}

function skillEffects(skill: Skill, { trust }: Project): string[] {
  const { name, scope, file } = skill;
  const { commands = [], hooks, model, "allowed-tools": allowed } = demandsOf(skill, trust).granted;
  return [
    ...commands.map((command) => `/${name} runs: ${command}`),
    ...allowed?.length ? [`/${name} allows without asking: ${allowed.join(", ")}`] : [],
    ...hooks ? hookEffects({ scope, file, table: hooks }).map((effect) => `/${name} adds a ${effect}`) : [],
    ...model ? modelEffect(`/${name}`, model) : [],
  ];
}

/** A tier such as `haiku` stays with the session's provider. */
function modelEffect(name: string, model: string): string[] {
  return /^(haiku|sonnet|opus|fable)$/i.test(model) ? [] : [`${name} uses the model ${model}`];
}
