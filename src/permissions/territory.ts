import { basename, dirname, join } from "node:path";
import type { Config } from "../config/load.ts";
import { claudeHome, type Places } from "../config/sources.ts";
import type { Env } from "../platform/env.ts";
import { kindOf, reachable } from "../platform/files.ts";
import { once } from "../platform/once.ts";
import { expandPath, isInside, movedTo, realPath } from "../platform/paths.ts";
import { oneLine } from "../platform/text.ts";
import { UsageError } from "../protocol/errors.ts";
import { credentialStores, publicKeys } from "./credential-stores.ts";
import { readIfAllowed } from "./dotenv-files.ts";
import type { Need } from "./need.ts";
import { type Anchors, below } from "./rules/path-pattern.ts";
import { secretName } from "./secret-files.ts";

export interface Ground extends Places {
  storageRoot: string;
  dataRoot: string;
  config: Config;
  options: { addDir?: string[]; confined?: string; barred?: string[]; hostId?: string; tenantId?: string };
}

/** A folder or a file, and whose it is. Of those that hold a path, the innermost decides. */
interface Zone {
  path: string;
  kind: "workspace" | "write" | "read" | "private" | "foreign";
}

const AGENT_SETTINGS = [".claude", ".sharpclaw", ".mcp.json"];
/** Places in a workspace whose contents something later runs, unasked and outside the sandbox. */
const RUNS_LATER =
  /(?:^|\/)(\.git(?!\/info\/exclude$)|\.claude|\.sharpclaw|\.mcp\.json|\.husky|\.githooks|\.vscode(?=\/(?:tasks|settings)\.json))(?:\/|$)/i;
const HOME_STARTUP = [
  ".bashrc .bash_profile .bash_login .profile .zshrc .zshenv .zprofile .gitconfig .config/git .config/fish",
  ".config/autostart .config/systemd .local/bin Library/LaunchAgents",
].flatMap((line) => line.split(" "));

/** Knows where a path lies: in the workspace, among the session's own files, among secrets, or outside. */
export class Territory implements Anchors {
  readonly cwd: string;
  readonly root: string;
  readonly userHome: string;
  readonly env: Env;
  readonly workspace: readonly string[];
  /** Further folders that commands may change. */
  readonly writable: readonly string[];
  readonly #added: readonly string[];
  readonly #barred: readonly string[];
  /** Shared with subagents. */
  readonly opened: Zone[];
  readonly #extensions: Set<string>;

