import { rmSync } from "node:fs";
import { join, relative } from "node:path";
import { quote } from "shell-quote";
import { kindOf, readText } from "../../platform/files.ts";
import { oneLine } from "../../platform/text.ts";
import { type Halt, noteEvent } from "../../protocol/event.ts";
import type { Turn } from "../../protocol/extension.ts";
import { shortId } from "../../protocol/message.ts";
import type { CommandResult, RunCommand } from "../../protocol/shell.ts";
import type { VerificationEvent } from "../../protocol/workspace.ts";
import type { Copy } from "../checkpoints/copy.ts";
import type { TurnChanges } from "../turn-changes.ts";
import { detectChecks } from "./detect-checks.ts";
import { newProblems, relevantPart, whyNotRun } from "./diagnostics.ts";
import type { Check } from "./toolchains.ts";

const MAX_REPAIRS = 3;
const SCRATCH = `scratch=$(mktemp -d) || exit 126; trap 'rm -rf "$scratch"' EXIT`;
/** Follows the path of the copy, with which a run on it starts. */
const COPY_MARK = " is the copy.";

export interface VerifierOptions {
  changes: TurnChanges;
  root: string;
  /** The check that the user named, and where it runs. One named for this run also follows what may be no change. */
  named?: { command: string; cwd: string; isForThisRun: boolean };
  timeoutMs: number;
  run: RunCommand;
  /** Why a project's own programs may not run unasked, if that is so. */
  whyNotUnasked(): Promise<string | undefined>;
  /** A folder that commands can read. */
  outputFolder: string;
  mayShow(path: string): boolean;
  warn(text: string): void;
}

type Result = Omit<VerificationEvent, "type">;

/** Checks one turn's work each time the model stops, and sends failures back. */
export class Verifier {
  #repairs = 0;
  #hasFailed = false;
  #checkedAt = 0;
  /** What each detected check printed on the files as the turn found them. Nothing, if it passed or could not tell. */
  readonly #baselines = new Map<string, string | undefined>();

  constructor(private readonly options: VerifierOptions) {}

