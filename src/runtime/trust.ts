import type { Claim } from "../config/trust.ts";
import { submitClaims } from "./catalog.ts";
import { claimMemory } from "./memory.ts";
import type { Site } from "./site.ts";

/** All that the project's settings, skills, agents, plugins and memory ask for and the user has not agreed to. */
export async function awaitingTrust(site: Site): Promise<Claim[]> {
  submitClaims(site);
  await claimMemory(site);
  return site.config.trust.waiting();
}
