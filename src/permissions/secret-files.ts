import { basename } from "node:path";

const SECRET_FILE =
  /^(\.env([._-].+)?|.+\.env|\.envrc|\.dev\.vars|\.(netrc|pgpass|pypirc|htpasswd|git-credentials)|id_(rsa|dsa|ecdsa|ed25519)|.+\.(pem|key|p12|pfx|jks|keystore|tfstate)|(credentials|secrets?|service[-_]?account)\.(json|ya?ml|toml))$/i;
const EXAMPLE_FILE = /(^|[._-])(example|sample|template|tmpl|dist|defaults|schema)([._-]|$)|\.([cm]?[jt]sx?|py|md)$/i;
const DOTENV_FILE = /^(\.env|\.dev\.vars$)|\.env$/i;

/** Where programs keep the user's keys and tokens. Relative paths start at the home folder. */
export const CREDENTIAL_STORES = [
  ".ssh .gnupg .aws .azure .kube .oci .docker/config.json .password-store .vault-token .netrc .pgpass .my.cnf",
  ".git-credentials .pypirc .gem/credentials .cargo/credentials .cargo/credentials.toml .boto .s3cfg",
  ".terraform.d/credentials.tfrc.json .cache/huggingface/token .local/share/keyrings .ollama/id_ed25519",
  ".config/gh .config/glab-cli .config/gcloud .config/git/credentials .config/op .config/rclone .config/sops",
  ".config/github-copilot .config/google-chrome .config/chromium .config/BraveSoftware .mozilla",
  ".claude/.credentials.json .claude/projects .claude.json .codex .gemini .local/share/opencode/auth.json",
  ".bash_history .zsh_history Library/Keychains Library/Cookies /etc/shadow /etc/gshadow /etc/ssl/private",
].flatMap((line) => line.split(" "));

/** The name of a file that is likely to hold secrets, or nothing for any other. */
export function secretName(path: string): string | undefined {
  const name = basename(path);
  return SECRET_FILE.test(name) && !EXAMPLE_FILE.test(name) ? name : undefined;
}

export function isDotenv(name: string): boolean {
  return DOTENV_FILE.test(name);
}
