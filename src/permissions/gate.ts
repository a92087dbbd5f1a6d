import { errorMessage } from "../protocol/errors.ts";
import { type Emit, warningEvent } from "../protocol/event.ts";
import type { Advice, Authorization, Turn } from "../protocol/extension.ts";
import type { Display, JsonObject, Message } from "../protocol/message.ts";
import type { Model } from "../protocol/model.ts";
import type { Answer, Ask } from "../protocol/question.ts";
import { type Destination, destinationName } from "../protocol/shell.ts";
import { mayChange, type ToolUse } from "../protocol/tool.ts";
import { type Bench, decide, type Decision, type Matter } from "./arbiter.ts";
import type { Masker } from "./masker.ts";
import type { Policy } from "./policy.ts";
import type { Call } from "./rules/rule.ts";

export interface GateParts {
  policy: Policy;
  bench: Bench;
  masker: Masker;
  emit: Emit;
  ask: Ask;
  canAsk: boolean;
  askHook(input: JsonObject, signal?: AbortSignal): Promise<Answer | undefined>;
  classifierModel(): Promise<Model>;
  /** The main conversation. A subagent's own prompt is a model's words, not the user's. */
  userHistory(): readonly Message[];
}

interface Request extends Call {
  callId: string;
  title: string;
  preview?(): Promise<Display | undefined>;
}

/** Decides each call and each connection of a session, and logs the decision. */
export class Gate {
  /** Calls that come back as the user or a hook edited them, and who did. */
  readonly #edited = new Map<string, Decision["by"]>();
  /** By call and destination, since one command opens many connections. */
  readonly #reached = new Map<string, Promise<boolean>>();
  #lastCommand: Request | undefined;

  constructor(private readonly parts: GateParts) {}

  async authorize(use: ToolUse, advice: Advice | undefined, turn: Turn): Promise<Authorization> {
    const decision = this.#objection(use) ?? await this.#decideUse(use, advice, turn);
    if (decision.allowed && decision.edited) {
      this.#edited.set(use.callId, decision.by);
      return { allowed: true, input: decision.edited };
    }
    if (use.access.some(({ kind }) => kind === "exec")) this.#lastCommand = use;
    if (!turn.signal.aborted) this.#log(use, decision, turn.emit);
    return decision.allowed ? { allowed: true } : { allowed: false, reason: `Denied: ${decision.reason}` };
  }

  mayReach(destination: Destination, { callId, signal }: { callId: string; signal?: AbortSignal }): Promise<boolean> {
    const name = destinationName(destination);
    const key = `${callId} ${name}`;
    const known = this.#reached.get(key);
    if (known) return known;
    const { policy, bench, emit } = this.parts;
    const command = this.#lastCommand?.callId === callId ? this.#lastCommand.input.command : undefined;
    const request = { callId, name: "Network", title: name, input: { ...destination, command } };
    const matter = this.#matter(request, () => policy.assessReach(destination, request), { emit, signal });
    const allowed = decide(matter, policy, bench).then((decision) => {
      this.#log(request, decision, emit);
      return decision.allowed;
    });
    this.#reached.set(key, allowed);
    return allowed;
  }

  /** Makes running commands ask again, after the mode has changed or an approval was taken back. */
  forgetConnections(): void {
    this.#reached.clear();
  }

  #objection({ name, input, access }: ToolUse): Decision | undefined {
    const { policy, masker } = this.parts;
    if (!policy.offers(name)) return { allowed: false, by: "rule", reason: `${name} is turned off in this session.` };
    const mask = mayChange(access) ? masker.maskIn(JSON.stringify(input)) : undefined;
    if (mask === undefined) return undefined;
    const reason = `${mask} stands for a secret that you cannot see, and must not be written in its place. ` +
      "Use Edit on the text around it, or refer to the variable by name.";
    return { allowed: false, by: "mode", reason };
  }

  #decideUse(use: ToolUse, advice: Advice | undefined, turn: Turn): Promise<Decision> {
    const { policy, bench } = this.parts;
    const editor = this.#edited.get(use.callId);
    this.#edited.delete(use.callId);
    const matter = { ...this.#matter(use, () => policy.assess(use), turn), advice };
    if (editor === undefined) return decide(matter, policy, bench);
    // Whoever edited the call has approved it as edited. What is denied stays denied.
    const approve = async (): Promise<Answer> => ({ allow: true });
    const again = editor === "user"
      ? {
        askHook: async (): Promise<undefined> => undefined,
        classify: async (): Promise<undefined> => undefined,
        askUser: approve,
      }
      : { askHook: approve };
    return decide({ ...matter, ...again }, policy, bench).then((decision) =>
      decision.allowed ? { ...decision, by: editor } : decision
    );
  }

  #matter(request: Request, assess: Matter["assess"], { emit, signal }: { emit: Emit; signal?: AbortSignal }): Matter {
    const { masker, ask, canAsk, askHook, classifierModel, userHistory } = this.parts;
    const { callId, name: tool, input, title } = request;
    return {
      call: request,
      assess,
      askHook: () => askHook({ tool_name: tool, tool_input: input }, signal),
      async classify(reason: string): ReturnType<Matter["classify"]> {
        const { classify } = await import("./classifier.ts");
        try {
          const channel = { emit, signal: signal ?? new AbortController().signal };
          return await classify(await classifierModel(), { call: request, reason, messages: userHistory() }, channel);
        } catch (error) {
          const text = `The classifier gave no answer: ${errorMessage(error)}`;
          if (!signal?.aborted) emit(warningEvent(text));
        }
      },
      async askUser(reason: string, rule?: string): Promise<Answer | undefined> {
        if (!canAsk) return undefined;
        // A call that cannot be previewed will fail when it runs, and say why then.
        const shown = await request.preview?.().catch(() => undefined);
        const preview = shown && masker.maskDisplay(shown);
        return ask({ kind: "approval", callId, tool, input, title, reason, preview, rule }, signal);
      },
    };
  }

  #log({ callId, name: tool, input }: Request, { allowed, by, reason, rule }: Decision, emit: Emit): void {
    emit({ type: "decision", callId, tool, allowed, by, reason, ...!allowed && { input, rule } });
  }
}
