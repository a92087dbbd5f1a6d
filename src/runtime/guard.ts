import { type Bench, SESSION_SOURCE } from "../permissions/arbiter.ts";
import { commandEnvironment, NO_CALLS_HOME, providerKeys } from "../permissions/environment.ts";
import { Gate } from "../permissions/gate.ts";
import { Masker } from "../permissions/masker.ts";
import { modeNotes } from "../permissions/mode-notes.ts";
import { changesNothing, DEFAULT_MODE } from "../permissions/modes.ts";
import { configuredMode, Policy } from "../permissions/policy.ts";
import { readRules, typedRules } from "../permissions/rules/rule-book.ts";
import { toSandboxPolicy } from "../permissions/sandbox-policy.ts";
import { once } from "../platform/once.ts";
import { Queue } from "../platform/queue.ts";
import { errorMessage } from "../protocol/errors.ts";
import { warningEvent } from "../protocol/event.ts";
import type { Authorize, Extension } from "../protocol/extension.ts";
import { type Message, textOf } from "../protocol/message.ts";
import type { PermissionMode } from "../protocol/permission.ts";
import type { Destination, SandboxPolicy, SandboxStatus } from "../protocol/shell.ts";
import type { Access, Effects, ToolUse } from "../protocol/tool.ts";
import type { Hooks } from "./hooks.ts";
import type { Models } from "./models.ts";
import type { Scope } from "./scope.ts";

export interface Guard {
  authorize: Authorize;
  /** Masks secrets in tool output, and tells the model when the mode changes. */
  extension: Extension;
  mode(): PermissionMode;
  setMode(mode: PermissionMode): void;
  /** Leaves plan mode for the mode that held before it, or else the default. */
  approvePlan(): void;
  /** False for a tool that is wholly denied, or left out by `--tools`. */
  offers(tool: string): boolean;
  /** Whether a file that a search found, or that memory or a skill names, is free of deny rules and is no secret. */
  mayShow(path: string): boolean;
  /** Whether any of the rules in a text, such as a hook's `if`, matches a call. */
  matches(rules: string, use: ToolUse): Promise<boolean>;
  /** What a command is seen to do to files. */
  effectsOf(access: Access & { kind: "exec" }): Promise<Effects>;
  /** Text with the known secrets masked. */
  mask(text: string): string;
  /** Lets file tools use a folder of the session's own without asking, such as a skill's or the agent's notes. */
  openFolder(folder: string, access: "read" | "write"): void;
  /** Adds allow rules until the turn ends, as a skill's `allowed-tools` does. */
  allowForTurn(rules: string[], source: string): void;
  afterTurn(): void;
  /** The same object for as long as nothing in it changes. */
  sandboxPolicy(): SandboxPolicy;
  /** Decides, asking if need be, whether a command may reach something outside the sandbox. */
  mayReach(destination: Destination, call: { callId: string; signal?: AbortSignal }): Promise<boolean>;
  /** Takes back one approval or allow rule, or else all approvals. Returns how many approvals went. */
  revoke(rule?: string): number;
  policy: Policy;
  /** What subagents have in common with it. */
  shared: Shared;
}

interface Shared {
  bench: Bench;
  masker: Masker;
  keys(): Record<string, string>;
  userHistory(): readonly Message[];
}

const APPROVAL_MINUTES = 120;

