import { join } from "node:path";
import { readText, writeAtomically } from "../platform/files.ts";
import { errorMessage } from "../protocol/errors.ts";
import { parseLooseJson } from "./call-arguments.ts";
import { addressOf, allProfiles, type Endpoint, missingKey } from "./endpoints.ts";
import { ProviderError } from "./failures.ts";
import { endpointNamed } from "./naming.ts";
import { Router, type Routing } from "./router.ts";
import type { Target } from "./target.ts";

const CACHE_VERSION = 1;
const CACHE_MS = 3_600_000;

/** `unlisted` is a server that answers but has no list of models, as with many gateways. */
export type Health = "ok" | "unlisted" | "no key" | "bad key" | "down" | "offline" | "invalid";

type Found = Omit<Target, "endpoint">;

export interface Finding {
  name: string;
  kind: Endpoint["kind"];
  address?: string;
  health: Health;
  /** What is wrong, and what to do about it. */
  problem?: string;
  models: Found[];
}

/**
 * Asks every provider and profile for its models, which also tries its key. A hosted service's good answer is kept in
 * `cacheFolder` for an hour. A provider with no key is not asked.
 */
export function survey(routing: Routing, cacheFolder?: string): Promise<Finding[]> {
  return Promise.all([...allProfiles(routing.settings, routing.env)].map(async ([name, { kind }]): Promise<Finding> => {
    const finding = { name, kind, models: [] };
    let endpoint: Endpoint;
    try {
      endpoint = endpointNamed(name, routing);
    } catch (error) {
      return { ...finding, health: "invalid", problem: errorMessage(error) };
    }
    return { ...finding, address: addressOf(endpoint), ...await examine(endpoint, routing, cacheFolder) };
  }));
}

export async function examine(
  endpoint: Endpoint,
  routing: Routing,
  cacheFolder?: string,
): Promise<Pick<Finding, "health" | "problem"> & { models?: Found[] }> {
  if (routing.offline && !endpoint.nearby) return { health: "offline" };
  const problem = missingKey(endpoint);
  if (problem) return { health: "no key", problem };
  const list = async (): Promise<Found[]> =>
    (await new Router(routing).list(endpoint)).map(({ endpoint: _withKey, ...found }) => found);
  try {
    if (!cacheFolder || endpoint.nearby) return { health: "ok", models: await list() };
    const question = JSON.stringify([endpoint, routing.contextWindow, routing.settings.prices]);
    const file = join(cacheFolder, `models-${Bun.CryptoHasher.hash("sha256", question, "hex").slice(0, 16)}.json`);
    return { health: "ok", models: await cached(file, list) };
  } catch (error) {
    const status = error instanceof ProviderError ? error.details.status : undefined;
    if (status === 404 && endpoint.kind !== "ollama") return { health: "unlisted" };
    return { health: status === 401 || status === 403 ? "bad key" : "down", problem: errorMessage(error) };
  }
}

async function cached(file: string, list: () => Promise<Found[]>): Promise<Found[]> {
  const kept = parseLooseJson(readText(file) ?? "") as { version: number; at: number; models: Found[] } | undefined;
  if (kept?.version === CACHE_VERSION && Math.abs(Date.now() - kept.at) < CACHE_MS) return kept.models;
  const models = await list();
  writeAtomically(file, JSON.stringify({ version: CACHE_VERSION, at: Date.now(), models }));
  return models;
}
