import installer from "../../install.sh" with { type: "text" };
import { isLocalHost } from "../platform/addresses.ts";
import { runProcess } from "../platform/processes.ts";
import { VERSION } from "../platform/version.ts";
import type { CommandOutput } from "../protocol/client.ts";
import { errorMessage, UsageError } from "../protocol/errors.ts";
import type { CommandContext, Flags } from "./command.ts";

/** The compiler fills this in. It is empty but in a release, and absent when Bun runs the source. */
declare const STAMPED_RELEASE_URL: string | undefined;

const ASK_TIMEOUT_MS = 30_000;

/** Installs the release over the running program, by the installer that was built into it. */
export async function update({ site, progress, signal }: CommandContext, flags: Flags): Promise<CommandOutput> {
  const url = releaseUrl(site.options.offline);
  const latest = await latestVersion(url, signal);
  const isNewer = Bun.semver.order(latest, VERSION) > 0;
  const data = { current: VERSION, latest, updated: false };
  if (flags.check && isNewer) return { data, text: `${latest} is out; this is ${VERSION}. Run: sharpclaw update` };
  if (flags.check || !(isNewer || flags.force)) return { data, text: `sharpclaw ${VERSION} is up to date.` };

  progress(`Downloading ${latest}`);
  const { code, stderr } = await runProcess(["/bin/sh", "-s", "--", "--replace", process.execPath], {
    cwd: "/",
    env: { ...process.env, SHARPCLAW_RELEASE_URL: url },
    input: installer,
    signal,
  });
  if (code !== 0) throw new Error(`${stderr.trim()}\n${process.execPath} is as it was.`);
  return {
    data: { ...data, updated: true },
    text: `Updated ${process.execPath} from ${VERSION} to ${latest}. Restart any session or daemon that is running.`,
  };
}

function releaseUrl(offline: boolean | undefined): string {
  // Run from source, the executable is Bun itself, which must not be replaced.
  if (typeof STAMPED_RELEASE_URL === "undefined" || process.execPath.includes("/node_modules/")) {
    throw new UsageError("This sharpclaw is a package. Update it with the package manager that installed it.");
  }
  // No settings file has a say in where the program comes from.
  const url = process.env.SHARPCLAW_RELEASE_URL || STAMPED_RELEASE_URL;
  if (!url) {
    throw new UsageError(
      "This build knows no release. In its clone, run: git pull && ./install.sh. Or set SHARPCLAW_RELEASE_URL.",
    );
  }
  if (!/^(https?|file):\/\//.test(url) || !URL.canParse(url)) {
    throw new UsageError("SHARPCLAW_RELEASE_URL must start with https://, http:// or file://.");
  }
  const { hostname } = new URL(url);
  if (offline && hostname && !isLocalHost(hostname)) throw new UsageError("--offline refuses a download.");
  return url.replace(/\/$/, "");
}

async function latestVersion(url: string, signal: AbortSignal): Promise<string> {
  try {
    const response = await fetch(`${url}/VERSION`, {
      signal: AbortSignal.any([signal, AbortSignal.timeout(ASK_TIMEOUT_MS)]),
    });
    if (!response.ok) throw new Error(`the server answered ${response.status}`);
    const version = (await response.text()).trim();
    if (!/^\d+\.\d+\.\d+[\w.+-]{0,40}$/.test(version)) throw new Error("it holds no version");
    return version;
  } catch (error) {
    throw new Error(`Cannot read ${url}/VERSION: ${errorMessage(error)}`);
  }
}
