import { reachOf } from "../platform/addresses.ts";
import type { Access } from "../protocol/tool.ts";
import { changesNothing } from "./modes.ts";
import type { Need, Subject } from "./need.ts";
import type { JudgedCall, Policy } from "./policy.ts";

/** What a call needs leave for. `watchesPaths` adds the files that its commands name. */
export async function needsOf({ name, access }: JudgedCall, policy: Policy, watchesPaths: boolean): Promise<Need[]> {
  const level = access.some(({ kind }) => kind === "external") ? "beyond" : "free";
  const needs: Need[][] = [[{ subject: { type: "call" }, level, what: `${name} acts outside the sandbox` }]];
  for (const each of access) {
    if (each.kind === "read" || each.kind === "write") needs.push([policy.territory.need(each.kind, each.path)]);
    else if (each.kind === "network") needs.push([networkNeed({ type: "fetch", host: each.host }, policy)]);
    else if (each.kind === "exec") needs.push(await execNeeds(each, policy, watchesPaths));
  }
  return needs.flat();
}

async function execNeeds(access: Access & { kind: "exec" }, policy: Policy, watchesPaths: boolean): Promise<Need[]> {
  const { mode, territory, ground: { options: { confined, offline }, config: { settings: { sandbox = {} } } } } =
    policy;
  const [{ commandNeeds }, status] = await Promise.all([
    import("./shell/command-needs.ts"),
    policy.usesSandbox ? policy.sandboxStatus() : undefined,
  ]);
  const flaw = !status ? "it is turned off" : status.backend === "none" ? status.caveat ?? "none works" : status.gap;
  const leavesSandbox = access.leavesSandbox === true && mode !== "dangerFullAccess";
  const refusal = (what: string): Need[] => [{ subject: { type: "call" }, level: "forbidden", what }];
  if (leavesSandbox && (confined || offline || sandbox.allowUnsandboxedCommands === false)) {
    return refusal("Commands may not leave the sandbox here");
  }
  const cause = flaw?.replace(/\.$/, "");
  if (cause && (confined || (status && sandbox.failIfUnavailable))) return refusal(`A sandbox is required (${cause})`);

  const asks = cause !== undefined || (sandbox.autoAllowBashIfSandboxed === false && !changesNothing(mode));
  const level = asks ? "beyond" : "command";
  return commandNeeds({ ...access, leavesSandbox }, { territory, flaw: cause, level, watchesPaths });
}

export function networkNeed(subject: Subject & { type: "fetch" | "reach" }, policy: Policy): Need {
  const { offline, confined } = policy.ground.options;
  const place = subject.type === "fetch" ? subject : subject.destination;
  const reach = "socket" in place ? "socket" : place.host === "web-search" ? "public" : reachOf(place.host);
  const name = "socket" in place ? place.socket : "port" in place ? `${place.host}:${place.port}` : place.host;
  if (offline && reach === "public") {
    return { subject, level: "forbidden", what: `${name} is not local, and this session is offline` };
  }
  if (confined && reach !== "public" && !policy.settingsAllow(subject)) {
    return { subject, level: "forbidden", what: `${name} is out of a tenant's reach` };
  }
  return {
    subject,
    // A socket may be a service that runs anything, and cloud machines serve their credentials at link-local addresses.
    level: reach === "socket" || reach === "link-local" ? "sensitive" : "beyond",
    what: subject.type === "reach" ? `A command wants to reach ${name}` : `It would reach ${name}`,
  };
}
