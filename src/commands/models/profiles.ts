import * as v from "valibot";
import { type Profile, profileSchema } from "../../config/settings/models.ts";
import { settingsFile } from "../../config/sources.ts";
import { updateSetting } from "../../config/update.ts";
import { plural } from "../../platform/text.ts";
import type { CommandOutput } from "../../protocol/client.ts";
import { describeIssue } from "../../protocol/define-tool.ts";
import { UsageError } from "../../protocol/errors.ts";
import { allProfiles, toEndpoint } from "../../providers/endpoints.ts";
import { endpointNamed, REPLAY } from "../../providers/naming.ts";
import { PRESETS } from "../../providers/presets.ts";
import { Router } from "../../providers/router.ts";
import { examine, type Finding } from "../../providers/survey.ts";
import { plain } from "../../providers/toolbox/repair-name.ts";
import { routingOf } from "../../runtime/models.ts";
import { columns } from "../columns.ts";
import type { CommandContext, Flags } from "../command.ts";
import { surveyOf } from "./list.ts";

type ListedProfile = Omit<Finding, "models"> & { models: string[]; current: boolean };

/** Azure's portal shows a resource's address with no path, or with that of a dated version of its API. */
const AZURE_PORTAL_PATH = /^(https?:\/\/[^/]+)\/?$|(?<!\/)\/openai(\/(deployments|responses)\b.*|\/)?$/;

export async function listProfiles({ site }: CommandContext): Promise<CommandOutput<ListedProfile[]>> {
  const chosen = await Promise.try(() => new Router(routingOf(site)).chosen(site.options.model)).catch(() => undefined);
  const data = (await surveyOf(site)).map((finding) => ({
    ...finding,
    models: finding.models.map(({ model }) => model),
    current: finding.name === chosen?.provider,
  }));
  const rows = data.map(({ current, name, kind, address = "", health, models }) => [
    current ? "*" : "",
    name,
    kind,
    address,
    health === "ok" ? plural(models.length, "model") : health,
  ]);
  return { data, text: columns(rows) };
}

export async function addProfile(context: CommandContext, name: string, flags: Flags): Promise<CommandOutput<Profile>> {
  const { site } = context;
  if (!/^[a-z0-9][\w.-]*$/i.test(name) || name === REPLAY) {
    throw new UsageError(`"${name}" cannot name a profile. Use letters, digits, _ . and -, and not "${REPLAY}".`);
  }
  if (Object.hasOwn(site.config.settings.profiles ?? {}, name)) {
    throw new UsageError(`The profile "${name}" exists. To replace it, first run: sharpclaw profiles remove ${name}`);
  }
  const profile = profileFrom(name, flags);
  const { health, problem, models = [] } = await examine(toEndpoint(name, profile, site.env), routingOf(site));
  const file = settingsFile(site, "user");
  await updateSetting(file, ["profiles", name], profile);
  if (flags.use) await updateSetting(file, ["model"], name);
  const state = health === "ok" ? `It has ${plural(models.length, "model")}.` : problem;
  const next = flags.use ? "It is now the default." : `To make it the default, run: sharpclaw profiles use ${name}`;
  return { data: profile, text: [`Added "${name}" to ${file}.`, state, next].filter(Boolean).join("\n") };
}

function profileFrom(name: string, flags: Flags): Profile {
  const presetNamed = (wanted: string): Profile | undefined =>
    Object.entries(PRESETS).find(([known]) => plain(known) === plain(wanted))?.[1];
  const preset = flags.kind ? presetNamed(String(flags.kind)) : presetNamed(name) ?? PRESETS["openai-compatible"];
  if (!preset) throw new UsageError(`--kind takes one of: ${Object.keys(PRESETS).join(", ")}.`);
  const isAzure = preset === PRESETS.azure;
  const url = typeof flags.url === "string" ? flags.url : preset.baseUrl;
  if (!url && (isAzure || preset.kind === "openai-compatible")) {
    throw new UsageError("Give the server's address with --url.");
  }
  if (isAzure && !flags.model) throw new UsageError("Give the name of the Azure deployment with --model.");
  const parsed = v.safeParse(profileSchema, {
    kind: preset.kind,
    baseUrl: isAzure ? url?.replace(AZURE_PORTAL_PATH, "$1/openai/v1") : url,
    apiKeyEnv: flags.apiKeyEnv ?? (url ? preset : allProfiles({}, {}).get(preset.kind))?.apiKeyEnv,
    auth: flags.auth ?? preset.auth,
    headers: Array.isArray(flags.header) ? Object.fromEntries(flags.header.map(parseHeader)) : undefined,
    model: flags.model,
    contextWindow: flags.contextWindow && Number(flags.contextWindow),
  });
  if (parsed.success) return parsed.output;
  throw new UsageError(`The profile is not valid: ${describeIssue(parsed.issues[0])}`);
}

function parseHeader(header: string): [string, string] {
  const [, name, value] = /^([\w-]+)\s*[:=]\s*(.*)$/.exec(header) ?? [];
  if (name === undefined || value === undefined) throw new UsageError('--header takes "Name: value".');
  return [name, value];
}

export async function useProfile({ site }: CommandContext, name: string): Promise<CommandOutput<{ model: string }>> {
  endpointNamed(name.split("/")[0] ?? "", routingOf(site));
  await updateSetting(settingsFile(site, "user"), ["model"], name);
  const stronger = site.config.layers.findLast(({ scope, settings }) => scope !== "user" && settings.model)?.file;
  const rival = site.env.SHARPCLAW_MODEL ? "SHARPCLAW_MODEL" : stronger;
  return {
    data: { model: name },
    text: `"${name}" is now the default.${rival ? ` Here, ${rival} overrides it.` : ""}`,
  };
}

export async function removeProfile({ site }: CommandContext, name: string): Promise<CommandOutput<{ name: string }>> {
  const holders = site.config.layers.filter(({ settings }) => Object.hasOwn(settings.profiles ?? {}, name));
  const own = holders.find(({ file }) => file === settingsFile(site, "user"));
  if (!holders[0]) throw new UsageError(`There is no profile "${name}". Run: sharpclaw profiles list`);
  if (!own) throw new UsageError(`"${name}" is defined in ${holders[0].file}. Remove it there.`);
  await updateSetting(own.file, ["profiles", name], undefined);
  const wasDefault = own.settings.model?.split("/")[0] === name;
  if (wasDefault) await updateSetting(own.file, ["model"], undefined);
  const after = " It was the default. To choose another, run: sharpclaw profiles use NAME";
  return { data: { name }, text: `Removed "${name}".${wasDefault ? after : ""}` };
}
