import { type AgentDefinition, findAgents } from "../extensions/agents/definitions.ts";
import type { Project } from "../extensions/documents.ts";
import { extensionFolders, type Location, locationsOf, projectFirst, type Skipped } from "../extensions/origin.ts";
import { activePlugins } from "../extensions/plugins/installed.ts";
import type { Plugin } from "../extensions/plugins/manifest.ts";
import { demandsOf } from "../extensions/skills/demands.ts";
import { SkillLibrary } from "../extensions/skills/library.ts";
import { findAgent } from "../tools/agent.ts";
import type { Scope } from "./scope.ts";
import type { Site } from "./site.ts";

/** What was found on disk: plugins, agents and the folders that may hold skills. Finding them runs nothing. */
export interface Catalog {
  plugins: Plugin[];
  agents: AgentDefinition[];
  folders: Location[];
  skipped: { plugins: Skipped[]; agents: Skipped[] };
}

/** A session in a worktree keeps the extensions and the trust of the folder that it started in. */
export function projectOf({ config }: Site): Project {
  return { root: config.places.root, trust: config.trust };
}

/** A remote tenant gets neither the skills and agents of the machine's user, nor the installed plugins. */
function foldersOf({ options, config }: Site): Location[] {
  return extensionFolders(config.places, options).filter(({ scope }) => scope !== "user" || !options.confined);
}

export function readCatalog(site: Site): Catalog {
  const { options, config } = site;
  const folders = foldersOf(site);
  const plugins = activePlugins(site, options.confined ? {} : config.settings, options);
  const locations = locationsOf("agents", projectFirst(folders), plugins.items);
  const agents = findAgents(locations, projectOf(site), options.agents);
  return {
    plugins: plugins.items,
    agents: agents.items,
    folders,
    skipped: { plugins: plugins.skipped, agents: agents.skipped },
  };
}

export function loadCatalog(scope: Scope): Catalog {
  const catalog = readCatalog(scope);
  for (const { name, reason } of catalog.skipped.plugins) scope.warn(`Skipped the plugin ${name}. ${reason}`);
  return catalog;
}

export function skillLibrary(site: Site & Pick<Scope, "subagent">, { plugins, folders }: Catalog): SkillLibrary {
  const { options, subagent, cwd, root } = site;
  return new SkillLibrary({
    project: projectOf(site),
    root,
    cwd,
    plugins,
    // A subagent has its parent's, wherever it works. A main session looks again, as a folder may be new.
    folders: () => subagent ? folders : foldersOf(site),
    nested: !subagent && !options.bare && options.settingSources?.includes("project") !== false,
  });
}

/** The agent that a session runs as. */
export function agentOf({ subagent, options }: Scope, { agents }: Catalog): AgentDefinition | undefined {
  const name = subagent?.type ?? options.agent;
  return name === undefined ? undefined : findAgent(agents, name);
}

/** Puts all that the project's skills, commands and agents ask for to `config.trust`, so that its `waiting()` is whole. */
export function submitClaims(site: Site): void {
  for (const skill of skillLibrary(site, readCatalog(site)).own.items) demandsOf(skill, site.config.trust);
}
