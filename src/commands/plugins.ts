import { existsSync, rmSync } from "node:fs";
import { settingsFile } from "../config/sources.ts";
import { updateSetting } from "../config/update.ts";
import { parseWanted, withStaged } from "../extensions/plugins/install.ts";
import { type Installed, installedPlugins, installFolder, readInstalled } from "../extensions/plugins/installed.ts";
import { dataFolder, type Plugin } from "../extensions/plugins/manifest.ts";
import { reviewPlugin } from "../extensions/plugins/review.ts";
import { describeSource } from "../extensions/plugins/sources.ts";
import { estimateTokens } from "../platform/tokens.ts";
import type { CommandOutput } from "../protocol/client.ts";
import { errorMessage, UsageError } from "../protocol/errors.ts";
import { projectOf, readCatalog } from "../runtime/catalog.ts";
import type { Site } from "../runtime/site.ts";
import type { CommandContext, Flags } from "./command.ts";
import { extensionTable } from "./extension-table.ts";

export async function listPlugins({ site }: CommandContext): Promise<CommandOutput> {
  const { plugins: active, skipped: { plugins: skipped } } = readCatalog(site);
  const installed = installedPlugins(site);
  const idle = installed.filter(({ id }) => !active.some((plugin) => plugin.id === id)).flatMap((copy) => {
    try {
      return [readInstalled(copy, site.home, site.config.settings)];
    } catch (error) {
      const isNew = !skipped.some(({ name }) => name === copy.id);
      if (isNew) skipped.push({ name: copy.id, file: copy.root, reason: errorMessage(error) });
      return [];
    }
  });
  const plugins = [...active, ...idle].map((plugin) => {
    const { id, version, description, root } = plugin;
    const { contents, effects, problems, described } = reviewPlugin(plugin, projectOf(site));
    const isGiven = active.indexOf(plugin) >= 0 && active.indexOf(plugin) < (site.options.pluginDir?.length ?? 0);
    const receipt = installed.find((copy) => copy.id === id)?.receipt;
    const source = isGiven ? "--plugin-dir" : receipt ? describeSource(receipt.source) : "Claude Code";
    const facts = { enabled: active.includes(plugin), tokens: estimateTokens(described), remarks: problems };
    return { name: id, version, description, root, source, contents, effects, ...facts };
  });
  const rows = plugins.map((
    { name, version = "", enabled, tokens, contents, source },
  ) => [name, version, enabled ? "enabled" : "disabled", tokens, contents.join(", "), source]);
  const heading = ["PLUGIN", "VERSION", "STATE", "TOKENS", "HAS", "SOURCE"];
  return { data: { plugins, skipped }, text: extensionTable(site, [heading, ...rows], plugins, skipped) };
}

export function installPlugin(
  context: CommandContext,
  [text = "", name]: string[],
  flags: Flags,
): Promise<CommandOutput> {
  const { site, signal } = context;
  const wanted = parseWanted(text, name, site, site.config.settings);
  context.progress(`Fetching ${describeSource(wanted.source)}`);
  return withStaged(wanted, site, { signal, offline: site.options.offline }, async ({ plugin, receipt, commit }) => {
    const earlier = installedPlugins(site).find(({ id }) => id === plugin.id)?.receipt;
    if (earlier && describeSource(earlier.source) !== describeSource(receipt.source)) {
      throw new UsageError(`${plugin.id} is installed from ${describeSource(earlier.source)}. Remove that one first.`);
    }
    const { contents, problems } = reviewPlugin(plugin, projectOf(site));
    if (contents.length === 0 && !plugin.bin) {
      throw new UsageError(
        [`${plugin.id} has no skills, commands, agents, hooks, MCP servers or styles.`, ...problems].join("\n"),
      );
    }
    return withConsent(context, flags, plugin, "Install", async () => {
      commit();
      return `Installed ${plugin.id}. ${await setEnabled(site, plugin.id, true)}`;
    });
  });
}

export function enablePlugin(context: CommandContext, [name = ""]: string[], flags: Flags): Promise<CommandOutput> {
  const { site } = context;
  const plugin = readInstalled(findInstalled(site, name), site.home, site.config.settings);
  return withConsent(context, flags, plugin, "Enable", () => setEnabled(site, plugin.id, true));
}

export async function disablePlugin({ site }: CommandContext, [name = ""]: string[]): Promise<CommandOutput> {
  const id = site.config.settings.enabledPlugins?.[name] ? name : findInstalled(site, name).id;
  return { data: { id }, text: await setEnabled(site, id, false) };
}

