export function wordsOf(text: string): Set<string> {
  return new Set(text.toLowerCase().match(/[\p{L}\p{N}]+/gu));
}

/** Long shared words count most, and a text counts less the more of it is foreign. A whole number, so sums are exact. */
export function likeness(words: Set<string>, wanted: Set<string>): number {
  let shared = 0;
  let all = 1;
  for (const word of words) {
    all += word.length;
    if (wanted.has(word)) shared += word.length;
  }
  return Math.ceil(10 * shared * shared / all);
}
