import { basename } from "node:path";
import type { Claim, Trust } from "../../config/trust.ts";
import { field, type Fields, listField, textField, toFields } from "../../platform/front-matter.ts";
import { UsageError } from "../../protocol/errors.ts";
import { isObject } from "../../protocol/json.ts";
import type { JsonObject } from "../../protocol/message.ts";
import { toPermissionMode } from "../../protocol/permission.ts";
import { weighClaims } from "../claims.ts";
import {
  descriptionOf,
  type Document,
  DocumentReader,
  firstOfEachName,
  type Project,
  qualified,
} from "../documents.ts";
import { type Found, type Location, type Origin, withVariables } from "../origin.ts";
import { BUILT_IN_AGENTS } from "./built-in.ts";

/** A kind of subagent. */
export interface AgentDefinition extends Origin {
  name: string;
  description: string;
  /** Its system prompt. */
  prompt: string;
  /** Absent means all of the parent's. */
  tools?: string[];
  disallowedTools?: string[];
  /** Absent means the parent's. */
  model?: string;
  permissionMode?: string;
  maxTurns?: number;
  isolation?: "worktree";
  /** Skills whose text it starts with. */
  skills?: string[];
  /** Hooks that hold while it runs, as written. */
  hooks?: unknown;
  file: string;
  remarks?: string[];
  /** What was left out for want of trust. */
  waiting?: Claim[];
}

const UNSUPPORTED_FIELDS = ["mcpServers", "memory", "background", "effort", "initialPrompt"];
const FORMER_TOOLS = new Map([["Task", "Agent"], ["MultiEdit", "Edit"], ["LS", "Glob"], ["NotebookRead", "Read"]]);

/** The agents of `--agents`, of files and built in. `locations` are strongest first. */
export function findAgents(
  locations: readonly Location[],
  project: Project,
  given: JsonObject = {},
): Found<AgentDefinition> {
  const reader = new DocumentReader(project);
  const files = locations.flatMap((location) => reader.markdown(location))
    .filter(({ file, fields }) => basename(file).toLowerCase() !== "readme.md" || field(fields, "name"));
  const documents = [
    ...files.filter(({ scope }) => scope === "managed"),
    ...Object.entries(given).map(([name, value]) => fromFlag(name, value)),
    ...files.filter(({ scope }) => scope !== "managed"),
  ];
  const agents = documents.map((document) => toAgent(document, project.trust));
  return firstOfEachName([...agents, ...BUILT_IN_AGENTS], reader.skipped);
}

function fromFlag(name: string, value: unknown): Document {
  if (!isObject(value) || typeof value.prompt !== "string") {
    throw new UsageError(`--agents: "${name}" needs a prompt, as in {"${name}": {"description": "…", "prompt": "…"}}.`);
  }
  const fields = toFields({ ...value, name });
  return { scope: "flags", file: "--agents", pathName: name, fields, body: value.prompt, remarks: [] };
}

function toAgent(document: Document, trust: Trust): AgentDefinition {
  const { fields, scope, plugin, file } = document;
  const remarks = [...document.remarks];
  const ignored = UNSUPPORTED_FIELDS.filter((name) => field(fields, name) !== undefined);
  if (ignored.length > 0) remarks.push(`not supported: ${ignored.join(", ")}`);

  function checked(name: string, isValid: (text: string) => unknown): string | undefined {
    const text = textField(fields, name);
    if (text === undefined || isValid(text)) return text;
    remarks.push(`${name} cannot be "${text}"`);
  }

  // As in Claude Code, a plugin's agent brings no hooks of its own: the user reviewed only the plugin's.
  const hooks = plugin ? undefined : field(fields, "hooks");
  const { granted, waiting } = weighClaims(document, { model: modelField(fields), hooks }, trust);
  const maxTurns = checked("maxTurns", (text) => /^[1-9]\d*$/.test(text));
  return {
    ...granted,
    name: qualified(textField(fields, "name") ?? document.pathName.replace(/.*:/, ""), document),
    description: descriptionOf(document),
    prompt: withVariables(document.body.trim(), plugin?.variables),
    tools: toolList(listField(fields, "tools") ?? listField(fields, "allowed-tools")),
    disallowedTools: listField(fields, "disallowedTools")?.map(currentName),
    permissionMode: checked("permissionMode", toPermissionMode),
    maxTurns: maxTurns === undefined ? undefined : Number(maxTurns),
    isolation: checked("isolation", (text) => text === "worktree") ? "worktree" : undefined,
    skills: listField(fields, "skills"),
    scope,
    plugin,
    file,
    remarks,
    waiting,
  };
}

/** The model that a file asks for, unless it is the one in use. */
export function modelField(fields: Fields): string | undefined {
  const model = textField(fields, "model");
  return model?.toLowerCase() === "inherit" ? undefined : model;
}

function toolList(names: string[] | undefined): string[] | undefined {
  if (!names || names.some((name) => /^(\*|all( tools)?)$/i.test(name))) return undefined;
  return [...new Set(names.map(currentName))];
}

function currentName(rule: string): string {
  return rule.replace(/^\w+/, (name) => FORMER_TOOLS.get(name) ?? name);
}
