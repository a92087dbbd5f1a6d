import type { Config } from "../../config/load.ts";
import type { Origin } from "../origin.ts";
import type { Plugin } from "../plugins/manifest.ts";

/** Hooks by event, as they stand in a file. */
export interface HookTable extends Origin {
  file: string;
  table: unknown;
  /** The subagent whose file this is. Its Stop hooks mean SubagentStop. */
  subagent?: string;
}

/** The tables of the settings and the plugins. A project's are in the settings only once they are trusted. */
export function configuredTables({ layers }: Config, plugins: readonly Plugin[], bare?: boolean): HookTable[] {
  const ofSettings = layers.flatMap(({ scope, file, settings }): HookTable[] => {
    if (!settings.hooks || (bare && scope !== "flags" && scope !== "managed")) return [];
    return [{ scope: scope === "local" ? "project" : scope, file, table: settings.hooks }];
  });
  const ofPlugins = plugins.flatMap((plugin) =>
    plugin.hooks.map((hooks): HookTable => ({ ...hooks, scope: "plugin", plugin }))
  );
  return [...ofSettings, ...ofPlugins];
}

/** The setting that turns a table off, if one does. Only the administrator can turn off the administrator's. */
export function disabledBy({ layers, settings }: Config, { scope }: Origin): string | undefined {
  const managed = layers.filter((layer) => layer.scope === "managed").map((layer) => layer.settings);
  if (scope === "managed") return managed.some((own) => own.disableAllHooks) ? "disableAllHooks" : undefined;
  if (managed.some((own) => own.allowManagedHooksOnly)) return "allowManagedHooksOnly";
  return settings.disableAllHooks ? "disableAllHooks" : undefined;
}
