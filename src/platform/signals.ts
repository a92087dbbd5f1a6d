const EXIT_CODES = { SIGHUP: 129, SIGINT: 130, SIGTERM: 143 } as const;

/** The first signal to end the program lets it finish in order, with this exit code. A second ends it at once. */
export function onTermination(finish: (exitCode: number) => void): void {
  let asked = false;
  for (const [signal, code] of Object.entries(EXIT_CODES)) {
    process.on(signal, () => {
      if (asked) process.exit(code);
      asked = true;
      finish(code);
    });
  }
}
