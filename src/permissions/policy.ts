import { realPath } from "../platform/paths.ts";
import { UsageError } from "../protocol/errors.ts";
import { type PermissionMode, toPermissionMode } from "../protocol/permission.ts";
import type { Destination, SandboxStatus } from "../protocol/shell.ts";
import type { Access } from "../protocol/tool.ts";
import { Approvals } from "./approvals.ts";
import { needsOf, networkNeed } from "./call-needs.ts";
import { type Finding, judge, restriction, type RuleSet } from "./judge.ts";
import { changesNothing, DEFAULT_MODE, MODES, narrower } from "./modes.ts";
import type { Need, Subject } from "./need.ts";
import { canonicalTool, splitRules } from "./rules/grammar.ts";
import { layerRules, readRules, type RuleBook, typedRules } from "./rules/rule-book.ts";
import { type Call, Rule, type RuleEntry } from "./rules/rule.ts";
import { suggestRule } from "./rules/suggest.ts";
import { fits, piecesOf } from "./rules/wildcard.ts";
import { type Ground, Territory } from "./territory.ts";

export interface PolicyGround extends Ground {
  options: Ground["options"] & {
    permissionMode?: PermissionMode;
    allowedTools?: string[];
    disallowedTools?: string[];
    tools?: string[];
    agent?: string;
    offline?: boolean;
  };
}

export type JudgedCall = Call & { access: readonly Access[] };

/** They only reach other tools, or carry the answer. */
const ALWAYS_OFFERED = /^(ToolSearch|ToolCall|StructuredOutput)$/;
/** Nobody reads more than this before agreeing. */
const MAX_SUGGESTED_RULES = 12;
const READ: Call = { name: "Read", input: {} };

/** The rules, the mode and the folders of one session. It judges calls, and asks nobody. */
export class Policy {
  readonly territory: Territory;
  readonly book: RuleBook;
  readonly approvals: Approvals;
  /** Allow rules that hold until the turn ends. */
  turnRules: RuleEntry[] = [];
  readonly #compiled = new WeakMap<RuleEntry, Rule>();
  readonly #standing: RuleSet;
  readonly #offered: string[][] | undefined;
  #mode: PermissionMode | undefined;

