import { basename } from "node:path";

const SECRET_FILE =
  /^(\.env([._-].+)?|.+\.env|\.envrc|\.dev\.vars|\.(netrc|pgpass|pypirc|htpasswd|git-credentials)|id_(rsa|dsa|ecdsa|ed25519)|.+\.(pem|key|p12|pfx|jks|keystore|tfstate)|(credentials|secrets?|service[-_]?account)\.(json|ya?ml|toml))$/i;
const EXAMPLE_FILE = /(^|[._-])(example|sample|template|tmpl|dist|defaults|schema)([._-]|$)|\.([cm]?[jt]sx?|py|md)$/i;
const DOTENV_FILE = /^(\.env|\.dev\.vars$)|\.env$/i;

/** The name of a file that is likely to hold secrets, or nothing for any other. */
export function secretName(path: string): string | undefined {
  const name = basename(path);
  return SECRET_FILE.test(name) && !EXAMPLE_FILE.test(name) ? name : undefined;
}

export function isDotenv(name: string): boolean {
  return DOTENV_FILE.test(name);
}
