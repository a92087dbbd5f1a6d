const LEAVE = "If it must, run it with dangerouslyDisableSandbox, which asks the user.";

/** What a failed command's last words suggest about the sandbox. The first that fits is given. */
const HINTS: [RegExp, string][] = [
  [
    /can only add regular files/,
    "A Read deny rule hides that file. Name the files to add, or leave it out with ':!PATH'.",
  ],
  [/cargo\/(registry|git)\/[^]*os error (13|30)/, "The user's crates are read-only. Run `cargo fetch` first."],
  [/pkg\/mod\/.*(read-only|permission denied)/, "The user's Go modules are read-only. Run `go mod download` first."],
  [/[\s'"]\/tmp\/.*Permission denied|Permission denied.*[\s'"]\/tmp\//i, "Temporary files go in $TMPDIR."],
  [
    /Read-only file system|EROFS|Permission denied(?! \(publickey)|EACCES|Operation not permitted|out of pty/i,
    `Commands write only in the workspace and $TMPDIR, and cannot read credentials or change settings and hooks. ${LEAVE}`,
  ],
  [
    /resolve host|EAI_AGAIN|ENOTFOUND|name resolution|UnknownHostException|Address family not supported/i,
    `Other machines can be reached only through the proxy in $HTTPS_PROXY, and this program did not use it. ${LEAVE}`,
  ],
];

/** Git reports success after this, with the old file in the new checkout. */
const STALE_FILE = /^error: unable to (unlink old|create file) .*(Read-only file system|resource busy|not permitted)/m;
const STALE_HINT = "Git could not update a protected file, which now shows as changed. Do not commit it. " +
  "Run `git checkout HEAD -- FILE` with dangerouslyDisableSandbox, which asks the user.";

export function hintFor(lastOutput: string, hasFailed: boolean): string | undefined {
  if (STALE_FILE.test(lastOutput)) return STALE_HINT;
  if (!hasFailed) return undefined;
  return HINTS.find(([pattern]) => pattern.test(lastOutput))?.[1];
}
