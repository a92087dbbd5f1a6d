import * as v from "valibot";
import type { SettingsArea } from "./area.ts";
import { stringList } from "./permissions.ts";

function toggle(description: string): v.OptionalSchema<v.GenericSchema<boolean>, undefined> {
  return v.optional(v.pipe(v.boolean(), v.description(description)));
}

export const sandboxSettings = {
  entries: {
    sandbox: v.optional(v.object({
      enabled: toggle("False runs commands with no sandbox, and so makes them ask."),
      backend: v.optional(v.pipe(
        v.picklist(["bubblewrap", "landlock", "seatbelt"]),
        v.description("Use this back end and no other."),
      )),
      failIfUnavailable: toggle("Where no sandbox works, deny commands instead of asking."),
      autoAllowBashIfSandboxed: toggle("False makes commands ask even inside the sandbox, unless they only read."),
      allowUnsandboxedCommands: toggle("False denies every request to leave the sandbox."),
      filesystem: v.optional(v.object({
        allowWrite: stringList("Further folders that commands may change."),
        denyWrite: stringList("Paths that nothing may change."),
        allowRead: stringList("Exceptions to the credential stores and to denyRead."),
        denyRead: stringList("Paths that nothing may read."),
      })),
      network: v.optional(v.object({
        allowedDomains: stringList("Hosts that commands may reach: example.com, *.example.com or localhost:5432."),
        deniedDomains: stringList("Hosts that nothing may reach."),
        allowUnixSockets: stringList("Unix sockets that commands may reach."),
      })),
    })),
  },
  harmless: [
    { key: "sandbox.enabled", when: (value): boolean => value === true },
    { key: "sandbox.failIfUnavailable", when: (value): boolean => value === true },
    { key: "sandbox.autoAllowBashIfSandboxed", when: (value): boolean => value === false },
    { key: "sandbox.allowUnsandboxedCommands", when: (value): boolean => value === false },
    "sandbox.filesystem.denyWrite",
    "sandbox.filesystem.denyRead",
    "sandbox.network.deniedDomains",
  ],
  ownOnly: ["sandbox.enabled"],
} satisfies SettingsArea;
