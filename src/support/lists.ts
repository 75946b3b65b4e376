/** Appends to the list under `key`, making it if need be. */
export function addTo<Key, Value>(lists: Map<Key, Value[]>, key: Key, value: Value): void {
  const list = lists.get(key);
  if (list) list.push(value);
  else lists.set(key, [value]);
}

/** The last of the items, which are in order, that starts at or before the position. */
export function lastStartingBy<Item extends { readonly start: number }>(
  items: readonly Item[],
  position: number,
): Item | undefined {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (items[middle].start <= position) low = middle + 1;
    else high = middle;
  }
  return items[low - 1];
}

/** The items in classes of equal key, each class and its items in order of appearance. */
export function partition<Item>(items: Iterable<Item>, keyOf: (item: Item) => unknown): Item[][] {
  const parts = new Map<unknown, Item[]>();
  for (const item of items) addTo(parts, keyOf(item), item);
  return [...parts.values()];
}

/** As `flat`, which takes ten times as long. */
export function concatenated<Item>(lists: readonly (readonly Item[])[]): Item[] {
  const all: Item[] = [];
  for (const list of lists) for (let at = 0; at < list.length; at++) all.push(list[at]);
  return all;
}
