import { UsageError } from "../protocol/errors.ts";

/** A request that is not served, with the HTTP status that says why. */
export class Refusal extends Error {
  constructor(readonly status: 401 | 403 | 404 | 429, message: string) {
    super(message);
  }
}

export function statusOf(error: unknown): number {
  return error instanceof Refusal ? error.status : error instanceof UsageError ? 400 : 500;
}
