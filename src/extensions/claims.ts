import type { Claim, Trust } from "../config/trust.ts";
import type { Origin } from "./origin.ts";

/**
 * Splits what a file asks for, by the key that asks, into what takes effect and what waits for trust. Each key is
 * trusted by itself, so that rewording a skill does not end the trust in its hooks.
 */
export function weighClaims<Asked extends Record<string, unknown>>(
  { scope, file }: Origin & { file: string },
  asked: Asked,
  trust: Trust,
): { granted: Partial<Asked>; waiting: Claim[] } {
  const claims = Object.entries(asked).flatMap(([what, content]): Claim[] =>
    content === undefined || scope !== "project" ? [] : [{ file, what, content }]
  );
  const waiting = claims.filter((claim) => !trust.covers(claim));
  const granted = Object.entries(asked).filter(([key]) => !waiting.some(({ what }) => what === key));
  return { granted: Object.fromEntries(granted) as Partial<Asked>, waiting };
}

export function waitingRemarks(waiting: readonly Claim[]): string[] {
  return waiting.length === 0 ? [] : [`waiting for sharpclaw trust: ${waiting.map(({ what }) => what).join(", ")}`];
}
