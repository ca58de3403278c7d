/** Binary search: the index of the first item that is not less than `text`. */
export function firstFrom(sorted: readonly string[], text: string): number {
  let low = 0;
  let high = sorted.length;

  while (low < high) {
    const middle = (low + high) >>> 1;

    if ((sorted[middle] ?? "") < text) low = middle + 1;
    else high = middle;
  }

  return low;
}

/** Finds a text's index, at once if it is the one that was found last or the next. */
export function finderIn(sorted: readonly string[]): (text: string) => number | undefined {
  let last = 0;

  return (text) => {
    if (sorted[last + 1] === text) return ++last;
    if (sorted[last] === text) return last;

    const index = firstFrom(sorted, text);
    if (sorted[index] !== text) return undefined;

    last = index;
    return index;
  };
}
