import { sourcedValues } from "../config/provenance.ts";
import { isSecretName } from "../permissions/environment.ts";
import { shortPath } from "../platform/paths.ts";
import type { CommandOutput } from "../protocol/client.ts";
import { isObject } from "../protocol/json.ts";
import type { Command } from "./command.ts";

const SECRET_FIELD = /authorization|api-?key|secret$|token$/i;

export const configCommands: Command[] = [
  {
    name: "config show",
    summary: "show each setting in effect, and the file that it comes from",
    usage: "[key]",
    isDefault: true,
    ownerOnly: true,
    async run({ site }, [wanted]): Promise<CommandOutput> {
      const { layers, warnings } = site.config;
      const values = sourcedValues(layers)
        .filter(({ key }) => wanted === undefined || `${key}.`.startsWith(`${wanted}.`))
        .map((entry) => ({ ...entry, value: withoutSecrets(entry.key.replace(/.*\./, ""), entry.value) }));
      const groups = [...Map.groupBy(values, ({ file, scope }) => `${shortPath(file, site)} (${scope})`)];
      const sections = groups.map(([source, own]) =>
        [source, ...own.map(({ key, value }) => `  ${key} = ${JSON.stringify(value)}`)].join("\n")
      );
      const nothing = wanted
        ? `${wanted} is not set.`
        : `No settings. Yours go in ${shortPath(site.home, site)}/settings.json.`;
      const text = [...sections.length > 0 ? sections : [nothing], ...warnings].join("\n\n");
      return { data: { values, files: layers.map(({ scope, file }) => ({ scope, file })), warnings }, text };
    },
  },
  {
    name: "config schema",
    summary: "print the JSON Schema of settings files",
    async run(): Promise<CommandOutput> {
      const data = (await import("../config/json-schema.ts")).settingsJsonSchema();
      return { data, text: JSON.stringify(data, null, 2) };
    },
  },
];

/** People paste this output into bug reports. */
function withoutSecrets(name: string, value: unknown): unknown {
  if (isObject(value)) {
    return Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, withoutSecrets(key, inner)]));
  }
  if (Array.isArray(value)) return value.map((item) => withoutSecrets(name, item));
  if (typeof value !== "string" || value.includes("${") || /^\d{1,9}$/.test(value) || name.endsWith("Env")) {
    return value;
  }
  return isSecretName(name) || SECRET_FIELD.test(name)
    ? "(hidden)"
    : value.replace(/(:\/\/[^\s:/@]*:)[^\s/@]+@/, "$1(hidden)@");
}