export async function updatePlugins(context: CommandContext, [name]: string[], flags: Flags): Promise<CommandOutput> {
  const { site, signal } = context;
  const outputs: CommandOutput[] = [];
  for (const { id, receipt: earlier } of name ? [findOwn(site, name)] : installedPlugins(site)) {
    if (!earlier) continue;
    context.progress(`Fetching ${id}`);
    const wanted = { id, source: earlier.source, name: earlier.entry?.name as string | undefined };
    const update = withStaged(wanted, site, { signal, offline: site.options.offline }, async (staged) => {
      if (staged.receipt.digest === earlier.digest) return { data: { id, done: false }, text: `${id} is up to date.` };
      return withConsent(context, flags, staged.plugin, "Update", async () => {
        staged.commit();
        return `Updated ${id}.`;
      });
    });
    outputs.push(
      await update.catch((error) => {
        signal.throwIfAborted();
        return {
          data: { id, error: errorMessage(error) },
          text: `${id} stays as it was: ${errorMessage(error)}`,
          failed: true,
        };
      }),
    );
  }
  return {
    data: outputs.map(({ data }) => data),
    text: outputs.map(({ text }) => text).join("\n") || "No plugins are installed.",
    failed: outputs.some(({ failed }) => failed),
  };
}

export async function removePlugin({ site }: CommandContext, [name = ""]: string[]): Promise<CommandOutput> {
  const { id } = findOwn(site, name);
  const file = settingsFile(site, "user");
  const isSet = site.config.layers.some((layer) => layer.file === file && id in (layer.settings.enabledPlugins ?? {}));
  if (isSet) await updateSetting(file, ["enabledPlugins", id], undefined);
  rmSync(installFolder(site.home, id), { recursive: true });
  const data = dataFolder(site.home, id);
  return { data: { id }, text: `Removed ${id}.${existsSync(data) ? ` Its data stays in ${data}` : ""}` };
}

/** Does the work if the plugin runs nothing, or once the user has seen what it runs and agreed. */
async function withConsent(
  { site, ask, signal }: CommandContext,
  { yes }: Flags,
  plugin: Plugin,
  verb: string,
  work: () => Promise<string>,
): Promise<CommandOutput> {
  const { id, version } = plugin;
  const { contents, effects, problems } = reviewPlugin(plugin, projectOf(site));
  const details = [
    `${id}${version ? ` ${version}` : ""} has ${contents.join(", ") || "nothing that loads"}.`,
    ...effects.length > 0 ? ["It will run or allow the following. Hooks and servers run outside the sandbox."] : [],
    ...effects.map((effect) => `  ${effect.replaceAll("\n", "\n    ")}`),
    ...problems.map((problem) => `Note: ${problem}`),
  ];
  const mustAsk = effects.length > 0 && !yes;
  const answer = mustAsk ? await ask({ kind: "confirm", title: `${verb} ${id}?`, details }, signal) : undefined;
  const done = !mustAsk || answer?.allow === true;
  const result = done ? await work() : `Nothing was changed.${answer ? "" : " To agree, add --yes."}`;
  const text = [...answer ? [] : details, result].join("\n");
  return { data: { id, version, contents, effects, problems, done }, text, failed: !done };
}

async function setEnabled(site: Site, id: string, enabled: boolean): Promise<string> {
  await updateSetting(settingsFile(site, "user"), ["enabledPlugins", id], enabled);
  const stronger = site.config.layers.findLast(({ scope, settings }) =>
    scope !== "user" && settings.enabledPlugins?.[id] !== undefined
  );
  const exception = stronger?.settings.enabledPlugins?.[id] === !enabled
    ? `, but not where ${stronger.file} holds`
    : "";
  return `${id} is ${enabled ? "enabled" : "disabled"} from the next session${exception}.`;
}

function findInstalled(site: Site, name: string): Installed {
  const installed = installedPlugins(site);
  const exact = installed.filter(({ id }) => id === name);
  const [found, ...others] = exact.length > 0 ? exact : installed.filter(({ id }) => id.startsWith(`${name}@`));
  if (!found) throw new UsageError(`No plugin "${name}" is installed. To see them, run: sharpclaw plugins list`);
  if (others.length === 0) return found;
  throw new UsageError(`"${name}" could mean ${[found, ...others].map(({ id }) => id).join(" or ")}.`);
}

function findOwn(site: Site, name: string): Installed {
  const found = findInstalled(site, name);
  if (found.receipt) return found;
  throw new UsageError(`Claude Code installed ${found.id}, so its files are left alone. You can disable it.`);
}
