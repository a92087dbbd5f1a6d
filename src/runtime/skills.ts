import { dirname } from "node:path";
import { skippedNotice } from "../config/load.ts";
import { exemptFromTrust } from "../extensions/exempt.ts";
import { announceSkills } from "../extensions/skills/announce.ts";
import { isForUser } from "../extensions/skills/discover.ts";
import { skillTool } from "../extensions/skills/skill-tool.ts";
import { announceStyle } from "../extensions/styles/announce.ts";
import { textField } from "../platform/front-matter.ts";
import { realPath } from "../platform/paths.ts";
import { oneLine } from "../platform/text.ts";
import type { SlashCommand } from "../protocol/client.ts";
import { warningEvent } from "../protocol/event.ts";
import type { Extension, Turn } from "../protocol/extension.ts";
import { type Content, type Message, textOf, type UserMessage } from "../protocol/message.ts";
import type { Tool } from "../protocol/tool.ts";
import { agentOf, type Catalog, projectOf, skillLibrary } from "./catalog.ts";
import type { Guard } from "./guard.ts";
import type { Hooks } from "./hooks.ts";
import type { Models } from "./models.ts";
import type { Scope } from "./scope.ts";
import type { SkillTurn } from "./skill-turn.ts";
import type { Subagents } from "./subagents.ts";
import type { Workspace } from "./workspace.ts";

export interface Skills {
  tools: Tool[];
  /** Lists the skills to the model, and expands a prompt that starts with `/name`. */
  extension: Extension;
  slashCommands(): SlashCommand[];
}

export interface SkillUses {
  catalog: Catalog;
  guard: Guard;
  hooks: Hooks;
  models: Models;
  subagents: Subagents;
  workspace: Workspace;
  tool(name: string): Tool | undefined;
}

export function wireSkills(scope: Scope, uses: SkillUses): Skills {
  const { catalog, guard } = uses;
  const { settings } = scope.config;
  const library = skillLibrary(scope, catalog);
  let turn: Turn | undefined;
  /** Absent until the turn uses a skill. */
  let inUse: Promise<SkillTurn> | undefined;
  let listingIsStale = false;
  for (const { root } of catalog.plugins) guard.openFolder(root, "read");
  if (!scope.subagent) guard.policy.territory.keep(exemptFromTrust(catalog, scope.config.trust));

  function skillTurn(): Promise<SkillTurn> {
    return inUse ??= import("./skill-turn.ts").then(({ SkillTurn }) => {
      if (!turn) throw new Error("A skill can only be used in a turn.");
      return new SkillTurn(scope, uses, library, turn);
    });
  }

  function announce(to: Turn, prompt: string): void {
    listingIsStale = false;
    if (guard.offers("Skill")) announceSkills(library.listed(), to, prompt, settings.skillListingBudgetFraction);
  }

  /** A resumed session still holds the text of its skills, and that text names their files. */
  function reopenFolders(messages: readonly Message[]): void {
    const pins = new Set(messages.flatMap((message) => "pin" in message ? [message.pin] : []));
    for (const { name, kind, file } of pins.size > 0 ? library.own.items : []) {
      if (kind === "skill" && pins.has(`skill:${name}`)) guard.openFolder(realPath(dirname(file)), "read");
    }
  }

  async function equipAgent({ emit }: Turn): Promise<void> {
    const { skills, waiting } = agentOf(scope, catalog) ?? {};
    if (waiting?.length) emit(warningEvent(skippedNotice(waiting, scope.root)));
    if (skills && scope.state.turns === 1) await (await skillTurn()).preload(skills);
  }

  async function beforeRun(prompt: UserMessage, next: Turn): Promise<{ content?: Content[] }> {
    const isFirst = turn === undefined;
    turn = next;
    inUse = undefined;
    if (isFirst) reopenFolders(next.messages);
    else library.refresh();
    if (isFirst && !scope.subagent) await announceStyle(settings.outputStyle, catalog, projectOf(scope), next);
    announce(next, textOf(prompt.content.slice(0, 1)));
    if (isFirst) await equipAgent(next);
    // A subagent's prompt is a model's words, which must not pass for the user's command.
    const [first] = prompt.content;
    if (scope.subagent || first?.type !== "text" || !/^\s*\//.test(first.text)) return {};
    return { content: [...prompt.content, ...await (await skillTurn()).expand(first.text)] };
  }

  return {
    tools: [skillTool(library, async (skill, args, context) => (await skillTurn()).load(skill, args, context))],
    extension: {
      name: "skills",
      beforeRun,
      beforeModel(current): Promise<Pick<SkillTurn, "model">> | undefined {
        if (listingIsStale) announce(current, "");
        return inUse?.then(({ model }) => ({ model }));
      },
      beforeTool: (use) => inUse?.then((active) => active.judge(use)),
      afterTool({ access }): void {
        for (const touched of access) if ("path" in touched && library.touch(touched.path)) listingIsStale = true;
      },
    },
    slashCommands: () =>
      library.all().filter(isForUser).map(({ name, description, fields }) => (
        { name, summary: oneLine(description, 200), usage: textField(fields, "argument-hint"), kind: "skill" }
      )),
  };
}
