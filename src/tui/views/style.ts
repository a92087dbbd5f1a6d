import { once } from "../../platform/once.ts";

export type Paint = (text: string) => string;

/** Whether output must hold no control sequence at all, as for a dumb terminal or a screen reader. */
export const isPlain: () => boolean = once(() => process.env.TERM === "dumb" || Boolean(process.env.SHARPCLAW_PLAIN));
const hasColour = once(() => !isPlain() && !process.env.NO_COLOR);

function attribute(on: number, off: number): Paint {
  return (text) => isPlain() || !text ? text : `\x1b[${on}m${text}\x1b[${off}m`;
}

/** Only the terminal's own palette is used, and never a background, so that light and dark themes both read well. */
function colour(code: number): Paint {
  const paint = attribute(code, 39);
  return (text) => hasColour() ? paint(text) : text;
}

export const bold: Paint = attribute(1, 22);
export const dim: Paint = attribute(2, 22);
export const italic: Paint = attribute(3, 23);
export const underline: Paint = attribute(4, 24);
export const struck: Paint = attribute(9, 29);
export const red: Paint = colour(31);
export const green: Paint = colour(32);
export const yellow: Paint = colour(33);
export const blue: Paint = colour(34);
export const magenta: Paint = colour(35);
export const accent: Paint = colour(36);
export const unpainted: Paint = (text: string): string => text;
