import { existsSync } from "node:fs";
import { dirname } from "node:path";
import { skippedNotice } from "../../config/load.ts";
import type { Trust } from "../../config/trust.ts";
import { kindOf } from "../../platform/files.ts";
import { listField, textField } from "../../platform/front-matter.ts";
import { expandPath } from "../../platform/paths.ts";
import { errorMessage } from "../../protocol/errors.ts";
import { warningEvent } from "../../protocol/event.ts";
import { type Content, type JsonObject, textOf } from "../../protocol/message.ts";
import type { ToolContext, ToolOutput } from "../../protocol/tool.ts";
import type { HookTable } from "../hooks/tables.ts";
import { withVariables } from "../origin.ts";
import { demandsOf } from "./demands.ts";
import type { Skill } from "./discover.ts";
import { fillPieces, mentions, type Piece, splitPieces } from "./template.ts";

/** What using a skill needs of its session. */
export interface SkillHost {
  sessionId: string;
  cwd: string;
  root: string;
  userHome: string;
  trust: Trust;
  commandsDisabled?: boolean;
  /** Runs one of the session's tools, judged like a call of the model's. */
  call(tool: "Bash" | "Read", input: JsonObject): Promise<ToolOutput>;
  allowForTurn(rules: string[], source: string): void;
  denyForTurn(rules: string[], source: string): void;
  useModel(name: string): Promise<void>;
  addHooks(table: HookTable): Promise<void>;
  /** Absent where no subagent may be started. The skill then runs in the conversation itself. */
  fork?(task: { agent?: string; prompt: string; model?: string }, context: ToolContext): Promise<ToolOutput>;
}

export interface Invocation {
  args: string;
  /** `agent` is an agent's definition, which loads the skill ahead of the task. */
  by: "user" | "model" | "agent";
  context: ToolContext;
}

export type Invoked =
  | { kind: "loaded"; text: string; files: Content[] }
  | { kind: "forked"; report: ToolOutput };

const MAX_FILES = 20;

/** Brings a skill's rules into force and makes its text, or runs it in a subagent. Throws if one of its commands fails. */
export async function invokeSkill(skill: Skill, invocation: Invocation, host: SkillHost): Promise<Invoked> {
  const { name, fields, scope, plugin, file } = skill;
  const warn = (text: string): void => invocation.context.emit(warningEvent(text));
  const variables = {
    CLAUDE_SKILL_DIR: dirname(file),
    CLAUDE_PROJECT_DIR: host.root,
    CLAUDE_SESSION_ID: host.sessionId,
    ...plugin?.variables,
  };
  const { granted, waiting } = demandsOf(skill, host.trust);
  if (waiting.length > 0) warn(skippedNotice(waiting, host.root));
  const allowed = granted["allowed-tools"]?.map((rule) => withVariables(rule, variables));
  if (allowed) host.allowForTurn(allowed, `the skill ${name}`);
  host.denyForTurn(listField(fields, "disallowed-tools") ?? [], `the skill ${name}`);
  if (granted.hooks) await host.addHooks({ scope, plugin, file, table: granted.hooks });

  const names = listField(fields, "arguments")?.flatMap((entry) => entry.split(/\s+/)) ?? [];
  const pieces = fillPieces(splitPieces(skill.body.trim()), { args: invocation.args, names, variables });
  const mayRun = granted.commands !== undefined && !host.commandsDisabled;
  let text = skill.kind === "skill" && scope !== "built-in" ? `This skill's files are in ${dirname(file)}\n\n` : "";
  for (const piece of pieces) {
    if (piece.kind === "text") text += piece.text;
    else text += mayRun ? await runCommand(piece.text, skill, host) : `[Not run: \`${piece.text}\`]`;
  }
  const files = await attachments(pieces, skill, host);

  if (host.fork && textField(fields, "context")?.toLowerCase() === "fork") {
    const prompt = textOf([{ type: "text", text }, ...files], "\n\n");
    const task = { agent: textField(fields, "agent"), model: granted.model, prompt };
    return { kind: "forked", report: await host.fork(task, invocation.context) };
  }
  if (granted.model) {
    await host.useModel(granted.model).catch((error) =>
      warn(`${name} keeps the current model: ${errorMessage(error)}`)
    );
  }
  return { kind: "loaded", text, files };
}

async function runCommand(command: string, { name }: Skill, host: SkillHost): Promise<string> {
  const { content, isError } = await host.call("Bash", { command });
  const printed = textOf(content).trimEnd();
  if (isError) throw new Error(`${name} did not load, as \`${command}\` failed: ${printed}`);
  return printed;
}

/** The files that the text names with `@`, found from the working folder, the project's root or the skill's folder. */
async function attachments(pieces: readonly Piece[], { file }: Skill, host: SkillHost): Promise<Content[]> {
  const paths = pieces.flatMap(({ kind, text }) => kind === "text" ? mentions(text) : []).flatMap((mention) =>
    [host.cwd, host.root, dirname(file)].map((base) => expandPath(mention, base, host.userHome))
      .find((path) => existsSync(path) && kindOf(path) === "file") ?? []
  );
  const content: Content[] = [];
  for (const [index, path] of [...new Set(paths)].entries()) {
    const read = index < MAX_FILES ? await host.call("Read", { file_path: path }) : undefined;
    const heading = read && !read.isError ? `The file ${path}:` : `The file ${path} is not attached.`;
    content.push({ type: "text", text: heading }, ...read?.content ?? []);
  }
  return content;
}
