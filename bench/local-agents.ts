// How the benchmarks on local models start each agent: in a scratch home, against one model at one address.
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { parseArgs } from "node:util";

export const { values: flags } = parseArgs({
  options: {
    ollama: { type: "string" },
    model: { type: "string" },
    /** The commands that start the other agents. One that is not given is left out. */
    pi: { type: "string" },
    opencode: { type: "string" },
    runs: { type: "string", default: "3" },
  },
});
if (!flags.ollama || !flags.model) throw new Error("Give --ollama URL and --model NAME.");

export const WINDOW = 8192;
const MAX_OUTPUT = 512;
const { model } = flags;

export const scratch = mkdtempSync("/var/tmp/sharpclaw-bench-");
process.on("exit", () => rmSync(scratch, { recursive: true, force: true }));

export const AGENTS = {
  sharpclaw: {
    command: [join(import.meta.dir, "../dist/sharpclaw"), "--model", `ollama/${model}`],
    prompt: ["-p"],
    read: (file_path) => ({ name: "Read", input: { file_path } }),
    files: () => ({ ".sharpclaw/settings.json": { maxOutputTokens: MAX_OUTPUT } }),
  },
  pi: flags.pi && {
    command: [...flags.pi.split(" "), "--offline", "--model", `local/${model}`],
    prompt: ["-p"],
    read: (path) => ({ name: "read", input: { path } }),
    files: (url) => ({
      ".pi/agent/models.json": {
        providers: {
          local: {
            baseUrl: `${url}/v1`,
            api: "openai-completions",
            apiKey: "none",
            compat: { maxTokensField: "max_tokens", supportsDeveloperRole: false },
            models: [{ id: model, contextWindow: WINDOW, maxTokens: MAX_OUTPUT }],
          },
        },
      },
    }),
  },
  opencode: flags.opencode && {
    command: flags.opencode.split(" "),
    prompt: ["run", "--pure", "--auto", "--title", "bench"],
    read: (filePath) => ({ name: "read", input: { filePath } }),
    files: (url) => ({
      ".config/opencode/opencode.json": {
        autoupdate: false,
        model: `local/${model}`,
        provider: {
          local: {
            npm: "@ai-sdk/openai-compatible",
            options: { baseURL: `${url}/v1`, apiKey: "none" },
            models: { [model]: {} },
          },
        },
      },
    }),
  },
};

/** A clean environment whose home holds an agent's settings. The home lasts, so an agent's first-run work is done once. */
export function environment(name, url) {
  const home = join(scratch, name);
  for (const [path, content] of Object.entries(AGENTS[name].files(url))) {
    mkdirSync(dirname(join(home, path)), { recursive: true });
    writeFileSync(join(home, path), JSON.stringify(content));
  }
  const quiet = { OPENCODE_DISABLE_MODELS_FETCH: "1", OPENCODE_DISABLE_LSP_DOWNLOAD: "1" };
  return { PATH: process.env.PATH, HOME: home, OLLAMA_HOST: url, ...quiet };
}
