/** The programs that fill the clipboard, each with the variable that shows its display is there. */
const PROGRAMS: { command: string[]; needs?: string }[] = [
  { command: ["pbcopy"] },
  { command: ["wl-copy"], needs: "WAYLAND_DISPLAY" },
  { command: ["xclip", "-selection", "clipboard"], needs: "DISPLAY" },
  { command: ["xsel", "--clipboard", "--input"], needs: "DISPLAY" },
];

/** Puts text on this machine's clipboard. Returns whether a program took it. */
export async function copyLocally(text: string): Promise<boolean> {
  const program = PROGRAMS.find(({ command, needs }) => (!needs || process.env[needs]) && Bun.which(command[0] ?? ""));
  if (!program || process.env.SSH_CONNECTION) return false;
  return await Bun.spawn(program.command, { stdin: Buffer.from(text), stdout: "ignore", stderr: "ignore" }).exited ===
    0;
}
