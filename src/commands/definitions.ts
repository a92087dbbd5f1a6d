import { settingsFile } from "../config/sources.ts";
import { updateSetting } from "../config/update.ts";
import { waitingRemarks } from "../extensions/claims.ts";
import { originLabel } from "../extensions/origin.ts";
import { demandsOf } from "../extensions/skills/demands.ts";
import { isForUser, type Skill } from "../extensions/skills/discover.ts";
import { listingBudget, listingHeading, listSkills } from "../extensions/skills/listing.ts";
import { chooseStyle, findStyles } from "../extensions/styles/styles.ts";
import { textField } from "../platform/front-matter.ts";
import { oneLine } from "../platform/text.ts";
import { estimateTokens } from "../platform/tokens.ts";
import type { CommandOutput } from "../protocol/client.ts";
import { projectOf, readCatalog, skillLibrary } from "../runtime/catalog.ts";
import type { CommandContext } from "./command.ts";
import { extensionTable } from "./extension-table.ts";

const USUAL_WINDOW = 200_000;
const SHOWN_DESCRIPTION = 70;

export async function showSkills({ site, current }: CommandContext): Promise<CommandOutput> {
  const library = skillLibrary(site, readCatalog(site));
  const window = current?.info.window ?? site.options.contextWindow ?? USUAL_WINDOW;
  const budget = listingBudget(window, site.config.settings.skillListingBudgetFraction);
  const listed = library.listed();
  const listing = listSkills(listed, budget, listingHeading(true), "");
  const skills = library.all().map((skill) => {
    const { name, kind, description, file, body, fields } = skill;
    const entry = listing.entries.get(name);
    const waiting = waitingRemarks(demandsOf(skill, site.config.trust).waiting);
    return {
      ...{ name, kind, description, usage: textField(fields, "argument-hint"), source: originLabel(skill), file },
      tokens: estimateTokens(entry ?? ""),
      tokensWhenUsed: estimateTokens(body),
      remarks: [...skill.remarks, ...waiting, ...reach(skill, entry)],
    };
  });
  const rows = skills.map((
    { name, source, tokens, tokensWhenUsed, description },
  ) => [name, source, tokens, tokensWhenUsed, oneLine(description, SHOWN_DESCRIPTION)]);
  const { skipped } = library.own;
  const tokens = listed.length > 0 ? estimateTokens(listing.text) : 0;
  const table = extensionTable(
    site,
    [["SKILL", "SOURCE", "TOKENS", "TOKENS IF USED", "DESCRIPTION"], ...rows],
    skills,
    skipped,
  );
  const total = `The list costs ${tokens} of the ${budget} tokens that it may take in a window of ${window}.`;
  return { data: { skills, skipped, tokens, budget, window }, text: `${table}\n\n${total}` };
}

/** Why the model or the user sees less of a skill than usual. */
function reach(skill: Skill, entry: string | undefined): string[] {
  if (!skill.forModel) return ["only the user can start it"];
  if (skill.paths) return [`listed once the model touches ${skill.paths.join(", ")}`];
  const forWhom = isForUser(skill) ? [] : ["only the model can start it"];
  if (skill.scope === "built-in") return forWhom;
  if (entry === undefined) return [...forWhom, "no room in the list; found by search, or when a prompt matches it"];
  if (entry === skill.name) return [...forWhom, "listed by name alone, unless a prompt matches it"];
  return entry.endsWith("…") && !skill.description.endsWith("…")
    ? [...forWhom, "its description is shortened"]
    : forWhom;
}

export async function showAgents({ site }: CommandContext): Promise<CommandOutput> {
  const catalog = readCatalog(site);
  const agents = catalog.agents.map((agent) => {
    const { name, description, model, tools, disallowedTools, permissionMode, maxTurns, file, prompt } = agent;
    return {
      ...{
        name,
        description,
        model,
        tools,
        disallowedTools,
        permissionMode,
        maxTurns,
        source: originLabel(agent),
        file,
      },
      tokens: estimateTokens(`${name}: ${oneLine(description, 200)}`),
      tokensWhenUsed: estimateTokens(prompt),
      remarks: [...agent.remarks ?? [], ...waitingRemarks(agent.waiting ?? [])],
    };
  });
  const rows = agents.map((
    { name, source, tokens, tokensWhenUsed, model = "inherit", description },
  ) => [name, source, tokens, tokensWhenUsed, model, oneLine(description, SHOWN_DESCRIPTION)]);
  const heading = ["AGENT", "SOURCE", "TOKENS", "TOKENS IF USED", "MODEL", "DESCRIPTION"];
  const skipped = catalog.skipped.agents;
  return { data: { agents, skipped }, text: extensionTable(site, [heading, ...rows], agents, skipped) };
}

export async function showStyles({ site }: CommandContext): Promise<CommandOutput> {
  const { folders, plugins } = readCatalog(site);
  const { items, skipped } = findStyles(folders, plugins, projectOf(site));
  const styles = items.map((style) => {
    const { name, description, file, remarks, body } = style;
    return { name, description, source: originLabel(style), file, tokensWhenUsed: estimateTokens(body), remarks };
  });
  const rows = styles.map((
    { name, source, tokensWhenUsed, description },
  ) => [name, source, tokensWhenUsed, oneLine(description, SHOWN_DESCRIPTION)]);
  const inUse = site.config.settings.outputStyle ?? chooseStyle(items, undefined)?.name ?? "default";
  const table = extensionTable(site, [["STYLE", "SOURCE", "TOKENS IF USED", "DESCRIPTION"], ...rows], styles, skipped);
  return { data: { styles, skipped, inUse }, text: `${table}\n\nChosen: ${inUse}` };
}

export async function useStyle({ site }: CommandContext, [written]: string[]): Promise<CommandOutput> {
  const { folders, plugins } = readCatalog(site);
  const name = chooseStyle(findStyles(folders, plugins, projectOf(site)).items, written)?.name ?? "default";
  await updateSetting(settingsFile(site, "user"), ["outputStyle"], name);
  return { data: { name }, text: `The style is ${name} from the next session, where no project sets another.` };
}
