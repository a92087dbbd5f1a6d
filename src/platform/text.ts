/** The start of a text, at most `length` code units, never ending inside a character. */
export function head(text: string, length: number): string {
  return text.slice(0, Math.max(0, length)).replace(/[\ud800-\udbff]$/, "");
}

/** The end of a text, at most `length` code units, never starting inside a character. */
export function tail(text: string, length: number): string {
  return length <= 0 ? "" : text.slice(-length).replace(/^[\udc00-\udfff]/, "");
}

/** A text on one line of at most `length` code units. */
export function oneLine(text: string, length: number = 80): string {
  const line = head(text.trim(), length * 8).replace(/\s+/g, " ");
  return line.length > length ? `${head(line, length - 1)}…` : line;
}

/** Shows control characters as their pictures, so that a terminal does not obey them. Tabs and line ends stay. */
export function printable(text: string): string {
  return text.replace(/\r\n|[^\P{Cc}\t\n]|[\u202a-\u202e\u2066-\u2069]/gu, (control) => {
    if (control === "\r\n") return "\n";
    const code = control.charCodeAt(0);
    return code < 0x20 ? String.fromCharCode(0x2400 + code) : "\ufffd";
  });
}

export function plural(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}