  async beforeStop(turn: Turn): Promise<{ goOn?: boolean; halt?: Halt } | undefined> {
    const { changes, named, root } = this.options;
    // A Stop hook may have run since the last look.
    changes.checkpoint?.mayHaveChanged();
    if (changes.touches === this.#checkedAt && !this.#hasFailed) return undefined;
    this.#checkedAt = changes.touches;
    const { paths, more } = await changes.soFar();
    const results: Result[] = [];
    if (!named) {
      for (const check of detectChecks(root, paths)) results.push(await this.#runDetected(check, turn.signal));
    } else if (paths.length > 0 || more || this.#hasFailed || (named.isForThisRun && changes.ranCommand)) {
      results.push(await this.#runNamed(named, turn.signal));
    }
    if (results.length > 0) changes.checkpoint?.mayHaveChanged();
    else if (this.#hasFailed) results.push({ command: "the project's check", status: "skipped" });

    // The last event stands for the turn, so failures come last.
    const { failed = [], others = [] } = Object.groupBy(
      results,
      ({ status }) => status === "failed" ? status : "others",
    );
    for (const result of [...others, ...failed]) turn.emit({ type: "verification", ...result });
    this.#hasFailed = failed.length > 0;
    if (!this.#hasFailed) return undefined;
    const report = failed.map(({ command, output }) => `The check \`${command}\` failed:\n${output}`).join("\n\n");
    if (this.#repairs++ >= MAX_REPAIRS) {
      return { halt: { reason: "unverified", message: `${MAX_REPAIRS} repairs were not enough. ${report}` } };
    }
    const note = `${report}\n\nFix the cause without weakening the check, then give your whole final answer again.`;
    turn.emit(noteEvent(note));
    return { goOn: true };
  }

  async #runNamed({ command, cwd }: { command: string; cwd: string }, signal: AbortSignal): Promise<Result> {
    const { code, output, timedOut } = await this.#run(command, cwd, signal);
    if (code === 0 && !timedOut) return { command, status: "passed" };
    const ending = timedOut ? `Stopped after ${this.options.timeoutMs / 1000} seconds.` : `Exit code ${code}.`;
    return { command, status: "failed", output: `${relevantPart(output)}\n${ending}`.trim() };
  }

  async #runDetected(check: Check, signal: AbortSignal): Promise<Result> {
    const { root, warn, whyNotUnasked } = this.options;
    const command = check.cwd === root ? check.name : `${check.name} in ${relative(root, check.cwd)}`;
    const skip = (reason: string | undefined): Result => {
      warn(`Skipped the check ${command}: ${oneLine(reason ?? "", 200)}`);
      return { command, status: "skipped", output: reason };
    };
    const refusal = await whyNotUnasked();
    if (refusal) return skip(refusal);
    const result = check.builds
      ? await this.#runOnCopy(check, "now", signal)
      : await this.#run(`${SCRATCH}; ${check.script(check.files)}`, check.cwd, signal);
    if (!result) return skip("it needs a copy of the workspace, and none could be made");
    if (result.code === 0 && !result.timedOut) return { command, status: "passed" };
    const obstacle = whyNotRun(result, check.missing);
    if (obstacle) return skip(obstacle);

    const key = `${command} ${check.files}`;
    if (!this.#baselines.has(key)) {
      const earlier = await this.#runOnCopy(check, "before", signal);
      this.#baselines.set(key, earlier?.code === 0 ? undefined : earlier?.output);
    }
    const before = this.#baselines.get(key);
    if (before === undefined) return { command, status: "failed", output: relevantPart(result.output) };
    const added = newProblems(result.output, before);
    if (added.length > 0) {
      const output = `${relevantPart(added.join("\n"))}\n(Errors that were there before this turn are left out.)`;
      return { command, status: "failed", output };
    }
    warn(`The check ${command} fails, and failed the same way before this turn.`);
    return { command, status: "already-failing", output: relevantPart(result.output) };
  }

  /** The output names files as a run in the workspace would. */
  async #runOnCopy(check: Check, when: Copy["when"], signal: AbortSignal): Promise<CommandResult | undefined> {
    const { changes, root, outputFolder, mayShow } = this.options;
    if (!changes.checkpoint || !changes.mayScan(root)) return undefined;
    const folder = join(outputFolder, `copy-${shortId()}`);
    try {
      await (await import("../checkpoints/copy.ts")).copyWorkspace(changes.checkpoint, { folder, when, mayShow });
      const inside = relative(root, check.cwd);
      const script = check.script(check.files.filter((file) => kindOf(join(folder, inside, file))));
      if (!script || !kindOf(join(folder, inside))) return undefined;
      const result = await this.#run(
        `${SCRATCH}; cp -pRP ${quote([folder])} "$scratch/copy" && cd "$scratch/copy" && ` +
          `printf '%s${COPY_MARK}' "$(pwd -P)" && cd ${quote([`./${inside}`])} && { ${script}\n}`,
        root,
        signal,
      );
      const [copy = "", printed] = result.output.split(COPY_MARK);
      if (printed === undefined) return undefined;
      const toPackages = new RegExp(`${RegExp.escape(relative(join(copy, inside), root))}/[^\\s(:]*`, "g");
      const output = printed.replace(toPackages, (path) => relative(check.cwd, join(copy, inside, path)));
      return { ...result, output: output.replaceAll(copy, root) };
    } catch {
      signal.throwIfAborted();
      return undefined;
    } finally {
      rmSync(folder, { recursive: true, force: true });
    }
  }

  async #run(command: string, cwd: string, signal: AbortSignal): Promise<CommandResult> {
    const result = await this.options.run(command, {
      cwd,
      timeoutMs: this.options.timeoutMs,
      signal,
    });
    signal.throwIfAborted();
    return { ...result, output: (result.file && readText(result.file)) ?? result.output };
  }
}
