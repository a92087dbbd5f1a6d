import { join } from "node:path";
import { settingsSources } from "../config/sources.ts";
import { today } from "../context/environment.ts";
import type { MemorySource } from "../context/memory/load.ts";
import { notesFolder } from "../context/memory/notes.ts";
import { PROMPT_NAMES, type Prompts, promptsFrom } from "../context/prompts.ts";
import { expandPath, movedTo } from "../platform/paths.ts";
import type { Site } from "./site.ts";

/** Where a site's memory is. A tenant does not get that of the machine's user. */
export function memorySource(site: Site, mayShow: (path: string) => boolean = () => true): MemorySource {
  const { cwd, root, userHome, options, config } = site;
  const origin = config.places.root;
  const layers = options.bare ? [] : options.settingSources ?? ["user", "project", "local"] as const;
  const sources = options.bare ? [] : settingsSources(site, { settingSources: options.settingSources });
  const homes = (options.tenantId ? ["managed"] as const : ["managed", "user"] as const).flatMap((layer) =>
    sources.filter(({ scope }) => scope === layer).map(({ base }) => ({ path: base, layer }))
  );
  return {
    cwd,
    root,
    userHome,
    homes,
    layers,
    origin: origin === root ? undefined : origin,
    excludes: config.settings.claudeMdExcludes ?? [],
    mayLeave: (file, target) =>
      config.trust.covers({ file: movedTo(origin, root, file), what: "import", content: target }),
    mayShow,
  };
}

/** The folder of the agent's own notes, unless they are turned off. */
export function notesFolderOf({ options, env, config, root, userHome, dataRoot }: Site): string | undefined {
  const { autoMemoryEnabled = true, autoMemoryDirectory } = config.settings;
  if (options.bare || !autoMemoryEnabled || env.CLAUDE_CODE_DISABLE_AUTO_MEMORY === "1") return undefined;
  if (autoMemoryDirectory && !options.tenantId) return expandPath(autoMemoryDirectory, root, userHome);
  return notesFolder(dataRoot, root);
}

/** `onSkip` hears of a project's prompt that waits for trust. */
export function promptsOf({ options, config, cwd, root, home }: Site, onSkip?: (file: string) => void): Prompts {
  function accepts(file: string, text: string): boolean {
    const isTrusted = config.trust.covers({ file, what: "prompt", content: text });
    if (!isTrusted) onSkip?.(file);
    return isTrusted;
  }
  const user = { path: join(home, "prompts") };
  const project = { path: join(config.places.root, ".sharpclaw", "prompts"), accepts };
  const folders = options.bare ? [] : project.path === user.path ? [user] : [project, user];
  return promptsFrom(folders, () => ({ cwd, root, platform: process.platform, date: today() }));
}

/** Puts all that the project's memory and prompts need trust for to `config.trust`. */
export async function claimMemory(site: Site): Promise<void> {
  const { takeInventory } = await import("../context/memory/inventory.ts");
  await takeInventory(memorySource(site), undefined, site.env);
  PROMPT_NAMES.forEach(promptsOf(site).template);
}
