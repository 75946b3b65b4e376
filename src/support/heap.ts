/** A binary heap that gives the item of highest priority first. */
export class Heap<Item> {
  private readonly items: Item[] = [];

  constructor(private readonly priorityOf: (item: Item) => number) {}

  get topPriority(): number {
    return this.items.length > 0 ? this.priorityOf(this.items[0]) : -Infinity;
  }

  push(item: Item): void {
    const { items } = this;
    let at = items.length;
    for (; at > 0 && this.priorityOf(items[(at - 1) >> 1]) < this.priorityOf(item); at = (at - 1) >> 1) {
      items[at] = items[(at - 1) >> 1];
    }
    items[at] = item;
  }

  pop(): Item | undefined {
    const { items } = this;
    const [top] = items;
    const last = items.pop();
    if (last === undefined || items.length === 0) return top;
    let at = 0;
    for (let child = 1; child < items.length; at = child, child = 2 * at + 1) {
      if (child + 1 < items.length && this.priorityOf(items[child + 1]) > this.priorityOf(items[child])) child++;
      if (this.priorityOf(items[child]) <= this.priorityOf(last)) break;
      items[at] = items[child];
    }
    items[at] = last;
    return top;
  }
}
