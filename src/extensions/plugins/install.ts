import { existsSync, mkdtempSync, renameSync, rmSync } from "node:fs";
import { basename, join } from "node:path";
import type { Settings } from "../../config/schema.ts";
import type { Places } from "../../config/sources.ts";
import { makePrivateFolder, writeAtomically } from "../../platform/files.ts";
import { UsageError } from "../../protocol/errors.ts";
import { copyPlugin } from "./copy.ts";
import { FILES_FOLDER, installFolder, type Receipt, RECEIPT_FILE, RECEIPT_VERSION } from "./installed.ts";
import { MANIFEST, type Plugin, readPlugin, toPluginName } from "./manifest.ts";
import { chooseEntry, fetchEntry, knownMarketplace, readMarketplace } from "./marketplace.ts";
import { type Fetching, fetchSource, parseSource, type PluginSource } from "./sources.ts";

export interface Wanted {
  source: PluginSource;
  /** The plugin's name, if the source is a marketplace. */
  name?: string;
  /** The id to keep, in an update. */
  id?: string;
}

/** A plugin that has been fetched, and is not yet in use. */
export interface Staged {
  plugin: Plugin;
  receipt: Receipt;
  /** Puts it in place of any earlier version. */
  commit(): void;
}

/** Reads `SOURCE [NAME]` or `NAME@MARKETPLACE`. */
export function parseWanted(text: string, name: string | undefined, places: Places, settings: Settings): Wanted {
  const source = parseSource(text, places) ?? (name ? knownMarketplace(text, places, settings) : undefined);
  if (source) return { source, name };
  const [, plugin, marketplace] = /^([\w.-]+)@(.+)$/.exec(text) ?? [];
  if (marketplace && !name) return parseWanted(marketplace, plugin, places, settings);
  throw new UsageError(
    `"${text}" is neither a folder, a file, an address nor a known marketplace. For GitHub, write github:OWNER/REPO.`,
  );
}

/** Fetches a plugin and lets `decide` look at it. Nothing of it runs, and unless it is committed nothing stays. */
export async function withStaged<Result>(
  wanted: Wanted,
  places: Places,
  options: Omit<Fetching, "scratch" | "env">,
  decide: (staged: Staged) => Promise<Result>,
): Promise<Result> {
  makePrivateFolder(installFolder(places.home));
  const scratch = mkdtempSync(join(places.home, "plugins", "staging-"));
  try {
    return await decide(await stage(wanted, places, { ...options, scratch, env: places.env }));
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

async function stage({ source, name, id: keptId }: Wanted, places: Places, fetching: Fetching): Promise<Staged> {
  const { scratch } = fetching;
  const fetched = await fetchSource(source, fetching);
  const isPlugin = !name && !fetched.file && existsSync(join(fetched.folder, MANIFEST));
  const marketplace = isPlugin ? undefined : readMarketplace(fetched);
  if (name && !marketplace) throw new UsageError(`There is no marketplace there to take "${name}" from.`);
  const entry = marketplace && chooseEntry(marketplace, name);
  const files = marketplace && entry ? await fetchEntry(marketplace, entry, places, fetching) : fetched;

  const draft = join(scratch, "new");
  makePrivateFolder(draft);
  const { digest, leftOut } = copyPlugin(files, join(draft, FILES_FOLDER));
  const fallback = toPluginName(basename(source.kind === "local" ? fetched.folder : source.url, ".git"));
  const id = keptId ?? (entry && `${entry.name}@${marketplace.name}`);
  const plugin = readPlugin(join(draft, FILES_FOLDER), { home: places.home, id, entry: entry ?? { name: fallback } });
  plugin.remarks.push(...leftOut.map((path) => `${path} was left out, as it leads outside the plugin`));
  const whole = Bun.CryptoHasher.hash("sha256", digest + JSON.stringify(entry ?? {}), "hex");
  const receipt: Receipt = { version: RECEIPT_VERSION, source, entry, digest: whole };

  function commit(): void {
    const target = installFolder(places.home, plugin.id);
    writeAtomically(join(draft, RECEIPT_FILE), JSON.stringify(receipt, null, 2));
    if (existsSync(target)) renameSync(target, join(scratch, "old"));
    renameSync(draft, target);
  }
  return { plugin, receipt, commit };
}
