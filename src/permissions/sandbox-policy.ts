import { isInside } from "../platform/paths.ts";
import type { PathPattern, SandboxPolicy } from "../protocol/shell.ts";
import { changesNothing } from "./modes.ts";
import type { Policy } from "./policy.ts";
import { plainPath } from "./rules/path-pattern.ts";

/** The part of a policy that a sandbox enforces. */
export function toSandboxPolicy(policy: Policy, env: Record<string, string>): SandboxPolicy {
  const { territory, mode } = policy;
  const patterns = (kind: "read" | "write", exception: boolean): PathPattern[] => {
    const all = policy.denyRules.flatMap((rule) => {
      const { target } = rule.entry;
      return target.kind === kind && target.exception === exception ? rule.paths() : [];
    });
    return [...new Map(all.map((each) => [`${each.base}\0${each.pattern}`, each])).values()];
  };
  const plain = (list: PathPattern[]): string[] => list.flatMap((pattern) => plainPath(pattern) ?? []);

  const writable = changesNothing(mode) ? [] : [...new Set([...territory.workspace, ...territory.writable])];
  const readOnly = [...territory.guarded(), ...territory.kept(), ...plain(patterns("write", false))]
    .filter((path) => writable.some((folder) => isInside(path, folder)) && !isInside(territory.root, path));
  const { hidden, visible } = territory.hidden();
  const frozen = plain(patterns("write", false));
  return {
    enabled: policy.usesSandbox,
    writable: writable.filter((folder) => !frozen.some((path) => isInside(folder, path))),
    readOnly: [...new Set(readOnly)],
    hidden,
    hiddenPatterns: patterns("read", false),
    visible: [...visible, ...plain(patterns("read", true))],
    env,
  };
}
