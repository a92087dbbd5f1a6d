import type { VNode } from "preact";

/** Strokes on a grid of 16. */
const PATHS = {
  plus: "M8 3v10M3 8h10",
  search: "M7 2.5a4.5 4.5 0 1 0 0 9a4.5 4.5 0 0 0 0-9M10.5 10.5l3 3",
  menu: "M2.5 4h11M2.5 8h11M2.5 12h11",
  close: "M4 4l8 8M12 4l-8 8",
  up: "M8 13V3M3.5 7.5L8 3l4.5 4.5",
  down: "M8 3v10M3.5 8.5L8 13l4.5-4.5",
  stop: "M5 5h6v6H5zM6.5 6.5h3v3h-3zM8 7v2",
  more: "M3 8h.6M7.7 8h.6M12.4 8h.6",
  folder: "M2 4.5a1 1 0 0 1 1-1h3l1.5 1.7H13a1 1 0 0 1 1 1V12a1 1 0 0 1-1 1H3a1 1 0 0 1-1-1z",
  chart: "M3 13V8.5M8 13V3M13 13V6.5",
  sliders: "M2.5 5h11M2.5 11h11M6 3v4M10.5 9v4",
  theme: "M8 2.5a5.5 5.5 0 1 0 0 11a5.5 5.5 0 0 0 0-11v11M9.5 3v10M11 3.7v8.6M12.3 5v6",
  bell: "M4 7a4 4 0 0 1 8 0c0 3 1 4 1 4.3H3C3 11 4 10 4 7M7 13.5h2",
  keys: "M2 4h12v8H2zM5.5 9.5h5M4.5 6.7h.1M7 6.7h.1M9.2 6.7h.1M11.5 6.7h.1",
  undo: "M5.5 3L2.5 6l3 3M2.5 6H10a3.5 3.5 0 0 1 0 7H7",
  redo: "M10.5 3l3 3l-3 3M13.5 6H6a3.5 3.5 0 0 0 0 7h3",
  rewind: "M2.5 3v3h3M2.8 6a5.5 5.5 0 1 1 0 4M8 5.5V8l1.8 1.2",
  diff: "M8 2.5v7M4.5 6h7M4.5 13h7",
  image: "M2.5 3h11v10h-11zM2.5 11l3.5-3.5l3 3l1.5-1.5l3 3M10.5 6h.1",
  shield: "M8 2l5 2v4c0 3-2.2 5-5 6c-2.8-1-5-3-5-6V4z",
};

export type IconName = keyof typeof PATHS;

export function Icon({ name }: { name: IconName }): VNode {
  return (
    <svg class="icon" viewBox="0 0 16 16" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}

export function IconButton({ name, label, onClick }: { name: IconName; label: string; onClick(): void }): VNode {
  return (
    <button type="button" class={`quiet square ${name}`} aria-label={label} title={label} onClick={onClick}>
      <Icon name={name} />
    </button>
  );
}
