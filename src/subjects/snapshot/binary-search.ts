/** Binary search: the index of the first item that is not less than `text`. */
export function lowerBound(sorted: readonly string[], text: string): number {
  let low = 0;
  let high = sorted.length;

  while (low < high) {
    const middle = (low + high) >>> 1;

    if ((sorted[middle] ?? "") < text) low = middle + 1;
    else high = middle;
  }

  return low;
}
