import type { FlagOptions } from "../runtime/options.ts";

/** What the command tells the page. It travels in the address's fragment, which a browser sends to no server. */
export interface Invitation {
  token: string;
  /** Where new sessions start. */
  cwd: string;
  /** Session flags that the daemon does not have as its defaults. */
  options: FlagOptions;
  /** The session to show first. */
  session?: string;
}

export function toFragment({ token, cwd, options, session }: Invitation): string {
  const fields = new URLSearchParams({ token, cwd, ...session && { session } });
  if (Object.keys(options).length > 0) fields.set("options", JSON.stringify(options));
  return `#${fields}`;
}

/** Throws if the fragment has a token and is damaged. */
export function fromFragment(fragment: string): Invitation | undefined {
  const { token, cwd = ".", options = "{}", session } = Object.fromEntries(new URLSearchParams(fragment.slice(1)));
  return token ? { token, cwd, options: JSON.parse(options), session } : undefined;
}
