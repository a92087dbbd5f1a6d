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
  ".config/hub .config/doctl .config/hcloud .config/stripe .config/netlify .config/ngrok .config/containers/auth.json",
  ".config/composer/auth.json .composer/auth.json .config/.wrangler .wrangler/config .local/share/com.vercel.cli .fly/config.yml",
  ".config/configstore/firebase-tools.json .pulumi/credentials.json .terraformrc .databrickscfg .snowflake .kaggle .mylogin.cnf",
  ".huggingface/token .cache/huggingface/stored_tokens .config/pypoetry/auth.toml .local/share/uv/credentials .pki",
  ".config/microsoft-edge snap/firefox .thunderbird .local/share/kwalletd .local/share/fish/fish_history .psql_history .mysql_history",
  ".bash_history .zsh_history Library/Keychains Library/Cookies /etc/shadow /etc/gshadow /etc/ssl/private",
].flatMap((line) => line.split(" "))
  .concat(
    ["Google/Chrome", "Firefox", "BraveSoftware", "com.vercel.cli"].map((name) =>
      `Library/Application Support/${name}`
    ),
  );

/** Settings that builds need, since they name the registry. They are stores only while they hold a login. */
export const REGISTRY_SETTINGS: string[] =
  ".npmrc .yarnrc.yml .bunfig.toml .m2/settings.xml .gradle/gradle.properties .bundle/config .config/pip/pip.conf .pip/pip.conf"
    .split(" ");

/** A value that only names a variable is none. */
export function holdsLogin(settings: string): boolean {
  return /^[ \t]*(?![#;\s]).*?((_auth|token|ident|password|secret)"?[ \t]*[=:>][ \t]*"?|:\/\/[^\s:/@]+:(?=[^\s/@]+@))[^\s$"<]|^BUNDLE_\w+: "?[^\s:]+:[^/]/im
    .test(settings);
}

/** The name of a file that is likely to hold secrets, or nothing for any other. */
export function secretName(path: string): string | undefined {
  const name = basename(path);
  return SECRET_FILE.test(name) && !EXAMPLE_FILE.test(name) ? name : undefined;
}

export function isDotenv(name: string): boolean {
  return DOTENV_FILE.test(name);
}