/** A subagent's guard has its parent's rules and approvals. Its own options can only take rights away. */
export function wireGuard(
  scope: Scope,
  { models, hooks, sandboxStatus }: { models: Models; hooks: Hooks; sandboxStatus(): Promise<SandboxStatus> },
  parent?: Guard,
): Guard {
  const { emit, ask, canAsk, config: { settings } } = scope;
  const policy = new Policy(scope, sandboxStatus, parent?.policy);
  const shared = parent?.shared ?? share(scope, policy);
  const { masker } = shared;
  const gate = new Gate({
    ...{ ...shared, policy, emit, ask, canAsk },
    askHook: async (input, signal) => (await hooks.fire("PermissionRequest", input, signal)).answer,
    classifierModel: () => models.resolve(settings.permissions?.classifierModel ?? "inherit"),
  });
  const warnOfRules = once(() => {
    for (const { verdict, text, source, problem } of policy.book.problems) {
      // A rule of the settings that allows nothing does no harm, so only `sharpclaw permissions` lists those.
      if (verdict === "allow" && !source.startsWith("--")) continue;
      emit(warningEvent(`Skipped the ${verdict} rule ${text} in ${source}: ${problem}.`));
    }
  });
  // A subagent has no plan to offer.
  const notes = modeNotes(() => parent && policy.mode === "plan" ? "readOnly" : policy.mode);
  const openOutputs = once(() => policy.territory.open(scope.outputFolder, "read"));
  let beforePlan = changesNothing(configuredMode(scope)) ? DEFAULT_MODE : configuredMode(scope);
  let sandbox: { key: unknown[]; policy: SandboxPolicy } | undefined;

  function setMode(mode: PermissionMode): void {
    if (mode === "plan" && !changesNothing(policy.mode)) beforePlan = policy.mode;
    policy.setMode(mode);
    gate.forgetConnections();
  }

  function sandboxPolicy(): SandboxPolicy {
    openOutputs();
    const fromHooks = hooks.commandEnv();
    const key = [policy.mode, policy.territory.opened.length, policy.territory.kept(), fromHooks];
    if (sandbox && Bun.deepEquals(key, sandbox.key)) return sandbox.policy;
    const variables = { ...NO_CALLS_HOME, ...scope.env, ...settings.env, ...fromHooks };
    const env = commandEnvironment(variables, shared.keys(), Boolean(scope.options.confined));
    sandbox = { key, policy: toSandboxPolicy(policy, env) };
    return sandbox.policy;
  }

  const learnSecrets = ({ access }: ToolUse, printed: string = ""): void => {
    for (const each of access) {
      if (each.kind === "exec") masker.refresh(`${each.command}\n${printed}`, each.cwd);
      else if ("path" in each && each.path.includes(".env")) masker.refresh(each.path);
    }
  };

  return {
    policy,
    shared,
    setMode,
    sandboxPolicy,
    authorize: (use, advice, turn) => (openOutputs(), gate.authorize(use, advice, turn)),
    extension: {
      name: "guard",
      beforeRun: () => (warnOfRules(), notes.beforeRun()),
      beforeModel: notes.beforeModel,
      beforeTool: (use) => learnSecrets(use),
      afterTool: (use, output) => (learnSecrets(use, textOf(output.content)), masker.maskOutput(output)),
    },
    mode: () => policy.mode,
    approvePlan: () => void (policy.mode === "plan" && setMode(beforePlan)),
    offers: (tool) => policy.offers(tool),
    mayShow: (path) => (openOutputs(), policy.mayShow(path)),
    matches: (rules, use) => policy.matches(rules, use),
    effectsOf: async (access) => (await import("../permissions/shell/effects.ts")).effectsOf(access, scope.userHome),
    mask: (text) => masker.mask(text),
    openFolder: (folder, access) => policy.territory.open(folder, access),
    allowForTurn(rules: string[], source: string): void {
      policy.turnRules.push(...readRules([typedRules("allow", rules, source, scope.root)]).entries);
    },
    afterTurn: () => void (policy.turnRules = []),
    mayReach: (destination, call) => gate.mayReach(destination, call),
    revoke(rule?: string): number {
      if (rule !== undefined) policy.dropAllowRule(rule);
      gate.forgetConnections();
      return policy.approvals.revoke(rule);
    },
  };
}

function share(scope: Scope, { approvals, territory }: Policy): Shared {
  const { options, env, root, config: { settings, trust, places } } = scope;
  const keys = once(() => providerKeys(env, settings));

  async function remember(rules: string[], how: "session" | "always"): Promise<void> {
    const saves = how === "always" && !options.confined;
    const minutes = saves ? Infinity : settings.permissions?.approvalMinutes ?? APPROVAL_MINUTES;
    approvals.add(rules, SESSION_SOURCE, root, minutes);
    try {
      if (saves) await (await import("../permissions/saved-rules.ts")).saveRules(rules, places, trust);
    } catch (error) {
      scope.warn(`The rule holds for this session, but was not saved: ${errorMessage(error)}`);
    }
  }

  const { autoApprove = [], autoApproveBudget: budget = Infinity } = options;
  return {
    bench: { autoApprove, budget, queue: new Queue(), remember },
    masker: new Masker({ ...env, ...settings.env }, keys, [scope.cwd, ...territory.workspace, places.root]),
    keys,
    userHistory: () => scope.state.messages,
  };
}
