import { type AgentDefinition, findAgents } from "../extensions/agents/definitions.ts";
import type { Project } from "../extensions/documents.ts";
import { extensionFolders, type Location, locationsOf, projectFirst, type Skipped } from "../extensions/origin.ts";
import { activePlugins } from "../extensions/plugins/installed.ts";
import type { Plugin } from "../extensions/plugins/manifest.ts";
import type { Scope } from "./scope.ts";
import type { Site } from "./site.ts";

export type { AgentDefinition, Plugin };

/** What was found on disk: plugins, skills and agents. Finding them runs nothing. */
export interface Catalog {
  plugins: Plugin[];
  agents: AgentDefinition[];
  folders: Location[];
  skipped: { plugins: Skipped[]; agents: Skipped[] };
}

export function readCatalog(site: Site): Catalog {
  const { options, config } = site;
  const project: Project = { root: site.root, trust: config.trust };
  const folders = extensionFolders(site, options);
  const plugins = activePlugins(site, config.settings, options);
  const agents = findAgents(locationsOf("agents", projectFirst(folders), plugins.items), project, options.agents);
  return {
    plugins: plugins.items,
    agents: agents.items,
    folders,
    skipped: { plugins: plugins.skipped, agents: agents.skipped },
  };
}

export async function loadCatalog(scope: Scope): Promise<Catalog> {
  const catalog = readCatalog(scope);
  for (const { name, reason } of catalog.skipped.plugins) {
    scope.emit({ type: "notice", level: "warning", text: `Skipped the plugin ${name}. ${reason}` });
  }
  return catalog;
}

/** Puts all that the project's skills, commands and agents ask for to `config.trust`, so that its `waiting()` is whole. */
export function submitClaims(site: Site): void {
  readCatalog(site);
}
