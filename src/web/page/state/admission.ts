/** Takes the command's invitation out of the address bar, and keeps it for reloads, other tabs and the installed app. */
import { fromFragment, type Invitation } from "../../invitation.ts";

const KEY = "invitation-1";

/** Tabs share the newest token. Each keeps its own folder, and its own flags for as long as their token holds. */
export function invitation(): Invitation {
  const [own, newest] = [sessionStorage, localStorage].map((storage) => JSON.parse(storage.getItem(KEY) ?? "null"));
  const kept = own && own.token === newest?.token ? own : newest;
  return { token: "", options: {}, ...kept, cwd: (own ?? newest)?.cwd ?? "." };
}

export async function acceptInvitation(): Promise<void> {
  const fragment = location.hash;
  if (!fragment.includes("token=")) return;
  history.replaceState(null, "", "/");
  const given = fromFragment(fragment);
  // Any site can link here. Only a link with the right token may replace the token, the folder and the flags.
  if (!given || !(await fetch("/v1/ping", { headers: { authorization: `Bearer ${given.token}` } })).ok) return;
  for (const storage of [sessionStorage, localStorage]) storage.setItem(KEY, JSON.stringify(given));
  if (given.session) history.replaceState(null, "", `#/session/${given.session}`);
}
