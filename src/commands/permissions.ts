import { relative } from "node:path";
import { settingsFile } from "../config/sources.ts";
import type { Finding } from "../permissions/judge.ts";
import type { Verdict } from "../permissions/modes.ts";
import { Policy } from "../permissions/policy.ts";
import { sampleCall } from "../permissions/sample-call.ts";
import { removeRule } from "../permissions/saved-rules.ts";
import { shortPath } from "../platform/paths.ts";
import { plural } from "../platform/text.ts";
import type { CommandOutput } from "../protocol/client.ts";
import { UsageError } from "../protocol/errors.ts";
import { columns } from "./columns.ts";
import type { Command, CommandContext } from "./command.ts";
import { sandboxStatus } from "./sandbox-status.ts";

const STRICTEST_FIRST: Verdict[] = ["deny", "ask", "allow"];

export const permissionCommands: Command[] = [
  {
    name: "permissions list",
    summary: "show the mode, the rules and this session's approvals",
    isDefault: true,
    async run(context): Promise<CommandOutput> {
      const { mode, book: { entries, problems }, approvals: held } = policyOf(context);
      const { site } = context;
      const rules = STRICTEST_FIRST.flatMap((wanted) => entries.filter(({ verdict }) => verdict === wanted))
        .map(({ verdict, text: rule, source }) => ({ verdict, rule, source: shortPath(source, site) }));
      const approvals = held.list().map(({ entry, expiresAt }) => ({ rule: entry.text, expiresAt }));
      const waiting = site.config.trust.waiting().filter(({ what }) => what === "permissions.allow")
        .map(({ content, file }) => ({ rule: String(content), source: shortPath(file, site) }));
      const rows = [
        ...rules.map(({ verdict, rule, source }) => [verdict, source, rule]),
        ...approvals.map(({ rule, expiresAt }) => ["allow", lifetime(expiresAt), rule]),
        ...waiting.map(({ rule, source }) => ["untrusted", source, rule]),
        ...problems.map(({ text, source, problem }) => ["skipped", shortPath(source, site), `${text}: ${problem}`]),
      ];
      const text = `Mode: ${mode}\n${rows.length > 0 ? columns(rows) : "No rules."}`;
      return { data: { mode, rules, approvals, waiting, problems }, text };
    },
  },
  {
    name: "permissions explain",
    summary: "say what would happen to a call, and why",
    usage: "<call...>",
    async run(context, words): Promise<CommandOutput> {
      const policy = policyOf(context);
      const call = sampleCall(words.join(" "), policy.territory);
      const findings = call.destination ? policy.assessReach(call.destination, call) : await policy.assess(call);
      const verdict = STRICTEST_FIRST.find((wanted) => findings.some(({ verdict }) => verdict === wanted)) ?? "allow";
      const deciding = decidingFindings(findings, verdict);
      const isOffered = call.destination !== undefined || policy.offers(call.name) || verdict === "deny";
      const decision = !isOffered || (verdict === "ask" && policy.mode === "dontAsk") ? "deny" : verdict;
      const remedy = verdict === "allow" ? undefined : policy.remedy(deciding, call);
      const reasons = isOffered ? [...new Set(deciding.map(({ reason }) => reason))] : ["--tools leaves it out."];
      const { text: rule, source } = deciding.find((finding) => finding.rule)?.rule?.entry ?? {};
      const isConfined = decision !== "deny" && policy.usesSandbox && call.input.dangerouslyDisableSandbox === false;
      const lines = [
        ...reasons,
        ...remedy && isOffered ? [`To allow it, add: ${remedy.join(", ")}`] : [],
        ...isConfined ? ["It runs in the sandbox, where each new host that it reaches is decided apart."] : [],
      ];
      const text = [`${decision} (mode: ${policy.mode})`, ...lines.map((line) => `  ${line}`)].join("\n");
      return { data: { decision, mode: policy.mode, reasons, rule, source, remedy }, text };
    },
  },
  {
    name: "permissions revoke",
    summary: "take back an approval or a saved rule, or with no rule all of this session's approvals",
    usage: "[rule...]",
    async run(context, words): Promise<CommandOutput> {
      const { site, current } = context;
      const rule = words.length > 0 ? words.join(" ") : undefined;
      if (rule === undefined && !current) {
        throw new UsageError("Name the rule. To see them, run: sharpclaw permissions");
      }
      const file = settingsFile(site.config.places, "local");
      const wasSaved = rule !== undefined && !site.options.confined && await removeRule(rule, file);
      const other = policyOf(context).book.entries.find(({ verdict, text, source }) =>
        verdict === "allow" && text === rule && source !== relative(site.config.places.root, file)
      );
      const revoked = Math.max(current?.parts.guard.revoke(rule) ?? 0, Number(wasSaved));
      const rest = other
        ? ` ${shortPath(other.source, site)} allows it too. To end that for good, change it there.`
        : "";
      return { data: { revoked }, text: `Revoked ${plural(revoked, "rule")}.${rest}`, failed: revoked === 0 && !!rule };
    },
  },
];

function policyOf(context: CommandContext): Policy {
  return context.current?.parts.guard.policy ?? new Policy(context.site, () => sandboxStatus(context));
}

/** Of an allowed call, the rules that it rests on say more than the mode does. */
function decidingFindings(findings: readonly Finding[], verdict: Verdict): Finding[] {
  const same = findings.filter((finding) => finding.verdict === verdict);
  return verdict === "allow" && same.some(({ rule }) => rule) ? same.filter(({ rule }) => rule) : same;
}

function lifetime(expiresAt: number): string {
  return Number.isFinite(expiresAt) ? `for ${Math.ceil((expiresAt - Date.now()) / 60_000)} more min` : "saved";
}
