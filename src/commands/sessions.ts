import { oneLine } from "../platform/text.ts";
import type { CommandOutput } from "../protocol/client.ts";
import { UsageError } from "../protocol/errors.ts";
import type { SessionSummary } from "../protocol/store.ts";
import { libraryOf } from "../runtime/storage.ts";
import { columns } from "./columns.ts";
import type { Command, Flags } from "./command.ts";

const DEFAULT_LIMIT = 50;

export const sessionCommands: Command[] = [
  {
    name: "sessions list",
    summary: "list this project's sessions, newest first",
    isDefault: true,
    flags: { "--all": "of every project", "--limit <count>": `show at most this many (${DEFAULT_LIMIT}); 0 for all` },
    async run({ site }, _args, flags): Promise<CommandOutput<SessionSummary[]>> {
      const { listSessions } = await import("../store/session-list.ts");
      const data = await listSessions(libraryOf(site), {
        under: flags.all ? undefined : site.root,
        limit: limit(flags),
      });
      return { data, text: columns(data.map(({ id, status, name, prompt }) => [id, status, oneLine(name ?? prompt)])) };
    },
  },
];

function limit(flags: Flags): number | undefined {
  const text = String(flags.limit ?? DEFAULT_LIMIT);
  if (!/^\d{1,9}$/.test(text)) throw new UsageError(`--limit takes a whole number, not "${text}".`);
  return Number(text) || undefined;
}
