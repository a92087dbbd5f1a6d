import { readdirSync } from "node:fs";
import { join } from "node:path";
import { kindOf, listFolder, reachable } from "../platform/files.ts";
import { realPath } from "../platform/paths.ts";
import { readIfAllowed } from "./dotenv-files.ts";

/** Where programs keep the user's keys and tokens. Relative paths start at the home folder. */
const CREDENTIAL_STORES = [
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
const REGISTRY_SETTINGS: string[] =
  ".npmrc .yarnrc.yml .bunfig.toml .m2/settings.xml .gradle/gradle.properties .bundle/config .config/pip/pip.conf .pip/pip.conf"
    .split(" ");

/** A value that only names a variable is none. */
export function holdsLogin(settings: string): boolean {
  return /^[ \t]*(?![#;\s]).*?((_auth|token|ident|password|secret)"?[ \t]*[=:>][ \t]*"?|:\/\/[^\s:/@]+:(?=[^\s/@]+@))[^\s$"<]|^BUNDLE_\w+: "?[^\s:]+:[^/]/im
    .test(settings);
}

/** Every store, whether it exists yet or not, and where those that are links lead. */
export function credentialStores(userHome: string, claudeHome: string): string[] {
  // One listing saves a look at each of the many that a user does not have.
  const present = reachable(() => new Set(readdirSync(userHome)));
  const mayExist = (name: string): boolean => name.startsWith("/") || (present?.has(name.split("/", 1).join()) ?? true);
  const logins = REGISTRY_SETTINGS.filter((name) => mayExist(name) && holdsLogin(readIfAllowed(join(userHome, name))));
  const stores = [...CREDENTIAL_STORES, ...logins, join(claudeHome, ".credentials.json")].flatMap((name) => {
    const path = name.startsWith("/") ? name : join(userHome, name);
    return mayExist(name) && reachable(() => kindOf(path)) ? [path, realPath(path)] : [path];
  });
  return [...new Set(stores)];
}

/** What signing a commit needs to read in the stores of ssh and gpg. */
export function publicKeys(userHome: string): string[] {
  const isPublic = /\.pub$|^(allowed_signers|known_hosts|pubring\.(kbx|gpg)|trustdb\.gpg|gpg\.conf)$/;
  return [".ssh", ".gnupg"].map((name) => join(userHome, name)).flatMap((folder) =>
    reachable(() => listFolder(folder).filter((name) => isPublic.test(name)).map((name) => join(folder, name))) ?? []
  );
}
