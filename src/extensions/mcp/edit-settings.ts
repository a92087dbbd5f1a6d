import { basename } from "node:path";
import { readJsonFile } from "../../config/jsonc.ts";
import { loadConfig } from "../../config/load.ts";
import { type ServerSettings, serversKey } from "../../config/settings/mcp.ts";
import { type Places, settingsFile, settingsSources } from "../../config/sources.ts";
import type { Claim, Trust } from "../../config/trust.ts";
import { updateSetting } from "../../config/update.ts";
import { UsageError } from "../../protocol/errors.ts";
import { isObject } from "../../protocol/json.ts";

export const SCOPES = ["user", "project", "local"] as const;
export type SettingsScope = (typeof SCOPES)[number];

/** Resolves to the file that was changed. */
export async function addServer(
  places: Places,
  scope: SettingsScope,
  name: string,
  server: ServerSettings,
): Promise<string> {
  const file = settingsFile(places, scope);
  if (pathTo(name, file)) throw new UsageError(`${file} already has a server "${name}". Remove that one first.`);
  await change(places, file, ["mcpServers", name], server);
  return file;
}

/** Resolves to the file that was changed. */
export async function removeServer(places: Places, scope: SettingsScope | undefined, name: string): Promise<string> {
  const holders = settingsSources(places, {}).flatMap(({ file, scope: own }) => {
    const path = own !== "managed" && (scope ?? own) === own && pathTo(name, file);
    return path ? [{ file, path, scope: own }] : [];
  });
  const strongest = holders.at(-1);
  if (!strongest) throw new UsageError(`No ${scope ? `${scope} ` : ""}settings file has an MCP server "${name}".`);
  if (holders.some((holder) => holder.scope !== strongest.scope)) {
    throw new UsageError(`"${name}" is in ${holders.map(({ file }) => file).join(" and ")}. Choose one with --scope.`);
  }
  await change(places, strongest.file, strongest.path, undefined);
  return strongest.file;
}

function pathTo(name: string, file: string): string[] | undefined {
  const content = readJsonFile(file) ?? {};
  const key = serversKey(content);
  if (key) return isObject(content[key]) && Object.hasOwn(content[key], name) ? [key, name] : undefined;
  return basename(file) === ".mcp.json" && Object.hasOwn(content, name) ? [name] : undefined;
}

/** The user's own change keeps a project's servers trusted, but does not make trusted those that were waiting. */
async function change(places: Places, file: string, path: string[], value: ServerSettings | undefined): Promise<void> {
  const waiting = (trust: Trust): Claim[] => waitingServers(trust).filter((claim) => claim.file === file);
  const wasTrusted = waiting(loadConfig(places, {}).trust).length === 0;
  await updateSetting(file, path, value);
  const { trust } = loadConfig(places, {});
  if (wasTrusted && waiting(trust).length > 0) trust.grant(waiting(trust));
}

export function waitingServers(trust: Trust): Claim[] {
  return trust.waiting().filter(({ what }) => what === "mcpServers");
}
