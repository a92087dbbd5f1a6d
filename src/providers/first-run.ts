import { pullCommand, recommendedModel } from "./discovery/ollama.ts";
import { addressOf, type Endpoint } from "./endpoints.ts";
import type { ProviderError } from "./failures.ts";
import { lookUp } from "./http.ts";
import { endpointNamed, type Names } from "./naming.ts";

export interface OllamaStatus {
  running: boolean;
  installed: boolean;
  /** The model to pull on this machine. */
  recommended: string;
}

/** What a first run needs to know to guide a user who has no model. */
export async function ollamaStatus(names: Names): Promise<OllamaStatus> {
  const running = await lookUp(endpointNamed("ollama", names), "/api/version").then(() => true, () => false);
  return { running, installed: running || isInstalled(names), recommended: recommendedModel() };
}

function isInstalled({ env }: Names): boolean {
  return Bun.which("ollama", { PATH: env.PATH ?? "" }) !== null;
}

/** What to do when an endpoint has no model to offer. `failure` says why it could not be asked. */
export function howToGetAModel(endpoint: Endpoint, failure: ProviderError | undefined, names: Names): string {
  const { name, kind } = endpoint;
  if (kind !== "ollama") {
    return `"${name}" lists no model that can chat. Load one there, or name one: --model ${name}/ID`;
  }
  const pull = pullCommand(endpoint, recommendedModel());
  const steps = [
    failure && !isInstalled(names) && "install Ollama from https://ollama.com",
    failure && "ollama serve",
    pull,
  ];
  const state = !failure
    ? "Ollama has no local model that can chat."
    : failure.details.unreachable
    ? `Ollama does not answer at ${addressOf(endpoint)}.`
    : failure.message;
  const [profile] = Object.keys(names.settings.profiles ?? {}).filter((other) => other !== name);
  return [
    `No model was found. ${state}`,
    `  For a local model:   ${steps.filter(Boolean).join(", then ")}`,
    "  For a hosted one:    export ANTHROPIC_API_KEY=YOUR-KEY, or OPENAI_API_KEY",
    `  For another server:  sharpclaw profiles ${profile ? `use ${profile}` : "add NAME --url URL --use"}`,
  ].join("\n");
}
