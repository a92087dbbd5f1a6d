import { readRules } from "./rules/rule-book.ts";
import type { RuleEntry } from "./rules/rule.ts";

export interface Approval {
  entry: RuleEntry;
  /** Milliseconds since 1970. */
  expiresAt: number;
}

/** The rules that the user allowed for a session and its subagents. They live in memory only, so no resume has them. */
export class Approvals {
  #approvals: Approval[] = [];

  add(rules: readonly string[], source: string, base: string, minutes: number): void {
    rules.forEach((rule) => this.revoke(rule));
    const { entries } = readRules([{ verdict: "allow", texts: rules, source, base }]);
    this.#approvals.push(...entries.map((entry) => ({ entry, expiresAt: Date.now() + minutes * 60_000 })));
  }

  list(): readonly Approval[] {
    return this.#approvals = this.#approvals.filter(({ expiresAt }) => expiresAt > Date.now());
  }

  /** Takes back one rule, or all. Returns how many there were. */
  revoke(rule?: string): number {
    const before = this.list().length;
    this.#approvals = this.#approvals.filter(({ entry }) => rule !== undefined && entry.text !== rule);
    return before - this.#approvals.length;
  }
}
