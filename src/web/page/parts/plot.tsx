import type { ComponentChildren, VNode } from "preact";

/** The least round number that is no less than this, and whose half is round too. */
export function roundUp(value: number): number {
  const unit = 10 ** Math.floor(Math.log10(value || 1));
  return ([1, 2, 3, 4, 6, 8].find((step) => step * unit >= value) ?? 10) * unit;
}

export function percent(fraction: number): string {
  return `${Math.max(0, fraction * 100).toFixed(3)}%`;
}

interface PlotProps {
  label: string;
  top: number;
  format(value: number): string;
  /** Spread evenly along the bottom. */
  ticks: string[];
  children: ComponentChildren;
}

/** Axes around marks that are placed in percentages, so that a chart takes any width and its text keeps its size. */
export function Plot({ label, top, format, ticks, children }: PlotProps): VNode {
  return (
    <figure class="plot" role="img" aria-label={label}>
      <div class="scale">{[top, top / 2, 0].map((value) => <span key={value}>{format(value)}</span>)}</div>
      <div class="marks">{children}</div>
      <div class="ticks">{ticks.map((tick, index) => <span key={index}>{tick}</span>)}</div>
    </figure>
  );
}
