/** A copy of `set` that has `items`, or lacks them. */
export function toggled<T>(set: ReadonlySet<T>, items: T[], has: boolean): Set<T> {
  const copy = new Set(set);
  for (const item of items) {
    if (has) copy.add(item);
    else copy.delete(item);
  }
  return copy;
}
