import * as v from "valibot";
import { described, type SettingsArea } from "./area.ts";

const strings = v.array(v.string());
const toggle = v.boolean();

export const sandboxSettings = {
  entries: {
    sandbox: v.optional(v.object({
      enabled: described(toggle, "False runs commands with no sandbox, and so makes them ask."),
      backend: described(v.picklist(["bubblewrap", "landlock", "seatbelt"]), "Use this back end and no other."),
      failIfUnavailable: described(toggle, "Where no sandbox works, deny commands instead of asking."),
      autoAllowBashIfSandboxed: described(
        toggle,
        "False makes commands ask even inside the sandbox, unless they only read.",
      ),
      allowUnsandboxedCommands: described(toggle, "False denies every request to leave the sandbox."),
      filesystem: v.optional(v.object({
        allowWrite: described(strings, "Further folders that commands may change."),
        denyWrite: described(strings, "Paths that nothing may change."),
        allowRead: described(strings, "Exceptions to the credential stores and to denyRead."),
        denyRead: described(strings, "Paths that nothing may read."),
      })),
      network: v.optional(v.object({
        allowedDomains: described(
          strings,
          "Hosts that commands may reach: example.com, *.example.com or localhost:5432.",
        ),
        deniedDomains: described(strings, "Hosts that nothing may reach."),
        allowUnixSockets: described(strings, "Unix sockets that commands may reach."),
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
