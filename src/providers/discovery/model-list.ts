import type { Endpoint } from "../endpoints.ts";
import { ProviderError } from "../failures.ts";
import { lookUp } from "../http.ts";
import { FREE, knownModel } from "../known-models.ts";
import type { Target } from "../target.ts";
import type { Discovery, Wishes } from "./discovery.ts";

/** The window of a model that nothing is known of. If it is too large, the first refusal corrects it. */
const GUESSED_WINDOWS = { anthropic: 200_000, hosted: 128_000, nearby: 32_768 };

const CANNOT_CHAT = /embed|rerank|whisper|tts|dall-e|moderation|transcribe|realtime|audio|image|sora|davinci|babbage/i;

/** An entry of `/models`, with the fields that Anthropic, vLLM and gateways add. */
interface Entry {
  id: string;
  owned_by?: string;
  max_model_len?: number;
  max_input_tokens?: number;
  context_length?: number;
}

/** What a server that runs its own models says of one. */
type Served = Partial<Pick<Target, "window" | "tools" | "vision" | "loaded">>;

interface LlamaProps {
  default_generation_settings?: { n_ctx?: number };
  modalities?: { vision?: boolean };
  chat_template_caps?: { supports_tools?: boolean; supports_tool_calls?: boolean };
}

interface StudioModel {
  key: string;
  loaded_instances?: { id: string; config?: { context_length?: number } }[];
  capabilities?: { vision?: boolean };
}

/** Discovery for every server that lists its models as OpenAI does. */
export const modelListDiscovery: Discovery = {
  async describe(endpoint, model, wishes): Promise<Target> {
    const isCompatible = endpoint.kind === "openai-compatible";
    const mayRunIt = endpoint.nearby && isCompatible;
    const lacksWindow = !wishes.window && (isCompatible || (endpoint.nearby && endpoint.kind === "openai"));
    if (knownModel(model) || !(mayRunIt || lacksWindow)) return targetOf(endpoint, { id: model }, undefined, wishes);
    const entries = await entriesOf(endpoint).catch((error) => {
      if (error instanceof ProviderError && error.details.unreachable) throw error;
      return [];
    });
    // llama.cpp serves its one model under any name.
    const only = entries.length === 1 && entries[0]?.owned_by === "llamacpp" ? entries[0] : undefined;
    const entry = { ...entries.find(({ id }) => id === model) ?? only, id: model };
    return targetOf(endpoint, entry, await servedBy(endpoint)(entry), wishes);
  },

  async list(endpoint, wishes): Promise<Target[]> {
    const served = servedBy(endpoint);
    const entries = (await entriesOf(endpoint)).filter(({ id }) => !CANNOT_CHAT.test(id));
    const targets = await Promise.all(
      entries.map(async (entry) => targetOf(endpoint, entry, await served(entry), wishes)),
    );
    return targets.sort((a, b) => Number(b.loaded ?? false) - Number(a.loaded ?? false));
  },
};

async function entriesOf(endpoint: Endpoint): Promise<Entry[]> {
  const path = endpoint.kind === "anthropic" ? "/v1/models?limit=1000" : "/models";
  const { data } = await lookUp<{ data?: Entry[] }>(endpoint, path);
  return Array.isArray(data) ? data.filter((entry) => typeof entry?.id === "string") : [];
}

/** vLLM states the served window in its list. llama.cpp and LM Studio each have a route of their own, outside `/v1`. */
function servedBy(endpoint: Endpoint): (entry: Entry) => Promise<Served | undefined> {
  const root = { ...endpoint, baseUrl: endpoint.baseUrl.replace(/\/v1(?=$|\?)/, "") };
  const asked = new Map<string, Promise<unknown>>();

  function ask<Answer>(path: string): Promise<Answer | undefined> {
    const answer = asked.getOrInsertComputed(path, () => lookUp(root, path).catch(() => undefined));
    return answer as Promise<Answer | undefined>;
  }

  return async ({ id, max_model_len, owned_by }) => {
    if (max_model_len) return { window: max_model_len };
    if (endpoint.kind === "anthropic" || !(endpoint.nearby || owned_by === "llamacpp")) return undefined;
    const props = await ask<LlamaProps>("/props");
    const window = props?.default_generation_settings?.n_ctx;
    if (window) {
      return { window, vision: props.modalities?.vision, tools: props.chat_template_caps?.supports_tool_calls };
    }
    const { models } = await ask<{ models?: StudioModel[] }>("/api/v1/models") ?? {};
    const studio = models?.find(({ key, loaded_instances }) =>
      key === id || loaded_instances?.some((one) => one.id === id)
    );
    if (!studio) return undefined;
    const instance = studio.loaded_instances?.find((one) => one.id === id) ?? studio.loaded_instances?.[0];
    return { window: instance?.config?.context_length, vision: studio.capabilities?.vision, loaded: Boolean(instance) };
  };
}

/** A nearby address may be a gateway to paid models, so a model counts as local only if its server says that it runs it. */
function targetOf(endpoint: Endpoint, entry: Entry, served: Served | undefined, wishes: Wishes): Target {
  const known = knownModel(entry.id);
  const local = endpoint.nearby && Boolean(served);
  const guess = GUESSED_WINDOWS[endpoint.kind === "anthropic" ? "anthropic" : endpoint.nearby ? "nearby" : "hosted"];
  const stated = served?.window || entry.max_input_tokens || entry.context_length;
  return {
    ...known && { ...known, tools: true, vision: true },
    ...served,
    endpoint,
    model: entry.id,
    window: wishes.window ?? (stated || known?.window || guess),
    price: local ? FREE : known?.price,
    local,
  };
}
