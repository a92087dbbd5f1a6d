import { totalmem } from "node:os";
import { isLoopback } from "../../platform/addresses.ts";
import { NoModelError } from "../../protocol/model.ts";
import type { Endpoint } from "../endpoints.ts";
import { ProviderError } from "../failures.ts";
import { lookUp } from "../http.ts";
import { FREE } from "../known-models.ts";
import type { Target } from "../target.ts";
import type { Discovery, Wishes } from "./discovery.ts";

/** The window when nobody chose one. More than this would take more memory than most machines can spare. */
const USUAL_WINDOW = 32_768;

/** Models with tools, each with the memory in GiB that it needs beside a full window. Largest first. */
const RECOMMENDED: [gibibytes: number, model: string][] = [[30, "qwen3-coder:30b"], [14, "qwen3:8b"], [0, "qwen3:4b"]];

interface Listed {
  name: string;
  size?: number;
  remote_host?: string;
  /** Of a loaded model: the window that it is served with. */
  context_length?: number;
}

interface Shown {
  capabilities?: string[];
  model_info?: Record<string, unknown>;
  parameters?: string;
  remote_host?: string;
}

export const ollamaDiscovery: Discovery = {
  async describe(endpoint, model, wishes): Promise<Target> {
    // Ollama may pass a question about a cloud model on to its cloud.
    if (wishes.offline && isCloud({ name: model }, {})) return targetOf(endpoint, { name: model }, {}, [], wishes);
    const [shown, loaded] = await Promise.all([show(endpoint, model), running(endpoint)]);
    if (!canChat(shown)) {
      throw new NoModelError(`"${model}" cannot chat. To see the models that can, run: sharpclaw models`);
    }
    return targetOf(endpoint, { name: model }, shown, loaded, wishes);
  },

  async list(endpoint, wishes): Promise<Target[]> {
    const [{ models }, loaded] = await Promise.all([
      lookUp<{ models?: Listed[] }>(endpoint, "/api/tags"),
      running(endpoint),
    ]);
    const found = await Promise.all((models ?? []).map(async (listed) => {
      // Asking about a cloud model could make Ollama ask its cloud, and one broken model must not hide the others.
      const shown = isCloud(listed, {}) ? {} : await show(endpoint, listed.name).catch(() => undefined);
      if (!shown || !canChat(shown)) return [];
      return [{ size: listed.size ?? 0, target: targetOf(endpoint, listed, shown, loaded, wishes) }];
    }));
    const memory = isLoopback(new URL(endpoint.baseUrl).hostname) ? totalmem() : Infinity;
    const merits = ({ size, target }: { size: number; target: Target }): number[] =>
      [!target.cloud, target.tools === true, target.loaded, size < memory * 0.8, size < memory * 0.8 ? size : -size]
        .map(Number);
    return found.flat().sort((a, b) => firstDifference(merits(b), merits(a))).map(({ target }) => target);
  },
};

/** The model to pull first on this machine. */
export function recommendedModel(memory: number = totalmem()): string {
  return RECOMMENDED.find(([gibibytes]) => memory >= gibibytes * 2 ** 30)?.[1] ?? "";
}

export function pullCommand(endpoint: Endpoint, model: string): string {
  return endpoint.name === "ollama" ? `ollama pull ${model}` : `sharpclaw models pull ${endpoint.name}/${model}`;
}

function firstDifference(a: number[], b: number[]): number {
  return a.map((value, index) => value - (b[index] ?? 0)).find(Boolean) ?? 0;
}

async function show(endpoint: Endpoint, model: string): Promise<Shown> {
  try {
    return await lookUp<Shown>(endpoint, "/api/show", { model });
  } catch (error) {
    if (!(error instanceof ProviderError) || error.details.status !== 404) throw error;
    throw new NoModelError(`No model "${model}" in Ollama. Run: ${pullCommand(endpoint, model)}`);
  }
}

/** Only a hint, so a server that will not say is taken to have nothing loaded. */
function running(endpoint: Endpoint): Promise<Listed[]> {
  return lookUp<{ models?: Listed[] }>(endpoint, "/api/ps").then(({ models }) => models ?? [], () => []);
}

function canChat({ capabilities }: Shown): boolean {
  return capabilities?.includes("completion") ?? true;
}

function isCloud({ name, remote_host }: Listed, shown: Shown): boolean {
  return Boolean(remote_host || shown.remote_host) || /:(.*-)?cloud$/.test(name);
}

function targetOf(endpoint: Endpoint, listed: Listed, shown: Shown, running: Listed[], wishes: Wishes): Target {
  const untagged = (name: string): string => name.replace(/:latest$/, "");
  const model = untagged(listed.name);
  const loaded = running.find(({ name }) => untagged(name) === model);
  const { capabilities, model_info: info = {}, parameters = "" } = shown;
  const trained = Number(info[`${info["general.architecture"]}.context_length`]) || Infinity;
  const given = [/^num_ctx\s+(\d+)/m.exec(parameters)?.[1], loaded?.context_length, wishes.env.OLLAMA_CONTEXT_LENGTH];
  const wanted = wishes.window ?? Math.max(USUAL_WINDOW, ...given.map((size) => Number(size) || 0));
  const cloud = isCloud(listed, shown);
  const local = endpoint.nearby && !cloud;
  return {
    endpoint,
    model,
    // Ollama would clamp a larger window without a word.
    window: Math.min(wanted, trained),
    tools: capabilities?.includes("tools"),
    vision: capabilities?.includes("vision"),
    thinking: capabilities?.includes("thinking") ? "adaptive" : undefined,
    price: local ? FREE : undefined,
    local,
    cloud,
    loaded: Boolean(loaded),
  };
}
