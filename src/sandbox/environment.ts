export type Environment = Record<string, string>;

/** Nobody is there to answer, so editors, pagers and password prompts must end at once. */
export const UNATTENDED: Environment = {
  TERM: "dumb",
  PAGER: "cat",
  GIT_PAGER: "cat",
  MANPAGER: "cat",
  EDITOR: "false",
  VISUAL: "false",
  // Accepting the text as it stands lets a merge or a rebase go on, and still aborts a commit with no message.
  GIT_EDITOR: "true",
  GIT_SEQUENCE_EDITOR: "true",
  GIT_TERMINAL_PROMPT: "0",
  GCM_INTERACTIVE: "never",
  SSH_ASKPASS_REQUIRE: "never",
  DEBIAN_FRONTEND: "noninteractive",
};

const PROXY_VARIABLES = ["http_proxy", "https_proxy", "all_proxy"];

/** What points a sandboxed command at its temporary folder and at the proxy. */
export function confinedEnvironment(temp: string, proxyPort: number): Environment {
  const proxy = `http://127.0.0.1:${proxyPort}`;
  const direct = "localhost,127.0.0.1,::1,0.0.0.0";
  const names = [...PROXY_VARIABLES, ...PROXY_VARIABLES.map((name) => name.toUpperCase())];
  return {
    ...Object.fromEntries([...names, "YARN_HTTP_PROXY", "YARN_HTTPS_PROXY"].map((name) => [name, proxy])),
    no_proxy: direct,
    NO_PROXY: direct,
    TMPDIR: temp,
    TMP: temp,
    TEMP: temp,
    // Chromium gives up if it cannot make a profile, which it would do in ~/.config.
    CHROME_CONFIG_HOME: temp,
    // Root without its capabilities cannot give files away, which tar would try.
    TAR_OPTIONS: "--no-same-owner",
  };
}

/** Java ignores $TMPDIR. It announces this setting on every run, so it is made only where /tmp is read-only. */
export function javaTemp(temp: string, { JAVA_TOOL_OPTIONS: own = "" }: Environment): Environment {
  return { JAVA_TOOL_OPTIONS: `-Djava.io.tmpdir="${temp}" ${own}`.trim() };
}
