import type { PermissionMode } from "../protocol/permission.ts";
import { changesNothing, MODES, type Verdict } from "./modes.ts";
import type { Need } from "./need.ts";
import type { Call, Rule } from "./rules/rule.ts";

/** The verdict on one need. Without a rule, it is the mode's. */
export interface Finding {
  need: Need;
  verdict: Verdict;
  rule?: Rule;
  reason: string;
  /** An allow rule could change the verdict. */
  open: boolean;
}

export type RuleSet = Record<Verdict, readonly Rule[]>;

/** Deny beats ask beats allow, and then the mode decides. */
export function judge(need: Need, call: Call, rules: RuleSet, mode: PermissionMode): Finding {
  const { subject, level, what } = need;
  const byRule = (verdict: Verdict, rule: Rule, says: string): Finding => {
    const reason = `The rule ${rule.entry.text} in ${rule.entry.source} ${says}.`;
    return { need, verdict, rule, reason, open: false };
  };
  const denying = restriction(rules.deny, need, call);
  if (denying) return byRule("deny", denying, "forbids it");
  if (level === "forbidden") return { need, verdict: "deny", reason: `${what}.`, open: false };

  const usual = modeVerdict(need, mode);
  // A mode that changes nothing lets rules widen only what can be looked at.
  const open = level !== "catastrophic" && subject.type !== "line" &&
    (!changesNothing(mode) || subject.type === "read" || subject.type === "fetch");
  const allowing = usual !== "allow" && open
    ? rules.allow.find((rule) => rule.matches(subject, call) && rule.spellsOut(need))
    : undefined;
  if (usual === "deny" && !allowing) {
    const reason = level === "private" ? `${what}.` : `${what}, which ${mode} mode does not allow.`;
    return { need, verdict: "deny", reason, open };
  }
  const asking = restriction(rules.ask, need, call);
  if (asking) return byRule("ask", asking, "asks first");
  const possible = [...rules.deny, ...rules.ask].find((rule) => rule.mightMatch(subject));
  if (possible) return byRule("ask", possible, "may apply, since only the shell knows what this command will be");
  if (allowing) return byRule("allow", allowing, "allows it");
  return { need, verdict: usual, reason: usual === "allow" ? `${mode} mode allows it.` : `${what}.`, open };
}

/** The first rule that matches, unless an exception from the same place matches too. */
export function restriction(rules: readonly Rule[], { subject }: Pick<Need, "subject">, call: Call): Rule | undefined {
  const matching = rules.filter((rule) => rule.matches(subject, call));
  const isException = ({ entry: { target } }: Rule): boolean => "exception" in target && target.exception;
  const excepted = matching.filter(isException).map(({ entry }) => `${entry.target.kind} ${entry.source}`);
  return matching.find(({ entry }) => !excepted.includes(`${entry.target.kind} ${entry.source}`));
}

function modeVerdict({ level }: Need, mode: PermissionMode): Verdict {
  const { beyond } = MODES[mode];
  switch (level) {
    case "free":
      return "allow";
    case "edit":
    case "command":
      return MODES[mode][level];
    case "beyond":
    case "destructive":
    case "sensitive":
      return beyond;
    case "catastrophic":
      return beyond === "deny" ? "deny" : "ask";
    case "private":
      return beyond === "allow" ? "allow" : "deny";
    case "forbidden":
      return "deny";
  }
}