  constructor(private readonly ground: Ground, private readonly parent?: Territory) {
    const { cwd, root, userHome, env, options } = ground;
    // A repository of dotfiles must not make the whole home folder a workspace.
    this.root = isInside(userHome, root) ? cwd : root;
    this.cwd = cwd;
    this.userHome = userHome;
    this.env = env;
    this.opened = parent?.opened ?? [];
    this.#extensions = parent ? parent.#extensions : new Set();
    this.#barred = parent ? parent.#barred : options.barred ?? [];
    this.#added = parent ? parent.#added : [
      ...(options.addDir ?? []).map((folder) => addedFolder(expandPath(folder, cwd, userHome))),
      ...this.#listed((settings) => settings.permissions?.additionalDirectories),
    ];
    this.writable = parent?.writable ?? this.#listed((settings) => settings.sandbox?.filesystem?.allowWrite);
    this.workspace = [...new Set([this.root, ...this.#added])];
    if (parent && parent.root !== this.root) this.open(this.root, "read");
  }

  /** The paths of one setting over all layers. A link in the workspace, which any command can make, leads nowhere. */
  #listed(pick: (settings: Config["settings"]) => string[] | undefined): string[] {
    const { config, options: { confined } } = this.ground;
    // The user's folders are not a tenant's.
    return config.layers.filter(({ scope }) => scope !== "user" || !confined).flatMap(({ settings, base }) =>
      (pick(settings) ?? []).flatMap((written) => {
        const path = expandPath(written.replace(/\/\*\*$/, ""), base, this.userHome);
        return isInside(path, this.root) && !isInside(realPath(path), this.root) ? [] : [realPath(path)];
      })
    );
  }

  open(folder: string, kind: "read" | "write"): void {
    const path = realPath(folder);
    const { home, dataRoot } = this.ground;
    // A project's link must not open the home folder, a credential store or another tenant's files.
    const isOwn = isInside(path, dataRoot) || this.#zoneOf(path)?.kind !== "foreign" ||
      ["skills", "plugins"].some((name) => isInside(path, join(home, name)));
    const isTooWide = [this.userHome, home, dataRoot].some((folder) => isInside(folder, path));
    if (!isOwn || isTooWide || this.#stores().some((store) => isInside(path, store))) return;
    if (!this.opened.some((zone) => zone.path === path && zone.kind === kind)) this.opened.push({ path, kind });
  }

  readonly #stores = once(() => credentialStores(this.userHome, claudeHome(this.ground)));

  readonly #fixedZones = once((): Zone[] => {
    const { home, storageRoot, dataRoot, options: { confined } } = this.ground;
    const zones = (kind: Zone["kind"], paths: readonly string[]): Zone[] => paths.map((path) => ({ path, kind }));
    const holdsWork = storageRoot === this.root || isInside(this.userHome, storageRoot);
    const others = [storageRoot, dataRoot].flatMap((folder) => ["hosts", "tenants"].map((name) => join(folder, name)));
    return [
      ...zones("foreign", [...others, ...this.#barred]),
      ...zones("foreign", confined && dirname(confined) !== "/" ? [dirname(confined)] : []),
      ...zones(dataRoot === storageRoot ? "private" : "foreign", [
        home,
        holdsWork ? join(storageRoot, "sessions") : storageRoot,
      ]),
      ...zones("private", [...holdsWork && dataRoot === storageRoot ? [] : [dataRoot], ...this.#stores()]),
      ...zones("read", [
        ...this.#listed((settings) => settings.sandbox?.filesystem?.allowRead),
        ...confined ? [confined] : [],
      ]),
      ...zones("read", confined ? [] : publicKeys(this.userHome)),
      ...zones("read", this.parent?.workspace ?? []),
      ...zones("workspace", this.workspace),
    ];
  });

  /** The files and folders that are nobody's business, and the exceptions inside them. */
  hidden(): { hidden: string[]; visible: string[] } {
    const zones = [...this.#fixedZones(), ...this.opened];
    const isShut = ({ kind }: Zone): boolean => kind === "private" || kind === "foreign";
    const shut = zones.filter((zone) => isShut(zone) && this.#zoneOf(zone.path) === zone).map(({ path }) => path);
    const visible = zones.filter((zone) => !isShut(zone) && shut.some((path) => isInside(zone.path, path)))
      .map(({ path }) => path);
    const isInner = (path: string): boolean => isShut(this.#zoneOf(dirname(path)) ?? { path, kind: "read" });
    return { hidden: shut.filter((path) => !isInner(path)), visible: [...new Set(visible)] };
  }

  /** What commands must leave as it is, even where they may write. */
  readonly guarded: () => string[] = once(() => [
    ...new Set([
      ...[this.cwd, ...this.workspace].flatMap((folder) => AGENT_SETTINGS.map((name) => join(folder, name))),
      ...this.ground.config.layers.flatMap(({ file }) => file.startsWith("/") ? [realPath(file)] : []),
      ...[this.ground.home, claudeHome(this.ground), ...HOME_STARTUP.map((name) => join(this.userHome, name))],
    ]),
  ]);

  /** Keeps files or folders from changing unasked, because what they say needs no trust to run outside the sandbox. */
  keep(paths: readonly string[]): void {
    for (const path of paths) this.#extensions.add(path);
  }

  /** The scripts that hooks and servers run outside the sandbox, and what was named to `keep`. */
  kept(): string[] {
    const { trust, places } = this.ground.config;
    const scripts = trust.scripts().flatMap((script) => [script, movedTo(this.ground.root, places.root, script)]);
    return [...scripts.map((script) => realPath(script)), ...this.#extensions];
  }

  readonly #hooksFolder = once(() => {
    const configs = [join(this.root, ".git/config"), join(this.userHome, ".gitconfig")];
    const folders = configs.flatMap((file) =>
      /^\s*hooksPath\s*=\s*"?([^"\r\n]+)/im.exec(readIfAllowed(file))?.[1] ?? []
    );
    return folders.map((folder) => realPath(expandPath(folder.trim(), this.root, this.userHome)));
  });

  /** What it takes to read or write a path, by where it really leads. */
  need(type: "read" | "write", path: string, { mindsSecrets = true }: { mindsSecrets?: boolean } = {}): Need {
    const real = realPath(path);
    const zone = this.#zoneOf(real);
    const subject = { type, path, real };
    const shown = oneLine(isInside(real, this.root) && real !== this.root ? below(this.root, real) : real, 200);
    const need = (level: Need["level"], what: string, marker?: string): Need => {
      const barred = this.ground.options.confined && level !== "free" && level !== "edit" && marker !== secret;
      return { subject, level: barred ? "forbidden" : level, what: `${shown} ${what}`, marker };
    };
    const secret = (secretName(real) ?? secretName(path)) ?? null;

    if (zone?.kind === "foreign") return need("forbidden", "is not this tenant's");
    if (zone?.kind === "private") {
      return need("private", "holds credentials or sharpclaw's own data", basename(zone.path));
    }
    const inReach = zone !== undefined && (type === "read" || zone.kind !== "read");
    if (!inReach && this.ground.options.confined) return need("forbidden", "is outside the workspace");
    const potent = type === "write" && zone?.kind !== "write" ? this.#runsLater(real, zone) : undefined;
    if (potent) return need("sensitive", "decides what runs outside the sandbox", potent);
    if (secret && mindsSecrets && reachable(() => kindOf(real)) !== "folder") {
      return need("sensitive", "may hold secrets", secret);
    }
    const advice = type === "write" && isInside(path, "/tmp") ? " (scratch files go in a command's $TMPDIR)" : "";
    if (!inReach) return need("beyond", `is outside the workspace${advice}`);
    return type === "read" || zone.kind === "write" ? need("free", "is open") : need("edit", "would be changed");
  }

  /** Whether a file that a search came upon, or that a memory file names, is fit to show. */
  isShown(real: string): boolean {
    const { kind, path } = this.#zoneOf(real) ?? {};
    // The user's own memory file may import its neighbours.
    if (path === this.ground.home && real.endsWith(".md") && !this.ground.options.tenantId) return true;
    return kind !== "private" && kind !== "foreign" && !secretName(real);
  }

  #runsLater(real: string, zone?: Zone): string | undefined {
    const named = RUNS_LATER.exec(zone ? below(zone.path, real) : real)?.[1];
    const holder = [...this.guarded(), ...this.#hooksFolder(), ...this.kept()]
      .find((path) => isInside(real, path) && !isInside(this.root, path));
    return named ?? (holder && basename(holder));
  }

  #zoneOf(real: string): Zone | undefined {
    let innermost: Zone | undefined;
    const consider = (zone: Zone): void => {
      const isNearer = zone.path.length >= (innermost?.path.length ?? 0) && isInside(real, zone.path);
      // Opening a folder for reading takes nothing from the workspace around it.
      if (isNearer && !(zone.kind === "read" && (innermost?.kind === "workspace" || innermost?.kind === "write"))) {
        innermost = zone;
      }
    };
    this.#fixedZones().forEach(consider);
    this.opened.forEach(consider);
    return innermost;
  }
}

function addedFolder(path: string): string {
  if (kindOf(path) !== "folder") throw new UsageError(`--add-dir: ${path} is not a folder.`);
  return realPath(path);
}
