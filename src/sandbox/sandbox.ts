import { mkdtempSync, realpathSync } from "node:fs";
import { join } from "node:path";
import type { Env } from "../platform/env.ts";
import { kindOf, makePrivateFolder } from "../platform/files.ts";
import type { CommandRequest, Destination, RunningCommand, SandboxPolicy, SandboxStatus } from "../protocol/shell.ts";
import type { BackendName } from "./backends/backend.ts";
import { type Chosen, Confinements, NoSandbox } from "./confinements.ts";
import { Enclosure } from "./enclosure.ts";
import { confinedEnvironment, type Environment, javaTemp, UNATTENDED } from "./environment.ts";
import { helperFiles, supervisorCommand } from "./helper/command-line.ts";
import { Gate } from "./network/gate.ts";
import type { Proxy } from "./network/proxy.ts";
import { type Plan, planFor } from "./plan.ts";
import { type Hold, Repairs } from "./repair/repairs.ts";
import { runConfined } from "./run-confined.ts";
import { removeTemp } from "./scratch.ts";
import { statOf, whileSame } from "./stamps.ts";

export interface SandboxOptions {
  root: string;
  userHome: string;
  /** The user's own environment. */
  env: Env;
  backend?: BackendName;
  /** Holds the package caches of this project's commands. */
  cacheFolder: string;
  /** Where files are kept that a repair replaced. */
  asideFolder: string;
  /** Tells the user of a repair. */
  report(text: string): void;
}

/** The rights of whoever starts a command: the session, or one of its subagents. */
export interface Rights {
  policy: SandboxPolicy;
  mayReach(destination: Destination, call: CommandRequest["call"]): Promise<boolean>;
}

interface Confined {
  enclosure: Enclosure;
  status: SandboxStatus;
  hold(): Promise<Hold>;
}

/** Runs the commands of one session. They share a temporary folder and reach one another's servers. */
export class Sandbox {
  readonly temp: string;
  readonly repairs: Repairs;
  readonly #gate = new Gate();
  readonly #confinements: Confinements;
  readonly #plans = new WeakMap<SandboxPolicy, Plan>();
  readonly #statuses = new WeakMap<SandboxPolicy, SandboxStatus>();
  readonly #scriptsRun = new Set<string>();
  readonly #running = new Set<Promise<void>>();
  #proxy: Promise<Proxy> | undefined;
  #unconfined: Enclosure | undefined;
  #safePath = "";

