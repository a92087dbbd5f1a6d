import { UsageError } from "../protocol/errors.ts";
import { dateAndTime } from "../render/figures.ts";

const HOURS: Record<string, number> = { h: 1, d: 24, w: 168, y: 8760 };

/** The time that an age (`90d`, or just `90`) or the start of a local day (`2027-01-04`) stands for. */
export function timeOf(text: string, flag: string): number {
  const age = /^(\d{1,6}) ?(?:(h)(?:ours?)?|(d)(?:ays?)?|(w)(?:eeks?)?|(y)(?:ears?)?)?$/.exec(
    text.trim().toLowerCase(),
  );
  if (age) return Date.now() - Number(age[1]) * (HOURS[age.slice(2).find(Boolean) ?? "d"] ?? 0) * 3600_000;
  const day = new Date(`${text}T00:00`).getTime();
  if (dateAndTime(day).startsWith(`${text} `)) return day;
  throw new UsageError(`${flag} takes an age such as 36h, 90d or 12w, or a day such as 2027-01-04, not "${text}".`);
}
