import type { Command } from "./command.ts";

const YES = { "--yes": "agree to what the plugin runs, without being asked" };

/** An operation whose code is loaded when it is run. */
function from<Module>(load: () => Promise<Module>, pick: (module: Module) => Command["run"]): Command["run"] {
  return async (...args) => pick(await load())(...args);
}

const definitions = (): Promise<typeof import("./definitions.ts")> => import("./definitions.ts");
const hooks = (): Promise<typeof import("./hooks.ts")> => import("./hooks.ts");
const plugins = (): Promise<typeof import("./plugins.ts")> => import("./plugins.ts");

export const extensionCommands: Command[] = [
  {
    name: "skills list",
    summary: "list the skills and commands, with their cost and what was skipped",
    isDefault: true,
    run: from(definitions, ({ showSkills }) => showSkills),
  },
  {
    name: "agents list",
    summary: "list the kinds of subagent",
    isDefault: true,
    run: from(definitions, ({ showAgents }) => showAgents),
  },
  {
    name: "styles list",
    summary: "list the output styles",
    isDefault: true,
    run: from(definitions, ({ showStyles }) => showStyles),
  },
  {
    name: "styles use",
    summary: "choose an output style, or default",
    usage: "<name>",
    ownerOnly: true,
    run: from(definitions, ({ useStyle }) => useStyle),
  },
  {
    name: "hooks list",
    summary: "list the hooks, and those that were skipped",
    isDefault: true,
    ownerOnly: true,
    run: from(hooks, ({ listHooks }) => listHooks),
  },
  {
    name: "hooks test",
    summary: "run an event's hooks on a sample, and show what they decide",
    usage: "<event> [subject]",
    flags: { "--input <json>": "fields to put in the sample" },
    ownerOnly: true,
    run: from(hooks, ({ testHooks }) => testHooks),
  },
  {
    name: "plugins list",
    summary: "list the installed plugins",
    isDefault: true,
    ownerOnly: true,
    run: from(plugins, ({ listPlugins }) => listPlugins),
  },
  {
    name: "plugins install",
    summary: "install and enable a plugin from a folder, a git URL or a marketplace",
    usage: "<source> [name]",
    flags: YES,
    ownerOnly: true,
    run: from(plugins, ({ installPlugin }) => installPlugin),
  },
  {
    name: "plugins enable",
    summary: "show what a plugin runs, and turn it on",
    usage: "<name>",
    flags: YES,
    ownerOnly: true,
    run: from(plugins, ({ enablePlugin }) => enablePlugin),
  },
  {
    name: "plugins disable",
    summary: "turn a plugin off",
    usage: "<name>",
    ownerOnly: true,
    run: from(plugins, ({ disablePlugin }) => disablePlugin),
  },
  {
    name: "plugins update",
    summary: "fetch a plugin again, or all of them",
    usage: "[name]",
    flags: YES,
    ownerOnly: true,
    run: from(plugins, ({ updatePlugins }) => updatePlugins),
  },
  {
    name: "plugins remove",
    summary: "uninstall a plugin",
    usage: "<name>",
    ownerOnly: true,
    run: from(plugins, ({ removePlugin }) => removePlugin),
  },
];
