import type { Command } from "./command.ts";

export const modelCommands: Command[] = [
  {
    name: "models list",
    summary: "list the models that can be reached, with their window, abilities and price",
    isDefault: true,
    ownerOnly: true,
    run: async (context) => (await import("./models/list.ts")).listModels(context),
  },
  {
    name: "models pull",
    summary: "download a model into Ollama; by default, the one that suits this machine",
    usage: "[model]",
    ownerOnly: true,
    run: async (context, [model]) => (await import("./models/pull.ts")).pull(context, model),
  },
  {
    name: "models test",
    summary: "give a model small coding tasks, and report how many it solves",
    usage: "[model]",
    flags: {
      "--task <name...>": "run only this task",
      "--unaided": "turn the help for small models off",
      "--keep": "keep each task's folder and session",
    },
    ownerOnly: true,
    run: async (context, [model], flags) => (await import("./models/trial.ts")).testModel(context, model, flags),
  },
  {
    name: "profiles list",
    summary: "list the providers and profiles, and whether each answers",
    isDefault: true,
    ownerOnly: true,
    run: async (context) => (await import("./models/profiles.ts")).listProfiles(context),
  },
  {
    name: "profiles add",
    summary: "save a server under a name",
    usage: "<name>",
    flags: {
      "--kind <kind>": "ollama, llama.cpp, vllm, lmstudio, azure, openai-compatible, openai or anthropic",
      "--url <url>": "its address; by default the kind's usual port on this machine",
      "--api-key-env <variable>": "the variable that holds its key",
      "--auth <mode>": "how the key is sent: bearer, api-key or x-api-key",
      "--header <header...>": 'a header for every request, as "Name: value"',
      "--model <id>": "its default model",
      "--context-window <tokens>": "its window, if the server does not say",
      "--use": "make it the default",
    },
    ownerOnly: true,
    run: async (context, [name = ""], flags) => (await import("./models/profiles.ts")).addProfile(context, name, flags),
  },
  {
    name: "profiles use",
    summary: "make a profile, or PROFILE/ID, the default",
    usage: "<name>",
    ownerOnly: true,
    run: async (context, [name = ""]) => (await import("./models/profiles.ts")).useProfile(context, name),
  },
  {
    name: "profiles remove",
    summary: "forget a profile",
    usage: "<name>",
    ownerOnly: true,
    run: async (context, [name = ""]) => (await import("./models/profiles.ts")).removeProfile(context, name),
  },
  {
    name: "doctor",
    summary: "check settings, keys, servers, the sandbox, git and the store, and say how to fix what is wrong",
    ownerOnly: true,
    run: async (context) => (await import("./doctor.ts")).doctor(context),
  },
];
