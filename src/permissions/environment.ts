import type { Settings } from "../config/schema.ts";
import type { Env } from "../platform/env.ts";

const PROVIDERS =
  "ANTHROPIC|CLAUDE|CLAUDE_CODE|OPENAI|AZURE_OPENAI|OLLAMA|OPENROUTER|GEMINI|GROQ|MISTRAL|DEEPSEEK|XAI|" +
  "TOGETHER|FIREWORKS|CEREBRAS|SHARPCLAW";
const PROVIDER_KEY = new RegExp(`^(${PROVIDERS})_(\\w+_)?(KEY|TOKEN|SECRET|CUSTOM_HEADERS)$`);
const SECRET_NAME =
  /(^|[_.-])(\w*(SECRET|PASSW(OR)?D|TOKEN|APIKEY)S?|KEYS?|PASS(PHRASE)?|PWD|PAT|CREDENTIALS?|AUTH|DSN|SALT|COOKIE|WEBHOOK)([_.-]|\d*$)/i;
const PLAIN_NAME = /^PWD$|PUBLI(C|SHABLE)|_(PATH|FILE|DIR|SOCK|ID|NAME|HOST|DOMAIN|TYPE|PROVIDER|HEADER|PREFIX|USER)$/i;

/** Tools that look for updates or report usage would otherwise raise a question about a host that nobody needs. */
export const NO_CALLS_HOME: Record<string, string> = {
  npm_config_update_notifier: "false",
  NO_UPDATE_NOTIFIER: "1",
  PIP_DISABLE_PIP_VERSION_CHECK: "1",
  DENO_NO_UPDATE_CHECK: "1",
  GH_NO_UPDATE_NOTIFIER: "1",
  CHECKPOINT_DISABLE: "1",
  DO_NOT_TRACK: "1",
  NEXT_TELEMETRY_DISABLED: "1",
  DOTNET_CLI_TELEMETRY_OPTOUT: "1",
};

export function isSecretName(name: string): boolean {
  return SECRET_NAME.test(name) && !PLAIN_NAME.test(name);
}

/** The variables that hold keys to models, or to services that the settings name. */
export function providerKeys(env: Env, settings: Settings): Record<string, string> {
  // Whole layers are searched, so that no feature's key is missed when it gains such a setting.
  const text = JSON.stringify(settings, (key, value) => key === "hooks" || key === "mcpServers" ? undefined : value);
  const named = new Set([...text.matchAll(/"apiKeyEnv":"(\w+)"/g)].map(([, name]) => name));
  const headers = Object.values(settings.profiles ?? {}).flatMap((profile) => Object.values(profile.headers ?? {}));
  for (const [, name] of headers.join(" ").matchAll(/\$\{?(\w+)/g)) named.add(name);
  return defined(
    { ...env, ...settings.env },
    (name, value) => value !== "" && (PROVIDER_KEY.test(name) || named.has(name)),
  );
}

/** What a command is given. A key is also left out under any other name. A tenant's commands get no secret at all. */
export function commandEnvironment(
  env: Env,
  keys: Record<string, string>,
  confined: boolean,
): Record<string, string> {
  const values = Object.values(keys).filter((key) => key.length >= 8);
  return defined(env, (name, value) => {
    if (Object.hasOwn(keys, name) || PROVIDER_KEY.test(name) || values.some((key) => value.includes(key))) return false;
    return !confined || !(isSecretName(name) || /:\/\/[^/\s]*@/.test(value));
  });
}

function defined(env: Env, keep: (name: string, value: string) => boolean): Record<string, string> {
  return Object.fromEntries(
    Object.entries(env).flatMap(([name, value]) => value !== undefined && keep(name, value) ? [[name, value]] : []),
  );
}
