import type { VNode } from "preact";
import { sum } from "../../../platform/sum.ts";
import { duration } from "../../../render/figures.ts";
import { type StepTiming, stepTimings } from "../../../telemetry/timings.ts";
import { Await, Legend } from "../parts/blocks.tsx";
import { percent } from "../parts/plot.tsx";
import { useLoaded } from "../state/loaded.ts";
import type { Turn } from "../state/transcript.ts";

const PHASES: { name: string; colour: string; of(step: StepTiming): number }[] = [
  { name: "First token", colour: "hue-7", of: ({ firstTokenMs = 0 }) => firstTokenMs },
  { name: "Writing", colour: "hue-0", of: ({ modelMs, firstTokenMs = 0 }) => modelMs - firstTokenMs },
  { name: "Waiting for you", colour: "hue-2", of: ({ waitingMs }) => waitingMs },
  { name: "Tools", colour: "hue-1", of: ({ toolsMs }) => Math.max(0, toolsMs) },
];

export function preciseDuration(ms: number): string {
  return ms < 1000 ? `${Math.round(ms)}ms` : ms < 60_000 ? `${(ms / 1000).toFixed(1)}s` : duration(ms);
}

/** A turn's steps, one after another. */
export function Timeline({ turn }: { turn: Turn }): VNode {
  const steps = useLoaded(() => stepTimings(turn.events), [turn, turn.events.length]);
  return <Await loaded={steps}>{(steps) => <Steps steps={steps} />}</Await>;
}

function Steps({ steps }: { steps: StepTiming[] }): VNode {
  if (steps.length === 0) return <p class="note">This turn has finished no step.</p>;
  let total = 0;
  const rows = steps.map((step) => {
    const length = sum(PHASES.map((phase) => phase.of(step)));
    return { step, length, start: (total += length) - length };
  });
  const share = (ms: number): string => percent(ms / (total || 1));
  const spentOn = (phase: typeof PHASES[number]): number => sum(steps.map((step) => phase.of(step)));
  return (
    <>
      <ol class="timeline">
        {rows.map(({ step, length, start }) => (
          <li key={step.step}>
            <span>
              <small>{step.step}</small> {[...new Set(step.tools)].join(", ") || "Reply"}
            </span>
            <div>
              <span style={{ width: share(start) }} />
              {PHASES.filter((phase) => phase.of(step) > 0).map(({ name, colour, of }) => (
                <i
                  key={name}
                  class={colour}
                  title={`${name}: ${preciseDuration(of(step))}`}
                  style={{ width: share(of(step)) }}
                />
              ))}
            </div>
            <time>{preciseDuration(length)}</time>
          </li>
        ))}
      </ol>
      <Legend of={PHASES.map((phase) => [`${phase.name} ${preciseDuration(spentOn(phase))}`, phase.colour])} />
    </>
  );
}
