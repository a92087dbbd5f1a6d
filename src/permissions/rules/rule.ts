import { expandPath, isInside, realPath } from "../../platform/paths.ts";
import { once } from "../../platform/once.ts";
import type { JsonObject } from "../../protocol/message.ts";
import type { PathPattern } from "../../protocol/shell.ts";
import type { Verdict } from "../modes.ts";
import type { Need, Subject } from "../need.ts";
import type { Target } from "./grammar.ts";
import { canonicalHost, hostFits, opensHost } from "./hosts.ts";
import { type Anchors, pathMatcher, pathPatterns } from "./path-pattern.ts";
import { commandPattern, fits, piecesOf } from "./wildcard.ts";

/** A rule as written, and where. */
export interface RuleEntry {
  verdict: Verdict;
  text: string;
  /** A file, a flag or a skill. */
  source: string;
  /** Where `/path` starts. */
  base: string;
  target: Target;
}

export interface Call {
  name: string;
  input: JsonObject;
}

/** A bare allow rule for one of these tools covers the whole kind of access. */
const KIND_OF_TOOL: Record<string, Subject["type"]> = { Read: "read", Edit: "write", MultiEdit: "write" };

/** A rule, fixed to the folders of one session. */
export class Rule {
  readonly #restricts: boolean;
  readonly #forms = once(() => "pattern" in this.entry.target ? commandPattern(this.entry.target.pattern) : []);
  readonly #holdsPath = once(() => pathMatcher(this.paths(), this.#restricts));

  constructor(readonly entry: RuleEntry, private readonly anchors: Anchors) {
    this.#restricts = entry.verdict !== "allow";
  }

  readonly paths: () => PathPattern[] = once(() => {
    const { target, base } = this.entry;
    const isPath = target.kind === "read" || target.kind === "write";
    return isPath ? pathPatterns(target.pattern, base, this.anchors, this.#restricts) : [];
  });

  matches(subject: Subject, call: Call): boolean {
    const { target } = this.entry;
    switch (target.kind) {
      case "tool":
        return this.#matchesTool(target.tool, subject, call);
      case "field": {
        const value = call.input[target.field];
        return subject.type === "call" && fits(piecesOf(target.tool), call.name) && value !== undefined &&
          fits(piecesOf(target.pattern.toLowerCase()), String(value).toLowerCase());
      }
      case "skill": {
        const { skill, args } = call.input;
        return subject.type === "call" && call.name === "Skill" && typeof skill === "string" &&
          (this.#fits(skill) || this.#fits(`${skill} ${args ?? ""}`));
      }
      case "command":
      case "unsandboxed":
        return this.#matchesCommand(target.kind, subject);
      case "read":
      case "write": {
        // What may not be read may not be changed either.
        const applies = subject.type === target.kind || (subject.type === "write" && this.entry.verdict === "deny");
        if (!applies || !("real" in subject) || (target.tool ?? call.name) !== call.name) return false;
        // What counts is the file that is touched, but a link's own name is enough to restrict it.
        return this.#holdsPath()(subject.real) || (this.#restricts && this.#holdsPath()(subject.path));
      }
      case "fetch":
      case "reach": {
        const { host, port } = hostOf(subject) ?? {};
        if (host === undefined || (target.port ?? port) !== port) return false;
        if (this.#restricts) return hostFits(target.host, host);
        return subject.type === target.kind && (target.kind === "fetch" ? hostFits : opensHost)(target.host, host);
      }
      case "socket":
        return subject.type === "reach" && "socket" in subject.destination &&
          isInside(realPath(subject.destination.socket), realPath(expandPath(target.path, "/", this.anchors.userHome)));
    }
  }

  /** Whether a command might match once the shell has filled in its variables. */
  mightMatch(subject: Subject): boolean {
    if (this.entry.target.kind !== "command") return false;
    if (subject.type === "line") return subject.line.problem !== undefined;
    if (subject.type !== "command") return false;
    return subject.command.knownStarts.some((start) => this.#forms().some(([first = ""]) => first.startsWith(start)));
  }

  /** Whether the rule's author had this need in mind, as `Read(.env)` has and `Read(**)` has not. */
  spellsOut({ marker, subject }: Need): boolean {
    const { target } = this.entry;
    if (marker === undefined) return true;
    if (!("pattern" in target)) return false;
    if ("real" in subject) {
      return target.pattern.split("/").some((name) => /[^*]/.test(name) && fits(piecesOf(name), marker));
    }
    return this.#forms().every((pieces) => pieces.length === 1) || target.pattern.includes(marker);
  }

  #fits(text: string): boolean {
    return this.#forms().some((pieces) => fits(pieces, text));
  }

  #matchesTool(tool: string, subject: Subject, call: Call): boolean {
    const named = fits(piecesOf(tool), call.name);
    if (this.#restricts) return named && subject.type === "call";
    if (subject.type === "line" || subject.type === "unsandboxed" || subject.type === "reach") return false;
    return named || (Object.hasOwn(KIND_OF_TOOL, tool) && KIND_OF_TOOL[tool] === subject.type);
  }

  #matchesCommand(kind: "command" | "unsandboxed", subject: Subject): boolean {
    if (subject.type === "line") {
      return kind === "command" && this.#restricts &&
        this.#forms().some((pieces) =>
          pieces.some((piece) => /[|&;>]/.test(piece)) && subject.line.chains.some((chain) => fits(pieces, chain))
        );
    }
    if (subject.type !== kind || !("command" in subject)) return false;
    const { command, line } = subject;
    if (this.#restricts) return command.guises.some((text) => this.#fits(text));
    const isWholeLine = this.#forms().some((pieces) => pieces.length === 1 && pieces[0] === line.text);
    return isWholeLine || command.spellings.some((text) => this.#fits(text));
  }
}

export function hostOf(subject: Subject): { host: string; port?: number } | undefined {
  if (subject.type === "fetch") return { host: canonicalHost(subject.host) };
  if (subject.type !== "reach" || !("host" in subject.destination)) return undefined;
  return { host: canonicalHost(subject.destination.host), port: subject.destination.port };
}
