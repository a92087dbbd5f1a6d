import type { Profile } from "../../config/settings/models.ts";
import type { Env } from "../../platform/env.ts";
import type { Endpoint } from "../endpoints.ts";
import type { Target } from "../target.ts";

export interface Wishes {
  /** The window that the user asked for. */
  window?: number;
  env: Env;
  offline?: boolean;
}

/** How to learn what a kind of server holds. */
export interface Discovery {
  /** It asks the server only what cannot be known otherwise, since the first request waits for it. */
  describe(endpoint: Endpoint, model: string, wishes: Wishes): Promise<Target>;
  /** The models that can chat, best first. */
  list(endpoint: Endpoint, wishes: Wishes): Promise<Target[]>;
}

export async function discoveryFor(kind: Profile["kind"]): Promise<Discovery> {
  if (kind === "ollama") return (await import("./ollama.ts")).ollamaDiscovery;
  return (await import("./model-list.ts")).modelListDiscovery;
}
