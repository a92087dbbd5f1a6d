/** The look of everything in this folder, light and dark. A page adds its own layout. */
export const STYLE: string = `
:root {
  color-scheme: light dark;
  --page: light-dark(#ffffff, #16181d);
  --panel: light-dark(#f4f5f7, #1f2229);
  --line: light-dark(#d9dce1, #343944);
  --text: light-dark(#1d2128, #e3e6eb);
  --faint: light-dark(#5c6470, #9aa3b0);
  --accent: light-dark(#1259c3, #7db1ff);
  --good: light-dark(#14702f, #6fd08c);
  --bad: light-dark(#b3261e, #ff9088);
  --mono: 13px/1.5 ui-monospace, Menlo, Consolas, monospace;
}
body { margin: 0; background: var(--page); color: var(--text); font: 15px/1.6 system-ui, sans-serif; overflow-wrap: anywhere; }
a { color: var(--accent); }
img { display: block; max-width: 100%; margin: 8px 0; }
code, pre { font: var(--mono); }
:not(pre) > code { padding: 1px 4px; border-radius: 4px; background: var(--panel); }
pre { margin: 12px 0; padding: 10px 12px; border-radius: 6px; background: var(--panel); overflow: auto; }
blockquote { margin: 12px 0; padding-left: 12px; border-left: 3px solid var(--line); color: var(--faint); }
table { display: block; border-collapse: collapse; overflow-x: auto; overflow-wrap: normal; }
th, td { padding: 4px 10px; border: 1px solid var(--line); }
summary { cursor: pointer; }
.plain { white-space: pre-wrap; }
.prompt { margin: 28px 0 16px; padding: 10px 14px; border-left: 3px solid var(--accent); background: var(--panel); }
.thinking, .remark { margin: 8px 0; color: var(--faint); font-size: 13px; }
.remark.problem { color: var(--bad); }
.card { margin: 8px 0; border: 1px solid var(--line); border-radius: 6px; overflow: hidden; }
.card > summary { padding: 6px 12px; font: var(--mono); color: var(--faint); }
.card > summary b { color: var(--text); }
.card.failed > summary b { color: var(--bad); }
.card.failed > summary b::after { content: " failed"; font-weight: normal; }
.card.pending > summary b::after { content: " …"; }
.card > pre { max-height: 32em; margin: 0; border-top: 1px solid var(--line); border-radius: 0; }
.card > .input { color: var(--faint); white-space: pre-wrap; }
.diff { display: grid; padding: 6px 0; }
.diff > span { padding: 0 12px; }
.diff .added { background: color-mix(in srgb, var(--good) 14%, transparent); color: var(--good); }
.diff .removed { background: color-mix(in srgb, var(--bad) 14%, transparent); color: var(--bad); }
.diff .hunk { color: var(--accent); }
.diff .meta { color: var(--faint); }
`;
