// How each agent is installed, pointed at the scripted model and told to use its tools.
// A peer runs its native binary with its sandbox, telemetry and update check off. sharpclaw keeps its defaults.
import { join } from "node:path";
import { MODEL } from "../../tests/support/model-server.ts";
import { BINARY } from "../../tests/support/place.ts";

export const PEERS = join(import.meta.dir, "../../dist/peers");
export const TOKENIZER = "gpt-tokenizer@4.1.2";

const PLATFORM = `linux-${process.arch}`;
const KEY = "test-key-anthropic";
const installed = (path) => join(PEERS, "node_modules", path);

const CLAUDE_TOOLS = {
  shell: (command) => ({ name: "Bash", input: { command } }),
  read: (file_path) => ({ name: "Read", input: { file_path } }),
};

function sharpclaw(provider, dialect) {
  const program = [BINARY, "--context-window", "200000"];
  return {
    ...CLAUDE_TOOLS,
    name: `sharpclaw/${provider}`,
    isOurs: true,
    packages: [],
    dialect,
    configure: (_place, model) => model.env,
    task: (prompt) => [...program, "-p", prompt],
    resume: (prompt) => [...program, "--continue", "-p", prompt],
    terminal: program,
  };
}

function claudeCode(name, ...flags) {
  const program = [installed(`@anthropic-ai/claude-code-${PLATFORM}/claude`), "--model", "sonnet", ...flags];
  const task = (prompt) => [...program, "--dangerously-skip-permissions", "-p", prompt];
  return {
    ...CLAUDE_TOOLS,
    name,
    packages: ["@anthropic-ai/claude-code@2.1.358"],
    configure(place, { url }) {
      place.write("~/.claude.json", {
        hasCompletedOnboarding: true,
        customApiKeyResponses: { approved: [KEY] },
        projects: { [place.cwd]: { hasTrustDialogAccepted: true } },
      });
      return {
        ANTHROPIC_BASE_URL: url,
        ANTHROPIC_API_KEY: KEY,
        CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
        // Without this, it refuses to skip permissions for root, as which it runs in the namespace.
        IS_SANDBOX: "1",
      };
    },
    task,
    resume: (prompt) => [...task(prompt), "--continue"],
    terminal: [...program, "--permission-mode", "manual"],
  };
}

function codex() {
  const triple = `${process.arch === "x64" ? "x86_64" : "aarch64"}-unknown-linux-musl`;
  const program = installed(`@openai/codex-${PLATFORM}/vendor/${triple}/bin/codex`);
  const exec = [program, "exec", "--dangerously-bypass-approvals-and-sandbox"];
  const shell = (cmd) => ({ name: "exec_command", input: { cmd, login: false } });
  return {
    name: "codex",
    packages: ["@openai/codex@0.177.4"],
    configure(place, { url }) {
      const lines = [
        `model = "${MODEL}"`,
        `model_provider = "bench"`,
        `model_providers.bench = { name = "bench", base_url = "${url}/v1", wire_api = "responses" }`,
        `projects."${place.cwd}".trust_level = "trusted"`,
        "check_for_update_on_startup = false",
        "analytics.enabled = false",
        "features.plugins = false",
      ];
      place.write("~/.codex/config.toml", lines.join("\n"));
    },
    task: (prompt) => [...exec, prompt],
    resume: (prompt) => [...exec, "resume", "--last", prompt],
    terminal: [program],
    shell,
    // It has no tool that reads a file.
    read: (path) => shell(`cat ${path}`),
  };
}

function opencode() {
  // A given title saves it a model call.
  const run = [installed(`opencode-${PLATFORM}/bin/opencode`), "run", "--pure", "--auto", "--title", "bench"];
  return {
    name: "opencode",
    packages: ["opencode-ai@1.19.5"],
    configure(place, { url }) {
      const options = { baseURL: `${url}/v1`, apiKey: KEY };
      place.write("~/.config/opencode/opencode.json", {
        model: `bench/${MODEL}`,
        provider: { bench: { npm: "@ai-sdk/openai-compatible", options, models: { [MODEL]: {} } } },
        autoupdate: false,
      });
      return { OPENCODE_DISABLE_MODELS_FETCH: "1", OPENCODE_DISABLE_LSP_DOWNLOAD: "1" };
    },
    task: (prompt) => [...run, prompt],
    resume: (prompt) => [...run, "--continue", prompt],
    shell: (command) => ({ name: "bash", input: { command, description: "One step" } }),
    read: (filePath) => ({ name: "read", input: { filePath } }),
  };
}

function cline() {
  const program = installed(`@cline/cli-${PLATFORM}/bin/cline`);
  return {
    name: "cline",
    packages: ["cline@3.0.76"],
    logIn: ({ url }) => [program, "auth", "-p", "openai-compatible", "-b", `${url}/v1`, "-k", KEY, "-m", MODEL],
    task: (prompt) => [program, "-P", "openai-compatible", "--auto-approve", "true", prompt],
    shell: (command) => ({ name: "run_commands", input: { commands: [command] } }),
    read: (path) => ({ name: "read_files", input: { files: [{ path }] } }),
    // An answer alone does not end its task.
    lastCalls: [{ name: "submit_and_exit", input: { summary: "All the steps have been taken.", verified: true } }],
  };
}

function pi() {
  const script = installed("@earendil-works/pi-coding-agent/dist/bundle/cli.js");
  const program = [installed(`node-${PLATFORM}/bin/node`), script, "--offline", "--model", `bench/${MODEL}`];
  return {
    name: "pi",
    packages: ["@earendil-works/pi-coding-agent@1.12.0", `node-${PLATFORM}@24.24.0`],
    configure(place, { url }) {
      const models = [{ id: MODEL, contextWindow: 200_000 }];
      const bench = { api: "openai-completions", baseUrl: `${url}/v1`, apiKey: KEY, models };
      place.write("~/.pi/agent/models.json", { providers: { bench } });
    },
    task: (prompt) => [...program, "-p", prompt],
    resume: (prompt) => [...program, "--continue", "-p", prompt],
    terminal: program,
    shell: (command) => ({ name: "bash", input: { command } }),
    read: (path) => ({ name: "read", input: { path } }),
  };
}

export const AGENTS = [
  sharpclaw("anthropic", "anthropic"),
  sharpclaw("openai", "responses"),
  sharpclaw("ollama", "ollama"),
  claudeCode("claude"),
  claudeCode("claude-bare", "--bare"),
  codex(),
  opencode(),
  cline(),
  pi(),
];
