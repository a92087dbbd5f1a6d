import { join } from "node:path";
import type { Trust } from "../config/trust.ts";
import { entriesOf, kindOf, reachable } from "../platform/files.ts";
import { realPath } from "../platform/paths.ts";
import { type Location, locationsOf } from "./origin.ts";
import { MANIFEST, type Plugin } from "./plugins/manifest.ts";

/** Where the plugins and the user's own extensions really are. A link or `--plugin-dir` may lead into the workspace. */
export function exemptFromTrust(
  { plugins, folders }: { folders: readonly Location[]; plugins: readonly Plugin[] },
  trust: Trust,
): string[] {
  // A plugin may be the whole workspace, so its parts are named too.
  const ofPlugins = plugins.flatMap(({ root, paths, hooks, bin, mcpServers }) => {
    trust.vouchFor({ file: join(root, MANIFEST), what: "mcpServers", content: mcpServers, folder: root });
    const named = [...Object.values(paths).flat(), ...hooks.map(({ file }) => file), ...bin ? [bin] : []];
    return [root, ...named, ...[MANIFEST, "hooks/hooks.json", ".mcp.json"].map((name) => join(root, name))];
  });
  const own = folders.filter(({ scope }) => scope !== "project");
  const linked = (["skills", "commands", "agents"] as const).flatMap((kind) => locationsOf(kind, own, []))
    .flatMap(({ path }) => reachable(() => kindOf(path) && [realPath(path), ...linksIn(path)]) ?? []);
  return [...ofPlugins, ...linked];
}

function linksIn(folder: string): string[] {
  const links = entriesOf(folder).filter((entry) => entry.isSymbolicLink());
  return links.flatMap(({ name }) => [name, `${name}/SKILL.md`]).map((name) => realPath(join(folder, name)));
}