  constructor(
    readonly ground: PolicyGround,
    readonly sandboxStatus: () => Promise<SandboxStatus>,
    private readonly parent?: Policy,
  ) {
    const { options, config, cwd } = ground;
    this.territory = new Territory(ground, parent?.territory);
    this.approvals = parent?.approvals ?? new Approvals();
    const flags = [
      typedRules("deny", options.disallowedTools, parent ? "the agent's definition" : "--disallowedTools", cwd),
      typedRules("allow", parent ? [] : options.allowedTools, "--allowedTools", cwd),
    ];
    const layers = parent ? [] : config.layers.toReversed().flatMap((layer) => layerRules(layer, config.places));
    const { entries, problems } = readRules([...flags, ...layers]);
    // In a worktree the rules hold for the same names there, and what they restrict at their origin stays restricted.
    const origin = parent?.ground ?? config.places;
    const bases = new Map([[origin.cwd, cwd], [origin.root, ground.root]]);
    const rebased = (entry: RuleEntry): RuleEntry => ({ ...entry, base: bases.get(entry.base) ?? entry.base });
    this.book = { entries: [...entries, ...parent?.book.entries ?? []].map(rebased), problems };
    const atOrigin = parent ? [...parent.#standing.deny, ...parent.#standing.ask] : origin.cwd === cwd ? [] : entries
      .filter(({ verdict }) => verdict !== "allow")
      .map((entry) => new Rule(entry, { ...origin, workspace: [origin.root] }));
    const rules = [...this.book.entries.map((entry) => this.#rule(entry)), ...atOrigin];
    const having = (verdict: RuleEntry["verdict"]): Rule[] => rules.filter(({ entry }) => entry.verdict === verdict);
    this.#standing = { deny: having("deny"), ask: having("ask"), allow: having("allow") };

    const names = options.tools?.flatMap(splitRules).map((name) => canonicalTool(name.replace(/\(.*/s, "")));
    this.#offered = names?.includes("default") ? undefined : names?.flatMap(toolsMeant).map(piecesOf);
    if (parent) this.#mode = options.permissionMode;
    else this.setMode(options.permissionMode ?? configuredMode(ground));
  }

  get mode(): PermissionMode {
    const widest = this.parent?.mode;
    return widest ? narrower(widest, this.#mode ?? widest) : this.#mode ?? DEFAULT_MODE;
  }

  setMode(mode: PermissionMode): void {
    const { options, config: { settings } } = this.ground;
    if (mode === "dangerFullAccess" && (options.confined || settings.permissions?.disableBypassPermissionsMode)) {
      const cause = options.confined ? "for a tenant" : "by the setting permissions.disableBypassPermissionsMode";
      throw new UsageError(`The mode dangerFullAccess is turned off ${cause}.`);
    }
    this.#mode = mode;
  }

  get usesSandbox(): boolean {
    return this.mode !== "dangerFullAccess" && this.ground.config.settings.sandbox?.enabled !== false;
  }

  get denyRules(): readonly Rule[] {
    return this.#standing.deny;
  }

  offers(name: string): boolean {
    const isDenied = this.denyRules.some((rule) =>
      rule.entry.target.kind === "tool" && rule.matches({ type: "call" }, { name, input: {} })
    );
    // As in Claude Code, --tools chooses among the built-in tools, and an agent's list among all.
    const isExempt = ALWAYS_OFFERED.test(name) ||
      (name.startsWith("mcp__") && !this.parent && !this.ground.options.agent);
    const isChosen = isExempt || (this.#offered?.some((pieces) => fits(pieces, name)) ?? true);
    return isChosen && !isDenied && (this.parent?.offers(name) ?? true);
  }

  mayShow(path: string): boolean {
    const real = realPath(path);
    const need = { subject: { type: "read", path, real } } as const;
    if (restriction(this.denyRules, need, READ) || restriction(this.#standing.ask, need, READ)) return false;
    return this.territory.isShown(real) ||
      this.#judge([this.territory.need("read", path)], READ)[0]?.verdict === "allow";
  }

  async assess(call: JudgedCall): Promise<Finding[]> {
    const isOnPaths = ({ entry: { target } }: Rule): boolean => target.kind === "read" || target.kind === "write";
    const watchesPaths = this.#standing.deny.some(isOnPaths) || this.#standing.ask.some(isOnPaths);
    return this.#judge(await needsOf(call, this, watchesPaths), call);
  }

  assessReach(destination: Destination, call: Call): Finding[] {
    return this.#judge([networkNeed({ type: "reach", destination }, this)], call);
  }

  /** Whether any rule in a text matches the call, read as widely as a deny rule is. */
  async matches(rules: string, call: JudgedCall): Promise<boolean> {
    const { entries } = readRules([typedRules("deny", [rules], "", this.territory.root)]);
    const needs = await needsOf(call, this, true);
    return entries.some((entry) => needs.some(({ subject }) => this.#rule(entry).matches(subject, call)));
  }

  /** Whether the settings of the machine's owner name it in an allow rule. A tenant chooses its own flags. */
  settingsAllow(subject: Subject): boolean {
    return this.#standing.allow.some((rule) =>
      rule.entry.target.kind !== "tool" && rule.entry.source !== "--allowedTools" && rule.matches(subject, READ)
    );
  }

  /**
   * Whether a skill that the model chose may bring its allow rules. A mode that asks for each command, or a script's
   * list of allowed tools, must not be widened by the model, so there an allow rule has to name the skill.
   */
  letsSkillAllow(skill: string, args: string): boolean {
    if (!changesNothing(this.mode) && MODES[this.mode].command === "allow") return true;
    return this.#rules().allow.some((rule) =>
      rule.matches({ type: "call" }, { name: "Skill", input: { skill, args } })
    );
  }

  /** Allow rules that would settle these findings, or nothing if no rule can. */
  remedy(findings: readonly Finding[], call: Call): string[] | undefined {
    const rules: Rule[] = [];
    for (const { need, open } of findings) {
      const settles = (rule: Rule): boolean => rule.matches(need.subject, call) && rule.spellsOut(need);
      if (!open) return undefined;
      if (rules.some(settles)) continue;
      if (rules.length === MAX_SUGGESTED_RULES) return undefined;
      const texts = [suggestRule(need, call, this.territory) ?? ""];
      const [entry] = readRules([{ verdict: "allow", texts, source: "", base: this.territory.root }]).entries;
      if (!entry || !settles(this.#rule(entry))) return undefined;
      rules.push(this.#rule(entry));
    }
    return rules.map(({ entry }) => entry.text);
  }

  /** Stops following an allow rule of the settings, for the rest of the session. */
  dropAllowRule(text: string): void {
    this.#standing.allow = this.#standing.allow.filter(({ entry }) => entry.text !== text);
    this.book.entries = this.book.entries.filter((entry) => entry.verdict !== "allow" || entry.text !== text);
  }

  #judge(needs: readonly Need[], call: Call): Finding[] {
    const rules = this.#rules();
    return needs.map((need) => judge(need, call, rules, this.mode));
  }

  #rules(): RuleSet {
    const passing = [...this.#rulesOfTurn(), ...this.approvals.list().map(({ entry }) => entry)];
    return { ...this.#standing, allow: [...this.#standing.allow, ...passing.map((entry) => this.#rule(entry))] };
  }

  #rulesOfTurn(): RuleEntry[] {
    return this.parent ? [...this.parent.#rulesOfTurn(), ...this.turnRules] : this.turnRules;
  }

  #rule(entry: RuleEntry): Rule {
    return this.#compiled.getOrInsertComputed(entry, () => new Rule(entry, this.territory));
  }
}

export function configuredMode({ config }: Ground): PermissionMode {
  return toPermissionMode(config.settings.permissions?.defaultMode ?? "") ?? DEFAULT_MODE;
}

/** The tools that a name in a list of tools stands for. */
function toolsMeant(name: string): string[] {
  if (name === "Bash") return [name, "TaskOutput", "TaskStop"];
  if (name === "MultiEdit") return ["Edit"];
  return name.startsWith("mcp__") ? [name, `${name}__*`] : [name];
}