  constructor(private readonly options: SandboxOptions) {
    const { env, backend } = options;
    const base = env.TMPDIR && kindOf(env.TMPDIR) === "folder" ? env.TMPDIR : "/tmp";
    this.temp = realpathSync(mkdtempSync(join(base, "sharpclaw-")));
    this.#confinements = new Confinements(backend);
    this.repairs = new Repairs({
      ...options,
      temp: this.temp,
      env: () => ({ ...env, PATH: this.#safePath }),
    });
  }

  async status(policy: SandboxPolicy): Promise<SandboxStatus> {
    if (!policy.enabled) return { backend: "none", caveat: "The sandbox is turned off." };
    const known = this.#statuses.get(policy);
    // Without a gap, only Landlock can come to have one through a new file.
    if (known && !known.gap && known.backend !== "landlock") return known;
    try {
      return (await this.#confine(policy)).status;
    } catch (error) {
      if (error instanceof NoSandbox) return { backend: "none", caveat: error.message };
      throw error;
    }
  }

  /** Where no sandbox works, a command runs without one only if it was judged, which then includes asking. */
  async start(request: CommandRequest, rights: Rights): Promise<RunningCommand> {
    const { policy } = rights;
    if (!policy.enabled || request.leavesSandbox) return this.#startUnconfined(request, policy);
    const confined = await this.#confine(policy, request.command).catch((error) => {
      if (!(error instanceof NoSandbox)) throw error;
      if (!request.wasJudged) throw refusal(error.message);
    });
    if (!confined) return this.#startUnconfined(request, policy);
    const { enclosure, status } = confined;
    if (status.gap && !request.wasJudged) throw refusal(status.gap);
    const env = await this.#environment(enclosure, request.command, policy);
    const hold = await confined.hold();
    const mayReach = async (destination: Destination, signal: AbortSignal): Promise<boolean> => {
      const isAllowed = await rights.mayReach(destination, { callId: request.call.callId, signal });
      if (isAllowed) await this.repairs.acceptOwnSettings();
      return isAllowed;
    };
    const running = runConfined(request, { enclosure, env, hold, gate: this.#gate, mayReach });
    this.#running.add(running.gone);
    void running.gone.then(() => this.#running.delete(running.gone));
    return running;
  }

  /** Where a file really is that commands see under a /tmp of their own. Nothing if the path means the same outside. */
  behindTmp(path: string): string | undefined {
    if (this.#confinements.chosen?.name !== "bubblewrap" || !path.startsWith("/tmp/")) return undefined;
    const real = join(this.temp, path.slice("/tmp/".length));
    const stats = statOf(real);
    // What is mounted below /tmp, such as a workspace, leaves an empty file or folder of its name there.
    return stats && (!statOf(path) || (stats.isFile() && stats.size > 0)) ? real : undefined;
  }

  async close(): Promise<void> {
    await Promise.all([this.#confinements.close(), this.#unconfined?.close()]);
    await Promise.all(this.#running);
    await this.repairs.close();
    (await this.#proxy)?.close();
    removeTemp(this.temp, this.#safePath);
  }

  #planOf(policy: SandboxPolicy): Plan {
    const plan = this.#plans.getOrInsertComputed(
      policy,
      () => planFor(policy, this.options.root, this.#cacheFolderOf(policy)),
    );
    this.#safePath = plan.safePath;
    return plan;
  }

  /** Where nothing may change, nothing is cached beyond the session. */
  #cacheFolderOf({ writable }: SandboxPolicy): string {
    return writable.length > 0 ? this.options.cacheFolder : join(this.temp, ".cache");
  }

  async #confine(policy: SandboxPolicy, command: string = ""): Promise<Confined> {
    const plan = this.#planOf(policy);
    const { temp, options: { root, userHome } } = this;
    const cacheFolder = this.#cacheFolderOf(policy);
    if (policy.writable.length > 0 && !kindOf(cacheFolder)) makePrivateFolder(cacheFolder);
    const git = await this.repairs.survey(policy, command);
    const found = plan.findHidden();
    const { enclosure, caveat, gap = found.gap } = await this.#confinements.get(plan.key, {
      lists: {
        writable: [...policy.writable, ...git.writable, temp, ...policy.writable.length > 0 ? [cacheFolder] : []],
        readOnly: [...policy.readOnly, ...git.readOnly],
        hidden: [...policy.hidden, ...found.paths.filter((path) => !policy.visible.includes(path))],
        visible: [...policy.visible, ...helperFiles()],
      },
      temp,
      argv: supervisorCommand(plan.bash, temp),
      gate: this.#gate,
      safePath: plan.safePath,
      needed: [root, userHome, ...plan.searchPath],
    });
    const { name, backend } = this.#confinements.chosen as Chosen;
    const status = { backend: name, caveat, gap };
    this.#statuses.set(policy, status);
    return { enclosure, status, hold: () => git.hold(backend.guardsInside) };
  }

  readonly #variables = whileSame((user: Environment, caches: Environment): Environment => ({
    ...user,
    ...UNATTENDED,
    ...confinedEnvironment(this.temp, this.#gate.proxyPort),
    ...this.#confinements.chosen?.name === "bubblewrap" ? {} : javaTemp(this.temp, user),
    ...caches,
  }));

  async #environment(enclosure: Enclosure, command: string, policy: SandboxPolicy): Promise<Environment> {
    this.#proxy ??= import("./network/proxy.ts").then(({ startProxy }) => startProxy(this.#gate, this.options.env));
    this.#gate.proxyPort = (await this.#proxy).port;
    const caches = this.#planOf(policy).caches(command);
    const env = this.#variables(policy.env, caches.env);
    for (const script of caches.scripts) {
      const key = `${env.XDG_CACHE_HOME}\0${script.command}`;
      if (this.#scriptsRun.has(key)) continue;
      this.#scriptsRun.add(key);
      const scriptEnv = { ...env, ...script.env, PATH: this.#safePath };
      await enclosure.run({ command: script.command, cwd: "/", env: scriptEnv }, () => {}).gone;
    }
    return env;
  }

  async #startUnconfined({ command, cwd, onOutput }: CommandRequest, policy: SandboxPolicy): Promise<RunningCommand> {
    if (!this.#unconfined?.isOpen) {
      const argv = supervisorCommand(this.#planOf(policy).bash, this.temp);
      this.#unconfined = new Enclosure(process.platform === "linux" ? { argv } : argv);
    }
    const enclosure = this.#unconfined;
    await enclosure.started();
    return enclosure.run({ command, cwd, env: { ...policy.env, ...UNATTENDED } }, onOutput);
  }
}

function refusal(why: string): Error {
  return new Error(`A command was not run. ${why} Only --permission-mode dangerFullAccess runs it unasked.`);
}
