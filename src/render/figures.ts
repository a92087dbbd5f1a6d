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
