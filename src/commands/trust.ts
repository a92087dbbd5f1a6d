import type { Claim } from "../config/trust.ts";
import { shortPath } from "../platform/paths.ts";
import { plural } from "../platform/text.ts";
import type { CommandOutput } from "../protocol/client.ts";
import { awaitingTrust } from "../runtime/trust.ts";
import type { Site } from "../runtime/site.ts";
import type { Command } from "./command.ts";

export const trustCommand: Command = {
  name: "trust",
  summary: "review what this project's files would run or allow, and agree to it",
  flags: {
    "-y, --yes": "agree without being asked",
    "--list": "only show what waits",
    "--revoke": "take back all trust in this project",
  },
  ownerOnly: true,
  async run({ runtime, site: present, current, ask, signal }, _args, flags): Promise<CommandOutput> {
    // A running session read its settings when it opened, and they may have changed since.
    const site = current ? runtime.locate({ ...present.options, cwd: present.config.places.cwd }) : present;
    const { trust } = site.config;
    const later = current ? " It holds from the next session." : "";
    if (flags.revoke) {
      trust.revoke();
      return { data: { trusted: false }, text: `Nothing in ${site.root} is trusted now.${later}` };
    }
    const claims = await awaitingTrust(site);
    if (claims.length === 0) return { data: { trusted: true, claims: [] }, text: "Nothing here waits for trust." };

    const details = describe(claims, site);
    const listed = claims.map((claim) => ({ ...claim, scripts: trust.scriptsOf(claim) }));
    const outcome = (trusted: boolean, lines: string[]): CommandOutput => ({
      data: { trusted, claims: listed },
      text: lines.join("\n"),
      failed: !trusted && !flags.list,
    });
    if (flags.list) return outcome(false, details);
    const title = `Trust these in ${site.root}? Hooks and servers run outside the sandbox.`;
    const answer = flags.yes ? { allow: true } : await ask({ kind: "confirm", title, details }, signal);
    if (!answer) return outcome(false, [...details, "Nobody is here to agree. To do so, run: sharpclaw trust --yes"]);
    if (!answer.allow) return outcome(false, ["Nothing was trusted."]);
    trust.grant(claims);
    return outcome(true, [...flags.yes ? details : [], `Trusted ${plural(claims.length, "item")}.${later}`]);
  },
};

/** Nothing is cut short, since the end of a command is as potent as its start. */
function describe(claims: readonly Claim[], site: Site): string[] {
  return [...Map.groupBy(claims, ({ file }) => file)].flatMap(([file, own]) => [
    shortPath(file, site),
    ...[...Map.groupBy(own, ({ what }) => what)].flatMap(([what, same]) => {
      const scripts = [...new Set(same.flatMap((claim) => site.config.trust.scriptsOf(claim)))];
      return [
        `  ${what}: ${same.map(({ content }) => JSON.stringify(content)).join(", ")}`,
        ...scripts.length > 0 ? [`    with ${scripts.map((script) => shortPath(script, site)).join(", ")}`] : [],
      ];
    }),
  ]);
}
