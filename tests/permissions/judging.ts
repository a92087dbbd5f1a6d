import { Policy } from "../../src/permissions/policy.ts";
import { sampleCall } from "../../src/permissions/sample-call.ts";
import { locate } from "../../src/runtime/site.ts";
import { makePlace } from "../support/place.ts";

/** A policy in a scratch place. `verdict("Bash(ls)")` is what it says of that call. */
export function judging({ files = {}, rules = {}, status = { backend: "bubblewrap" }, git = false, ...options } = {}) {
  const place = makePlace({ ".claude/settings.json": { permissions: rules }, ...files }, { git });
  const site = locate({ cwd: place.cwd, env: place.env, trust: true, ...options });
  const policy = new Policy(site, async () => status);
  async function assess(text, by = policy) {
    const call = sampleCall(text, by.territory);
    return { call, findings: call.destination ? by.assessReach(call.destination, call) : await by.assess(call) };
  }
  async function verdict(text, by = policy) {
    const { findings } = await assess(text, by);
    return ["deny", "ask", "allow"].find((wanted) => findings.some(({ verdict }) => verdict === wanted));
  }
  async function remedy(text) {
    const { call, findings } = await assess(text);
    return policy.remedy(findings.filter(({ verdict }) => verdict !== "allow"), call);
  }
  /** The calls of a table whose verdict is not the one that they are listed under. */
  async function misjudged(table, wrap = (text) => text, by = policy) {
    const wrong = [];
    for (const [wanted, texts] of Object.entries(table)) {
      for (const text of texts) {
        const got = await verdict(wrap(text), by);
        if (got !== wanted) wrong.push(`${text}: ${got}, not ${wanted}`);
      }
    }
    return wrong;
  }
  const child = (own, where = {}) => new Policy({ ...site, ...where, options: own }, async () => status, policy);
  return { ...place, site, policy, verdict, remedy, misjudged, child };
}

export const inBash = (line) => `Bash(${line})`;
