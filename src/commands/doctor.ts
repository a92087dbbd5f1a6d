import { accessSync, constants, statfsSync, statSync } from "node:fs";
import { kindOf } from "../platform/files.ts";
import { tryGit } from "../platform/git.ts";
import { ancestors } from "../platform/paths.ts";
import { plural } from "../platform/text.ts";
import type { CommandOutput } from "../protocol/client.ts";
import { errorMessage } from "../protocol/errors.ts";
import { REPLAY } from "../providers/naming.ts";
import { Router } from "../providers/router.ts";
import { survey } from "../providers/survey.ts";
import { routingOf } from "../runtime/models.ts";
import { libraryOf } from "../runtime/storage.ts";
import { columns } from "./columns.ts";
import type { CommandContext } from "./command.ts";
import { sandboxStatus } from "./sandbox-status.ts";

const CRAMPED_WINDOW = 8192;
const LOW_DISK_BYTES = 200e6;

interface Verdict {
  /** `off` is something that is not set up, and need not be. */
  status: "ok" | "off" | "warn" | "fail";
  /** What was found and, if it is wrong, how to fix it. */
  detail: string;
}

export type Check = Verdict & { name: string };

const CHECKS: Record<string, (context: CommandContext) => Promise<(Verdict & { name?: string })[]>> = {
  settings: checkSettings,
  model: checkModel,
  servers: checkServers,
  sandbox: checkSandbox,
  git: checkGit,
  store: checkStore,
};

export async function doctor(context: CommandContext): Promise<CommandOutput<Check[]>> {
  const groups = await Promise.all(
    Object.entries(CHECKS).map(async ([name, check]) => {
      const verdicts = await check(context).catch((
        error,
      ): Verdict[] => [{ status: "fail", detail: errorMessage(error) }]);
      return verdicts.map((verdict) => ({ name, ...verdict }));
    }),
  );
  const data = groups.flat();
  const rows = data.flatMap(({ status, name, detail }) =>
    detail.split("\n").map((line, index) => index === 0 ? [status, name, line] : ["", "", line.trim()])
  );
  return { data, text: columns(rows), failed: data.some(({ status }) => status === "fail") };
}

async function checkSettings({ site: { config } }: CommandContext): Promise<Verdict[]> {
  if (config.warnings.length > 0) return config.warnings.map((detail) => ({ status: "warn", detail }));
  return [{ status: "ok", detail: config.layers.map(({ file }) => file).join(", ") || "none, so the defaults hold" }];
}

async function checkModel({ site }: CommandContext): Promise<Verdict[]> {
  const router = new Router(routingOf(site));
  const address = router.chosen(site.options.model);
  const { model: { id, window } } = await router.open(address);
  const found = `${id}, with a window of ${window.toLocaleString("en")} tokens`;
  if (window < CRAMPED_WINDOW) {
    return [{
      status: "warn",
      detail: `${found}. That is little room: serve it with a larger one, or choose another.`,
    }];
  }
  if (address.provider !== REPLAY && (await router.target(address)).tools === false) {
    const detail =
      `${found}. It has no tool support, so it calls tools through text. To try it, run: sharpclaw models test`;
    return [{ status: "warn", detail }];
  }
  return [{ status: "ok", detail: found }];
}

async function checkServers({ site }: CommandContext): Promise<Check[]> {
  const routing = routingOf(site);
  const inUse = await Promise.try(() => new Router(routing).chosen(site.options.model).provider).catch(() => "");
  return (await survey(routing)).map(({ name, address, health, problem, models }): Check => {
    if (health === "offline") return { name, status: "off", detail: "not asked, because of --offline" };
    if (health === "unlisted") return { name, status: "warn", detail: `${address} lists no models. Check its path.` };
    if (!problem) return { name, status: "ok", detail: `${address} has ${plural(models.length, "model")}` };
    const isSetUp = Object.hasOwn(routing.settings.profiles ?? {}, name) ||
      !(health === "no key" || (health === "down" && name === "ollama"));
    return { name, status: name === inUse ? "fail" : isSetUp ? "warn" : "off", detail: problem };
  });
}

async function checkSandbox(context: CommandContext): Promise<Verdict[]> {
  const { backend, caveat, gap } = await sandboxStatus(context);
  const remarks = [caveat, gap].filter(Boolean);
  if (backend !== "none" && remarks.length === 0) return [{ status: "ok", detail: backend }];
  const state = backend === "none" ? "none, so every command asks first" : backend;
  const lacksBubblewrap = process.platform === "linux" && backend !== "bubblewrap";
  const fix = lacksBubblewrap ? ["Install bubblewrap, and allow it user namespaces: sudo apt install bubblewrap"] : [];
  return [{ status: "warn", detail: [state, ...remarks, ...fix].join("\n") }];
}

async function checkGit({ site }: CommandContext): Promise<Verdict[]> {
  const version = await tryGit(["--version"], site);
  if (version.code !== 0) {
    return [{ status: "warn", detail: "git does not run, and undo and worktrees need it. Install git." }];
  }
  const { code, stderr } = await tryGit(["rev-parse", "--git-dir"], site);
  if (code !== 0 && !stderr.includes("not a git repository")) return [{ status: "warn", detail: stderr.trim() }];
  return [{ status: "ok", detail: version.stdout.toString().trim() + (code === 0 ? "" : ", outside a repository") }];
}

async function checkStore({ site }: CommandContext): Promise<Verdict[]> {
  const { storageRoot } = site;
  const folder = ancestors(storageRoot).find((path) => kindOf(path)) ?? "/";
  try {
    accessSync(`${folder}/.`, constants.W_OK | constants.X_OK);
  } catch {
    const detail = `${folder} is not a folder that can be written. Change its owner, or set SHARPCLAW_HOME to another.`;
    return [{ status: "fail", detail }];
  }
  const { bavail, bsize } = statfsSync(folder);
  if (bavail * bsize < LOW_DISK_BYTES) {
    return [{
      status: "warn",
      detail: `The disk of ${folder} is nearly full. Free some space, or set SHARPCLAW_HOME.`,
    }];
  }
  if (folder === storageRoot && statSync(folder).mode & 0o077) {
    return [{ status: "warn", detail: `Other users can look into ${folder}. Run: chmod 700 ${Bun.$.escape(folder)}` }];
  }
  return [{
    status: "ok",
    detail: `${plural((await libraryOf(site).store.ids()).length, "session")} in ${storageRoot}`,
  }];
}
