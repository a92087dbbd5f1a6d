import type { Command } from "./command.ts";

const YES = { "--yes": "agree to what the plugin runs, without being asked" };

const definitions = (): Promise<typeof import("./definitions.ts")> => import("./definitions.ts");
const hooks = (): Promise<typeof import("./hooks.ts")> => import("./hooks.ts");
const plugins = (): Promise<typeof import("./plugins.ts")> => import("./plugins.ts");

export const extensionCommands: Command[] = [
  {
    name: "skills list",
    summary: "list the skills and commands, with their cost and what was skipped",
    isDefault: true,
    run: async (context) => (await definitions()).showSkills(context),
  },
  {
    name: "agents list",
    summary: "list the kinds of subagent",
    isDefault: true,
    run: async (context) => (await definitions()).showAgents(context),
  },
  {
    name: "styles list",
    summary: "list the output styles",
    isDefault: true,
    run: async (context) => (await definitions()).showStyles(context),
  },
  {
    name: "styles use",
    summary: "choose an output style, or default",
    usage: "<name>",
    ownerOnly: true,
    run: async (context, args) => (await definitions()).useStyle(context, args),
  },
  {
    name: "hooks list",
    summary: "list the hooks, and those that were skipped",
    isDefault: true,
    ownerOnly: true,
    run: async (context) => (await hooks()).listHooks(context),
  },
  {
    name: "hooks test",
    summary: "run an event's hooks on a sample, and show what they decide",
    usage: "<event> [subject]",
    flags: { "--input <json>": "fields to put in the sample" },
    ownerOnly: true,
    run: async (...given) => (await hooks()).testHooks(...given),
  },
  {
    name: "plugins list",
    summary: "list the installed plugins",
    isDefault: true,
    ownerOnly: true,
    run: async (context) => (await plugins()).listPlugins(context),
  },
  {
    name: "plugins install",
    summary: "install and enable a plugin from a folder, a git URL or a marketplace",
    usage: "<source> [name]",
    flags: YES,
    ownerOnly: true,
    run: async (...given) => (await plugins()).installPlugin(...given),
  },
  {
    name: "plugins enable",
    summary: "show what a plugin runs, and turn it on",
    usage: "<name>",
    flags: YES,
    ownerOnly: true,
    run: async (...given) => (await plugins()).enablePlugin(...given),
  },
  {
    name: "plugins disable",
    summary: "turn a plugin off",
    usage: "<name>",
    ownerOnly: true,
    run: async (context, args) => (await plugins()).disablePlugin(context, args),
  },
  {
    name: "plugins update",
    summary: "fetch a plugin again, or all of them",
    usage: "[name]",
    flags: YES,
    ownerOnly: true,
    run: async (...given) => (await plugins()).updatePlugins(...given),
  },
  {
    name: "plugins remove",
    summary: "uninstall a plugin",
    usage: "<name>",
    ownerOnly: true,
    run: async (context, args) => (await plugins()).removePlugin(context, args),
  },
];
