/** The highest cap on each size that keeps their sum within a budget. Small ones stay whole, and the rest share alike. */
export function fairShare(sizes: readonly number[], budget: number): number {
  let left = Math.max(0, budget);
  for (const [index, size] of sizes.toSorted((a, b) => a - b).entries()) {
    const share = left / (sizes.length - index);
    if (size > share) return Math.floor(share);
    left -= size;
  }
  return Infinity;
}
