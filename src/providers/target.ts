import type { Endpoint } from "./endpoints.ts";
import type { KnownModel, Tariff } from "./known-models.ts";

/** One model at one endpoint, and what is known of it. An ability that is absent is unknown. */
export interface Target {
  endpoint: Endpoint;
  /** The name that the endpoint knows it by. */
  model: string;
  window: number;
  maxOutput?: number;
  price?: Tariff;
  tools?: boolean;
  vision?: boolean;
  thinking?: KnownModel["thinking"];
  /** It runs on the user's own machine or network, and not behind a gateway that only stands there. */
  local: boolean;
  /** Ollama passes its requests on to a hosted service. */
  cloud?: boolean;
  /** It is in the server's memory now. */
  loaded?: boolean;
}

export function idOf({ endpoint, model }: Pick<Target, "endpoint" | "model">): string {
  return `${endpoint.name}/${model}`;
}
