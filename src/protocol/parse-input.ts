import * as v from "valibot";
import { describeIssue } from "./define-tool.ts";
import { UsageError } from "./errors.ts";

/** Checks what another program sent, and names each field that is wrong. */
export function parseInput<Output>(schema: v.GenericSchema<unknown, Output>, given: unknown): Output {
  const parsed = v.safeParse(schema, given);
  if (parsed.success) return parsed.output;
  const describe = (issue: v.BaseIssue<unknown>): string =>
    issue.expected === "never" ? `${v.getDotPath(issue)} is not known` : describeIssue(issue);
  throw new UsageError(`${parsed.issues.map(describe).join("; ")}.`);
}

export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new UsageError(`Not JSON: ${(error as SyntaxError).message}.`);
  }
}
