/** A cost. One that is not wholly known is a floor. */
export function dollars(costUsd: number, costKnown: boolean): string {
  const amount = `$${costUsd.toFixed(costUsd > 0 && costUsd < 0.01 ? 4 : 2)}`;
  return costKnown ? amount : costUsd > 0 ? `${amount}+` : "unknown";
}

/** In local time, as `2027-01-04 20:58`. */
export function dateAndTime(at: number): string {
  const date = new Date(at);
  const [month, day, hour, minute] = [date.getMonth() + 1, date.getDate(), date.getHours(), date.getMinutes()]
    .map((part) => String(part).padStart(2, "0"));
  return `${date.getFullYear()}-${month}-${day} ${hour}:${minute}`;
}

/** 950, 8.2k, 200k, 1M. */
export function shortCount(count: number): string {
  if (count < 1000) return String(count);
  const [scaled, unit] = count < 999_500 ? [count / 1000, "k"] : [count / 1_000_000, "M"];
  return `${scaled < 10 ? Number(scaled.toFixed(1)) : Math.round(scaled)}${unit}`;
}

export function duration(ms: number): string {
  const seconds = Math.max(0, Math.floor(ms / 1000));
  return seconds < 60 ? `${seconds}s` : `${Math.floor(seconds / 60)}m ${seconds % 60}s`;
}

export function ago(ms: number): string {
  const minutes = Math.floor(ms / 60_000);
  if (minutes < 1) return "just now";
  if (minutes < 60) return `${minutes}m ago`;
  return minutes < 24 * 60 ? `${Math.floor(minutes / 60)}h ago` : `${Math.floor(minutes / (24 * 60))}d ago`;
}

/** `███░░░ 50%`. */
export function progressBar(fraction: number, width: number): string {
  const done = Math.min(1, Math.max(0, fraction));
  return `${"█".repeat(Math.round(done * width)).padEnd(width, "░")} ${Math.floor(done * 100)}%`;
}
