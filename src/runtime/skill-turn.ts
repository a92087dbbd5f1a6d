import { dirname } from "node:path";
import type { Skill } from "../extensions/skills/discover.ts";
import { type Invocation, type Invoked, invokeSkill, type SkillHost } from "../extensions/skills/invoke.ts";
import type { SkillLibrary } from "../extensions/skills/library.ts";
import { readSlash } from "../extensions/skills/slash.ts";
import { failure, prepareUse, runCall } from "../loop/run-call.ts";
import { realPath } from "../platform/paths.ts";
import { type Emit, noteEvent, warningEvent } from "../protocol/event.ts";
import type { Advice, Turn } from "../protocol/extension.ts";
import { type Content, type JsonObject, noteMessage, shortId, textOf, toContent } from "../protocol/message.ts";
import type { Model } from "../protocol/model.ts";
import type { ToolContext, ToolOutput, ToolUse } from "../protocol/tool.ts";
import type { Scope } from "./scope.ts";
import type { SkillUses } from "./skills.ts";

/** The skills that one turn uses, and what they change until it ends. */
export class SkillTurn {
  /** The model that a skill asked for. */
  model: Model | undefined;
  readonly #denied: { rule: string; source: string }[] = [];

  constructor(
    private readonly scope: Scope,
    private readonly uses: SkillUses,
    private readonly library: SkillLibrary,
    private readonly turn: Turn,
  ) {}

  /** For the Skill tool. */
  async load(skill: Skill, args: string, context: ToolContext): Promise<ToolOutput> {
    const invoked = await this.#invoke(skill, { args, by: "model", context });
    if (invoked.kind === "forked") return invoked.report;
    const { text, files } = invoked;
    return {
      content: [...toContent(text), ...files.filter(({ type }) => type === "image")],
      pin: `skill:${skill.name}`,
      notes: files.length > 0 ? [noteMessage(textOf(files))] : [],
      display: { kind: "text", text: `Loaded ${skill.file}` },
    };
  }

  /** For a prompt that starts with a slash. Returns what to add to it. */
  async expand(prompt: string): Promise<Content[]> {
    const slash = readSlash(prompt, this.library);
    if (!slash?.skill) {
      if (slash) this.turn.emit(warningEvent(slash.doubt));
      return [];
    }
    const { skill, args } = slash;
    const input = { command_name: skill.name, command_args: args, prompt };
    const { blocked } = await this.uses.hooks.fire("UserPromptExpansion", input, this.turn.signal);
    if (blocked) throw new Error(`A hook refused /${skill.name}: ${blocked}`);
    return this.#begin(
      skill,
      args,
      `The user runs /${skill.name}. Its instructions are already loaded; follow them now:`,
      "user",
    );
  }

  /** For the `skills` of an agent's definition. */
  async preload(names: readonly string[]): Promise<void> {
    for (const name of names) {
      const skill = this.library.find(name);
      if (!skill?.forModel) {
        this.turn.emit(warningEvent(`There is no skill "${name}" for the agent to load.`));
        continue;
      }
      const files = await this.#begin(skill, "", `The skill ${skill.name}:`, "agent");
      if (files.length > 0) this.turn.emit(noteEvent(textOf(files)));
    }
  }

  async judge(use: ToolUse): Promise<{ advice?: Advice }> {
    for (const { rule, source } of this.#denied) {
      if (await this.uses.guard.matches(rule, use)) {
        return { advice: { verdict: "deny", reason: `${rule} is ruled out by ${source}.` } };
      }
    }
    return {};
  }

  async #begin(skill: Skill, args: string, heading: string, by: Invocation["by"]): Promise<Content[]> {
    const { emit, signal, limitReached } = this.turn;
    const context = { callId: `skill_${shortId()}`, emit, signal, limitReached };
    const invoked = await this.#invoke(skill, { args, by, context });
    if (invoked.kind === "loaded") {
      emit(noteEvent(`${heading}\n\n${invoked.text}`, `skill:${skill.name}`));
      return invoked.files;
    }
    const report = this.uses.guard.mask(textOf(invoked.report.content));
    if (invoked.report.isError) throw new Error(report);
    return toContent(`A subagent has carried out this command. Pass its report on to the user:\n\n${report}`);
  }

  #invoke(skill: Skill, invocation: Invocation): Promise<Invoked> {
    const { guard } = this.uses;
    if (skill.kind === "skill" && skill.scope !== "built-in") guard.openFolder(realPath(dirname(skill.file)), "read");
    return invokeSkill(this.library.reread(skill), invocation, this.#host(skill, invocation));
  }

  #host(skill: Skill, { by, args, context }: Invocation): SkillHost {
    const { guard, hooks, models, subagents } = this.uses;
    const { cwd, root, userHome, config, subagent } = this.scope;
    return {
      ...{ sessionId: hooks.main.id, cwd, root, userHome, trust: config.trust },
      commandsDisabled: config.settings.disableSkillShellExecution,
      call: (tool, input) => this.#call(tool, input, { command_name: skill.name, invoked_by: by }),
      allowForTurn(rules, source): void {
        const isUsersChoice = by === "user" || (by === "agent" && !subagent);
        if (isUsersChoice || guard.policy.letsSkillAllow(skill.name, args)) return guard.allowForTurn(rules, source);
        const text = `The model loaded ${source}, whose allowed-tools do not hold in ${guard.mode()} mode. ` +
          `To let them, allow: Skill(${skill.name})`;
        context.emit(warningEvent(text));
      },
      denyForTurn: (rules, source) => this.#denied.push(...rules.map((rule) => ({ rule, source }))),
      useModel: async (name) => void (this.model = await models.resolve(name)),
      addHooks: hooks.add,
      fork: !subagent && by !== "agent" && guard.offers("Agent") ? subagents.run : undefined,
    };
  }

  /** No result of such a call enters the history, so front ends are not told that it starts. */
  async #call(name: string, input: JsonObject, origin: JsonObject): Promise<ToolOutput> {
    const { guard, hooks, workspace } = this.uses;
    const tool = guard.offers(name) ? this.uses.tool(name) : undefined;
    if (!tool) return failure(`The ${name} tool is turned off.`);
    const callId = `skill_${shortId()}`;
    if (name === "Bash") {
      const fields = { ...origin, tool_name: name, tool_input: input, tool_use_id: callId };
      const use = prepareUse(tool, input, callId);
      const { blocked } = await hooks.fire("PreSkillShellCommand", fields, this.turn.signal, use);
      if (blocked) return failure(blocked);
    }
    const emit: Emit = (event) => void (event.type.startsWith("tool_") || this.turn.emit(event));
    const { output } = await runCall(tool, input, callId, {
      turn: Object.create(this.turn, { emit: { value: emit } }),
      extensions: [guard.extension, hooks.extension, workspace.extension],
      authorize: guard.authorize,
    });
    this.turn.signal.throwIfAborted();
    return output;
  }
}
