import type { Command } from "./command.ts";

export const installCommands: Command[] = [
  {
    name: "update",
    summary: "replace this program with the latest release",
    flags: {
      "--check": "only say whether there is a newer one",
      "--force": "install the release even if it is not newer",
    },
    ownerOnly: true,
    run: async (context, _args, flags) => (await import("./update.ts")).update(context, flags),
  },
];
