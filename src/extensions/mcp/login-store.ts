import { rmSync } from "node:fs";
import { join } from "node:path";
import { readJsonFile } from "../../config/jsonc.ts";
import { writeAtomically } from "../../platform/files.ts";
import type { OAuthClientInformationMixed, OAuthTokens } from "./sdk.ts";

const LOGIN_VERSION = 1;

export interface Login {
  client?: OAuthClientInformationMixed;
  tokens?: OAuthTokens;
  /** Scopes that the server has asked for since, for the next login to request. */
  wanted?: string;
}

/** The login to one address, in a private file. It is read anew each time, since another run may have refreshed it. */
export class LoginStore {
  readonly #file: string;

  constructor(home: string, url: URL) {
    const digest = Bun.CryptoHasher.hash("sha256", url.href, "hex").slice(0, 32);
    this.#file = join(home, "mcp-logins", `${digest}.json`);
  }

  read(): Login {
    const { version, ...login } = readJsonFile(this.#file) ?? {};
    return version === LOGIN_VERSION ? login : {};
  }

  update(change: Login): void {
    writeAtomically(this.#file, JSON.stringify({ version: LOGIN_VERSION, ...this.read(), ...change }));
  }

  want(scope: string): void {
    const { tokens, wanted } = this.read();
    this.update({ wanted: joinScopes(tokens?.scope, wanted, scope) });
  }

  forget(): void {
    rmSync(this.#file, { force: true });
  }
}

export function joinScopes(...scopes: (string | undefined)[]): string | undefined {
  return [...new Set(scopes.join(" ").match(/\S+/g))].join(" ") || undefined;
}
